package router

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"golang.org/x/time/rate"

	"github.com/tilewire/tilewire/internal/rawsocket"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/wire"
)

// Conn is what a router needs of a socket.
type Conn interface {
	rawsocket.Socket
	// Disconnect tells the client to stay away, and Close to come back.
	Disconnect()
	Close()
}

// Player is who a connection is.
type Player struct {
	ID        string
	Address   string
	Anonymous bool // no other connection can be it
	Packed    bool // its client has asked for that form
	// Profile returns what rooms are told of it, as JSON. Any goroutine may call it.
	Profile func() json.RawMessage
}

// Client is one connection, and the rooms that it is in: at most one of each name.
// Send, and what changes its rooms, must be called within Now or Later.
type Client struct {
	router *Router
	conn   Conn
	ctx    context.Context
	cancel context.CancelFunc
	player Player

	mu      sync.Mutex
	stays   []*stay         // never changed in place
	busy    bool            // work has its turn
	waiting []chan struct{} // for theirs
}

// Accept takes a connection, which lasts until ctx ends.
func (r *Router) Accept(ctx context.Context, conn Conn, player Player) (*Client, error) {
	c := &Client{router: r, conn: conn, player: player}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.config.Cluster.Serving() {
		return nil, message.Unavailable
	}
	c.ctx, c.cancel = context.WithCancel(context.WithValue(ctx, joinsKey{}, rate.NewLimiter(joinsPerSecond, 2*joinsPerSecond)))
	r.clients[c] = struct{}{}
	context.AfterFunc(c.ctx, c.end)
	return c, nil
}

// Context ends with the connection.
func (c *Client) Context() context.Context { return c.ctx }

func (c *Client) end() {
	for _, s := range c.allStays() {
		s.end()
	}
	c.router.mu.Lock()
	defer c.router.mu.Unlock()
	delete(c.router.clients, c)
}

// close has the client come back.
func (c *Client) close() {
	c.cancel()
	c.end() // now, since the node may be about to stop
	c.conn.Close()
}

// Now runs work when all earlier work for the client is done.
func (c *Client) Now(work func()) { c.inTurn(c.queue(), work) }

// Later is Now in the background. It takes its place in the order at once.
func (c *Client) Later(work func()) { go c.inTurn(c.queue(), work) }

// queue returns a channel that closes when it is the caller's turn, or nil if it is already.
func (c *Client) queue() (turn chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.busy {
		turn = make(chan struct{})
		c.waiting = append(c.waiting, turn)
	}
	c.busy = true
	return turn
}

func (c *Client) inTurn(turn chan struct{}, work func()) {
	if turn != nil {
		<-turn
	}
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.busy = len(c.waiting) > 0; c.busy {
			close(c.waiting[0])
			c.waiting = c.waiting[1:]
		}
	}()
	work()
}

// Send passes an event to the client's room of that name, and reports whether it has one. It waits while the room is far behind.
func (c *Client) Send(name string, event message.Packet) bool {
	s := c.stayIn(name)
	return s != nil && s.send(c.ctx, message.Input{Packet: event}) != 0
}

// Refuse answers an event with an error, if the client wants an answer.
func (c *Client) Refuse(id int, why error) {
	if id != wire.NoID {
		c.conn.Hold(message.Refuse(id, why).List, nil, id)
		c.conn.Flush()
	}
}

// Room returns the key of the client's room of that name, or nothing.
func (c *Client) Room(name string) string {
	if s := c.stayIn(name); s != nil {
		return s.room.Key
	}
	return ""
}

func (c *Client) stayIn(name string) *stay {
	for _, s := range c.allStays() {
		if s.room.Name == name && s.isCurrent() {
			return s
		}
	}
	return nil
}

func (c *Client) allStays() []*stay {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stays
}

// add ends the stay at once if the connection has ended.
func (c *Client) add(s *stay) {
	c.mu.Lock()
	c.stays = append(slices.Clip(c.stays), s)
	c.mu.Unlock()
	if c.ctx.Err() != nil {
		s.end()
	}
}

func (c *Client) forget(ended *stay) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stays = slices.DeleteFunc(slices.Clone(c.stays), func(s *stay) bool { return s == ended })
}
