//go:build !unix

package engine

import "net"

// A directWriter takes nothing here, so every write goes through the backlog.
type directWriter struct{}

func (*directWriter) init(net.Conn) {}

func (*directWriter) tryWrite([]byte) int { return 0 }
