package engine

import (
	"context"
	"net"

	"github.com/tilewire/tilewire/internal/turnstile"
)

// How many may take a step of connecting before all other work has its turn. A wider turnstile
// gets a crowd in sooner while the process is busy, and keeps those who play waiting longer.
const (
	acceptWidth = 16 // more than stepWidth, so that a health check does not wait for the whole crowd
	stepWidth   = 8  // for a handshake, for joining a namespace, and for hanging up
)

// Paced returns a listener that gives way to all other work, so that a crowd waits in the kernel's queue.
func Paced(inner net.Listener) net.Listener { return paced{inner, turnstile.New(acceptWidth)} }

type paced struct {
	net.Listener
	turnstile *turnstile.Turnstile
}

func (l paced) Accept() (net.Conn, error) {
	l.turnstile.Pass(context.Background())
	return l.Listener.Accept()
}
