package stall

import (
	"context"
	"log"
	"net"
	"net/http"
	"sync"
	"time"
)

// NewServer returns a server that bounds what happens outside a [Guard]'s
// handler too: the headers before it, the last bytes after it, and idleness.
// It tells errorLog of a request that cannot be read, of which net/http says nothing.
func NewServer(guarded http.Handler, errorLog *log.Logger) *http.Server {
	var active sync.Map // by net.Conn: nil until a handler has returned, and then its exchange, whose response has yet to leave
	return &http.Server{
		Handler:           guarded,
		ErrorLog:          errorLog,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute, // over a load balancer's usual minute, so that the balancer hangs up first
		MaxHeaderBytes:    32 << 10,
		HTTP2:             &http.HTTP2Config{WriteByteTimeout: stalledAfter},
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, endWhenSent{}, func(x *exchange) { active.Store(conn, x) })
		},
		ConnState: func(conn net.Conn, state http.ConnState) {
			if x, wasActive := active.LoadAndDelete(conn); x != nil {
				x.(*exchange).end()
			} else if wasActive && state == http.StateClosed && errorLog != nil {
				errorLog.Printf("http: unreadable request from %v", conn.RemoteAddr())
			}
			if state == http.StateActive {
				active.Store(conn, nil)
			}
		},
	}
}

// endWhenSent is the context key of a function that ends an HTTP/1 exchange once net/http is done with it.
type endWhenSent struct{}

// handlerReturned covers what net/http still has to do: send the bytes that it has buffered.
func (x *exchange) handlerReturned() {
	later, ours := x.request.Context().Value(endWhenSent{}).(func(*exchange))
	switch {
	case x.hijacked:
	case ours && x.request.ProtoMajor == 1:
		x.begin(&x.writing)
		later(x)
	default:
		// Nothing will say when the bytes have left, so a deadline closes the request, uncounted.
		if x.end(); x.closed {
			return
		}
		deadline := time.Now().Add(stalledAfter)
		if !x.writing.unlimited {
			_ = x.control().SetWriteDeadline(deadline) // not every writer has deadlines
		}
		if !x.reading.unlimited && x.request.ContentLength != 0 {
			_ = x.control().SetReadDeadline(deadline)
		}
	}
}
