package tally

import (
	"encoding/json"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/server"
)

// Conn is a client, as a gateway.Conn with no network. It is safe for concurrent use.
type Conn struct {
	query        url.Values
	tally        atomic.Int32
	handlers     map[string]func([]byte, func([]byte))
	disconnected func(server.Reason)

	mu       sync.Mutex
	view     View
	token    string
	events   int
	sequence int
	ended    server.Reason
	stalled  bool
	backlog  int
	since    time.Time // when the oldest event of the backlog was sent
}

// NewConn takes a query, in which "token" and "room" count.
func NewConn(query string) *Conn {
	values, _ := url.ParseQuery(query)
	return &Conn{query: values, handlers: map[string]func([]byte, func([]byte)){}}
}

// Address implements gateway.Conn. It is the query's "address".
func (c *Conn) Address() string { return c.query.Get("address") }

// Tally implements gateway.Conn.
func (c *Conn) Tally() *atomic.Int32 { return &c.tally }

// Emit sends an event that has no argument.
func (c *Conn) Emit(event string, ack func([]byte)) { c.handlers[event](nil, ack) }

// Do sends an input, with the next sequence.
func (c *Conn) Do(action, value string) {
	c.mu.Lock()
	c.sequence++
	in := link.Input{Sequence: c.sequence, Action: action, Value: []byte(value)}
	c.mu.Unlock()
	c.handlers["do"](encode(in), nil)
}

// Stall makes what is sent pile up as backlog, or lets the client catch up.
func (c *Conn) Stall(stalled bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stalled, c.backlog = stalled, 0
}

// End ends the connection, unless it has ended.
func (c *Conn) End(reason server.Reason) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended == "" {
		c.ended = reason
		go c.disconnected(reason) // as a socket does, since the gateway ends one under a lock
	}
}

// Status is what a client knows.
type Status struct {
	View
	Guest  string // the token that it has been given
	Events int    // how many it has been sent
	Ended  server.Reason
}

// Status returns what the client knows now.
func (c *Conn) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return Status{View: c.view, Guest: c.token, Events: c.events, Ended: c.ended}
}

// Auth implements gateway.Conn.
func (*Conn) Auth() json.RawMessage { return nil }

// Query implements gateway.Conn.
func (c *Conn) Query() url.Values { return c.query }

// OnRaw implements gateway.Conn.
func (c *Conn) OnRaw(event string, handler func([]byte, func([]byte))) { c.handlers[event] = handler }

// OnDisconnect implements gateway.Conn.
func (c *Conn) OnDisconnect(handler func(server.Reason)) { c.disconnected = handler }

// Disconnect implements gateway.Conn.
func (c *Conn) Disconnect() { c.End(server.Kicked) }

// Close implements gateway.Conn.
func (c *Conn) Close() { c.End(server.ForcedClose) }

// Hold implements gateway.Conn.
func (c *Conn) Hold(event []byte) { c.EmitRaw(event) }

// Flush implements gateway.Conn.
func (*Conn) Flush() {}

// EmitRaw implements gateway.Conn.
func (c *Conn) EmitRaw(event []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.view.Apply(event)
	if c.events++; c.view.Token != "" {
		c.token = c.view.Token
	}
	if c.backlog == 0 {
		c.since = time.Now()
	}
	if c.stalled {
		c.backlog += len(event)
	}
}

// Backlog implements gateway.Conn.
func (c *Conn) Backlog() (bytes int, age time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.backlog == 0 {
		return 0, 0
	}
	return c.backlog, time.Since(c.since)
}
