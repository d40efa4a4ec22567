package stall

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

// maxWrite splits a large write, so that a slow reader's progress shows.
const maxWrite = 16 << 10

type body struct {
	io.ReadCloser
	x *exchange
}

func (b body) Read(p []byte) (int, error) {
	return b.x.await(&b.x.reading, func() (int, error) { return b.ReadCloser.Read(p) })
}

func (b body) Close() error {
	_, err := b.x.await(&b.x.reading, func() (int, error) { return 0, b.ReadCloser.Close() })
	return err
}

func (x *exchange) Write(p []byte) (written int, err error) {
	for more := true; more; more = err == nil && written < len(p) {
		var n int
		n, err = x.await(&x.writing, func() (int, error) { return x.ResponseWriter.Write(p[written:min(written+maxWrite, len(p))]) })
		written += n
	}
	return written, err
}

func (x *exchange) FlushError() error {
	_, err := x.await(&x.writing, func() (int, error) { return 0, x.control().Flush() })
	return err
}

func (x *exchange) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := x.control().Hijack()
	if err == nil {
		x.hijacked = true
		x.end()
	}
	return conn, buffered, err
}

func (x *exchange) EnableFullDuplex() error {
	x.fullDuplex = true
	return x.control().EnableFullDuplex()
}

// SetReadDeadline with the zero time lifts the guard's limit too, as it does a server's.
func (x *exchange) SetReadDeadline(t time.Time) error {
	return x.setDeadline(&x.reading, t, x.control().SetReadDeadline)
}

// SetWriteDeadline with the zero time lifts the guard's limit too, as it does a server's.
func (x *exchange) SetWriteDeadline(t time.Time) error {
	return x.setDeadline(&x.writing, t, x.control().SetWriteDeadline)
}

func (x *exchange) setDeadline(w *stopwatch, t time.Time, set func(time.Time) error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed {
		return os.ErrDeadlineExceeded
	}
	w.unlimited = t.IsZero()
	return set(t)
}

// Handlers and web frameworks expect the rest of net/http's own writer.

func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

func (x *exchange) Flush() { _ = x.FlushError() } // the next write fails too

func (x *exchange) CloseNotify() <-chan bool {
	if notifier, ok := x.ResponseWriter.(interface{ CloseNotify() <-chan bool }); ok {
		return notifier.CloseNotify()
	}
	return nil
}
