//go:build !unix

package engine

import (
	"io"
	"net"
)

// A descriptor takes nothing here, so every write goes through the backlog.
type descriptor struct{}

func descriptorOf(net.Conn) descriptor { return descriptor{} }

func (descriptor) tryWrite([]byte) int { return 0 }

func readerOf(conn net.Conn) io.Reader { return conn }

// Direct returns conn.
func Direct(conn *net.UnixConn) net.Conn { return conn }
