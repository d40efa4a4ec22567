package worldtest

import (
	"encoding/json"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/server"
)

// conn is a gateway.Conn with no network.
type conn struct {
	auth         json.RawMessage
	handlers     map[string]func(arg []byte, reply func([]byte))
	disconnected func(server.Reason)

	mu       sync.Mutex
	received []string
	closed   bool
}

func (c *conn) Auth() json.RawMessage                    { return c.auth }
func (c *conn) Query() url.Values                        { return nil }
func (c *conn) Address() string                          { return "127.0.0.1" }
func (c *conn) Tally() *atomic.Int32                     { return new(atomic.Int32) }
func (c *conn) Backlog() (int, time.Duration)            { return 0, 0 }
func (c *conn) OnDisconnect(handler func(server.Reason)) { c.disconnected = handler }
func (c *conn) Disconnect()                              { c.Close() }
func (c *conn) Close()                                   { c.end(server.TransportClose) }

func (c *conn) OnRaw(event string, handler func(arg []byte, reply func([]byte))) {
	c.handlers[event] = handler
}

func (c *conn) Hold(list []byte) { c.EmitRaw(list) }
func (*conn) Flush()             {}

func (c *conn) EmitRaw(list []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.received = append(c.received, string(list))
	}
}

func (c *conn) end(reason server.Reason) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed && c.disconnected != nil {
		go c.disconnected(reason) // the gateway may be the caller, and hold its lock
	}
	c.closed = true
}

func (c *conn) isOpen() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.closed
}

// take returns the events since the last call.
func (c *conn) take() (events []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	events, c.received = c.received, nil
	return events
}
