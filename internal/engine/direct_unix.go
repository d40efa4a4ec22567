//go:build unix

package engine

import (
	"io"
	"net"
	"syscall"
)

// A descriptor is that of a plain TCP connection, or 0. Going through net.Conn
// costs a tick four cache misses for each player, so whoever holds one must
// itself make sure that the connection is not closed during a write.
type descriptor uintptr

func descriptorOf(conn net.Conn) (d descriptor) {
	if raw := rawConn(conn); raw != nil {
		_ = raw.Control(func(fd uintptr) { d = descriptor(fd) }) // it fails only if closed
	}
	return d
}

// tryWrite returns how much the kernel took, without ever waiting. It reports
// no error: the write of the remainder meets it again.
func (d descriptor) tryWrite(data []byte) int {
	if d == 0 {
		return 0
	}
	n, _ := send(uintptr(d), data)
	return max(n, 0)
}

func rawConn(conn net.Conn) (raw syscall.RawConn) {
	switch conn.(type) {
	case *net.TCPConn, *net.UnixConn: // and no wrapper of one, which may change the bytes
		raw, _ = conn.(syscall.Conn).SyscallConn() // nil on failure
	}
	return raw
}

// directReader reads plain TCP with receive, and waits as net.Conn does.
type directReader struct {
	raw     syscall.RawConn
	attempt func(fd uintptr) bool // made once, so that a read allocates nothing
	into    []byte
	n       int
	err     error
}

func readerOf(conn net.Conn) io.Reader {
	r := &directReader{raw: rawConn(conn)}
	if r.raw == nil {
		return conn
	}
	r.attempt = func(fd uintptr) bool {
		r.n, r.err = receive(fd, r.into)
		return r.err != syscall.EAGAIN //nolint:errorlint // it is never wrapped
	}
	return r
}

func (r *directReader) Read(into []byte) (int, error) {
	r.into = into
	err := r.raw.Read(r.attempt)
	r.into = nil
	switch {
	case err != nil:
		return 0, err
	case r.err != nil:
		return 0, r.err
	case r.n == 0:
		return 0, io.EOF
	}
	return r.n, nil
}

// Direct returns a Unix socket that is read and written as a session's connection is, with send and receive.
func Direct(conn *net.UnixConn) net.Conn { return directConn{conn, readerOf(conn), rawConn(conn)} }

type directConn struct {
	net.Conn
	reader io.Reader
	raw    syscall.RawConn
}

func (c directConn) Read(into []byte) (int, error) { return c.reader.Read(into) }

func (c directConn) Write(data []byte) (n int, err error) {
	if err = c.raw.Control(func(fd uintptr) { n = descriptor(fd).tryWrite(data) }); err != nil || n == len(data) {
		return n, err
	}
	rest, err := c.Conn.Write(data[n:])
	return n + rest, err
}
