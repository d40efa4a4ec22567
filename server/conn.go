package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
)

// A conn reads the Socket.IO packets of one session, and hands each to the
// socket of its namespace.
type conn struct {
	server  *Server
	session *engine.Session
	held    atomic.Bool  // a loop has promised to flush the session
	tally   atomic.Int32 // see rawsocket.TallyOf
	format  format       // only the reader touches it
	unasked bool         // the same: it was put in the default namespace without asking
	partial *assembly    // the same

	mu        sync.Mutex
	sockets   []*Socket
	joinTimer *time.Timer // runs while there is no socket, or one is in middleware
	closed    bool
}

// An assembly is a packet that waits for its attachments.
type assembly struct {
	packet      wire.Packet
	attachments [][]byte
	size        int
}

func (srv *Server) accept(session *engine.Session) engine.Handler {
	return &conn{server: srv, session: session}
}

func (c *conn) Opened() {
	c.update(nil)
	if c.session.Version() == 3 { // these clients do not ask
		c.join(c.server.Namespace, nil, "")
	}
}

func (c *conn) Closed(reason string) {
	var sockets []*Socket
	c.update(func() { c.closed, sockets, c.sockets = true, c.sockets, nil })
	for _, s := range sockets {
		s.end(Reason(reason))
	}
}

// update makes a change under the lock, and sets the join timer to suit.
func (c *conn) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if change != nil {
		change()
	}
	joining := len(c.sockets) == 0 || slices.ContainsFunc(c.sockets, func(s *Socket) bool { return !s.admitted })
	if wanted := joining && !c.closed; wanted && c.joinTimer == nil {
		c.joinTimer = time.AfterFunc(c.server.options.Limits.JoinTimeout, func() {
			c.server.edge.Refused(refusal.JoinTimeout, c.session.Address)
			c.session.Close(engine.LimitReached)
		})
	} else if !wanted && c.joinTimer != nil {
		c.joinTimer.Stop()
		c.joinTimer = nil
	}
}

func (c *conn) socket(namespace []byte) *Socket {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.sockets {
		if s.namespace.name == string(namespace) {
			return s
		}
	}
	return nil
}

// readText reads the default format: a packet as text, and then its attachments.
func (c *conn) readText(data []byte, binary bool) error {
	if binary != (c.partial != nil) {
		return wire.ErrMalformed
	}
	if binary {
		return c.attach(data)
	}
	limits := &c.server.options.Limits
	p, err := wire.ParsePacket(data, limits.Nesting, limits.Attachments)
	switch {
	case err != nil:
		return err
	case p.Type == wire.Connect:
		return c.connect(p)
	case p.Attachments > 0:
		p.Namespace, p.Data = bytes.Clone(p.Namespace), bytes.Clone(p.Data)
		c.partial = &assembly{packet: p, size: len(data)}
		return cmp.Or(values.CheckPlaceholders(p.Data, p.Attachments), c.session.Keep(len(data)))
	}
	c.dispatch(p, nil)
	return nil
}

func (c *conn) attach(data []byte) error {
	a := c.partial
	if a.size += len(data); a.size > c.server.options.Limits.MessageSize {
		return wire.ErrTooLarge
	}
	if a.attachments = append(a.attachments, append([]byte{}, data...)); len(a.attachments) < a.packet.Attachments {
		return c.session.Keep(len(data))
	}
	c.partial = nil
	c.dispatch(a.packet, a.attachments)
	c.session.Release(a.size - len(data))
	return nil
}

func (c *conn) dispatch(p wire.Packet, attachments [][]byte) {
	s := c.socket(p.Namespace)
	if s == nil || !s.awaitHandlers() {
		return // it may have crossed our disconnect
	}
	switch p.Type {
	case wire.Event:
		s.receiveEvent(p, attachments)
	case wire.Ack:
		s.receiveAck(p, attachments)
	case wire.Disconnect:
		s.end(ClientLeft)
	}
}

func (c *conn) connect(p wire.Packet) error {
	name, query := string(p.Namespace), ""
	if c.session.Version() == 3 {
		name, query, _ = strings.Cut(name, "?")
	}
	if s := c.socket([]byte(name)); s != nil && c.unasked && name == "/" { // it was only late to ask, and may bring auth
		c.unasked = false
		s.end(ClientLeft)
	}
	if c.socket([]byte(name)) != nil {
		if c.session.Version() == 4 { // older clients may repeat themselves
			return refusal.JoinedTwice.Wrap(wire.ErrMalformed)
		}
	} else if n, err := c.enter(name); err != nil {
		c.refuse(name, err, nil)
	} else {
		c.join(n, bytes.Clone(p.Data), query)
	}
	return nil
}

func (c *conn) join(n *Namespace, auth []byte, query string) {
	if query != "" { // what 1.x and 2.x clients have in place of auth
		fields := map[string]string{}
		parsed, _ := url.ParseQuery(query) // keeps the pairs that are sound
		for key := range parsed {
			fields[key] = parsed.Get(key)
		}
		auth, _ = json.Marshal(fields) // cannot fail
	}
	s := newSocket(c, n, auth, query)
	_ = c.session.Keep(s.keptSize()) // with an error the session has ended, which the rest allows for
	c.update(func() {
		if c.closed {
			c.server.namespaces.vacate(n)
		} else {
			c.sockets = append(c.sockets, s)
			c.server.addPending(1)
		}
	})
	c.session.Join(n.name, &s.membership)
}

// remove reports whether s was the last socket.
func (c *conn) remove(s *Socket) (last bool) {
	c.session.Leave(&s.membership)
	c.session.Release(s.keptSize())
	c.update(func() {
		c.sockets = slices.DeleteFunc(c.sockets, func(other *Socket) bool { return other == s })
		last = len(c.sockets) == 0
	})
	return last
}
