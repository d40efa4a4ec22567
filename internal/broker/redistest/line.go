package redistest

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// A Line passes connections on to a server, and can go silent with no reset.
type Line struct {
	URL string
	// Release lets the connections that were silenced deliver what they hold, as TCP does when a network heals.
	Release func()

	era      atomic.Int64 // odd while silent; a connection works only in the era of its start
	released chan struct{}
}

// StartLine listens on loopback until the test ends.
func StartLine(t testing.TB, to *Server) *Line {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	l := &Line{URL: "redis://:" + Password + "@" + listener.Addr().String(), released: make(chan struct{})}
	l.Release = sync.OnceFunc(func() { close(l.released) })
	var running sync.WaitGroup
	running.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			running.Go(func() { l.serve(near, to.Addr) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		l.Release()
		running.Wait()
	})
	return l
}

// Silence holds back all that is sent from now on.
func (l *Line) Silence() { l.era.Add(1) }

// Restore lets new connections work. The old ones stay silent, as behind a firewall that has forgotten them.
func (l *Line) Restore() { l.era.Add(1) }

func (l *Line) serve(near net.Conn, address string) {
	defer near.Close()
	far, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer far.Close()
	era := l.era.Load()
	go func() { _, _ = io.Copy(gate{near, l, era}, far) }()
	_, _ = io.Copy(gate{far, l, era}, near)
}

type gate struct {
	to   io.Writer
	line *Line
	era  int64
}

func (g gate) Write(data []byte) (int, error) {
	if g.era%2 == 1 || g.era != g.line.era.Load() {
		<-g.line.released
	}
	return g.to.Write(data)
}
