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
func NewServer(guarded http.Handler, errorLog *log.Logger) *http.Server {
	var finishing sync.Map // the exchange of each net.Conn whose response has yet to leave
	return &http.Server{
		Handler:           guarded,
		ErrorLog:          errorLog,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute, // over a load balancer's usual minute, so that the balancer hangs up first
		MaxHeaderBytes:    32 << 10,
		HTTP2:             &http.HTTP2Config{WriteByteTimeout: stalledAfter},
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, endWhenSent{}, func(x *exchange) { finishing.Store(conn, x) })
		},
		ConnState: func(conn net.Conn, _ http.ConnState) {
			if x, ok := finishing.LoadAndDelete(conn); ok {
				x.(*exchange).end()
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
