//go:build unix

package engine

import (
	"net"
	"syscall"
)

// A directWriter writes to plain TCP without ever waiting. One goroutine may
// use it at a time.
type directWriter struct {
	raw     syscall.RawConn
	attempt func(fd uintptr) bool // made once, so that a write allocates nothing
	data    []byte
	written int
}

func (d *directWriter) init(conn net.Conn) {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return
	}
	d.raw, _ = tcp.SyscallConn() // nil on failure, and then the backlog takes all
	d.attempt = func(fd uintptr) bool {
		d.written = write(fd, d.data)
		return true
	}
}

// tryWrite returns how much the kernel took. It reports no error: the write
// of the remainder meets it again.
func (d *directWriter) tryWrite(data []byte) int {
	if d.raw == nil {
		return 0
	}
	d.data, d.written = data, 0
	_ = d.raw.Write(d.attempt)
	d.data = nil
	return d.written
}
