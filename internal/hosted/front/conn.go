package front

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/wire"
)

// conn joins a session to a copy. It is the one's engine.Supervisor, and the other's link.Client.
type conn struct {
	front     *Front
	session   *engine.Session
	link      atomic.Pointer[link.Link]
	held      atomic.Bool  // it is on the front's list for the next flush
	watched   atomic.Bool  // watchBacklog is running
	delivered atomic.Int64 // the bytes that the game has sent it
	kept      kept

	terms atomic.Pointer[message.Terms] // nil until the game has opened a session

	// Admit sets these.
	visit message.Visit
	cors  []header // of the handshake, for the polls that the game does not see

	mu          sync.Mutex
	freed       sync.Cond // of the window, or because the connection has closed
	owed        int       // of the window
	linked      bool
	dismissal   link.Dismissal
	closed      bool
	counted     bool   // among the connected
	ticket      string // to give back once the link has ended
	answers     []awaited
	lastRequest int
}

type header struct {
	name   string
	values []string
}

// awaited is a request to the game. The channel is closed if the link ends first.
type awaited struct {
	id     int
	answer chan<- message.Response
}

func (f *Front) accept(session *engine.Session) engine.Handler {
	c := &conn{front: f, session: session}
	c.freed.L = &c.mu
	return c
}

func (c *conn) put(kind message.Kind, payload []byte) {
	if l := c.link.Load(); l != nil {
		l.Put([]byte{kind}, payload)
	}
}

// Opened implements engine.Handler.
func (c *conn) Opened() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counted = !c.closed; c.counted {
		c.front.connected.Add(1)
	}
}

// Message implements engine.Handler. It waits while the connection's window is full, and so slows the client down.
func (c *conn) Message(data []byte, binary bool) error {
	kind := message.Binary
	if !binary {
		kind = message.Text
		if err := c.front.checkShape(data); err != nil {
			return err
		}
	}
	if err := c.kept.note(c.session, data, binary); err != nil {
		return err
	}
	c.mu.Lock()
	for c.owed >= message.Window && !c.closed {
		c.freed.Wait()
	}
	c.owed += message.Cost(data)
	c.mu.Unlock()
	c.put(kind, data)
	return nil
}

// checkShape applies the limits that an operator has set on packets. All other faults are for the game's parser to find.
func (f *Front) checkShape(text []byte) error {
	if f.config.Nesting == 0 && f.config.Attachments == 0 {
		return nil
	}
	p, err := wire.CutHead(text, cmp.Or(f.config.Attachments, math.MaxInt))
	if err == nil && f.config.Nesting > 0 && len(p.Data) > 0 {
		err = wire.CheckJSON(p.Data, f.config.Nesting)
	}
	if errors.Is(err, wire.ErrMalformed) {
		return nil
	}
	return err
}

// Notice implements engine.Supervisor.
func (c *conn) Notice(what engine.Occurrence) {
	c.tell([...]message.Kind{engine.Pinged: message.Pinged, engine.Ponged: message.Ponged, engine.Upgraded: message.Upgraded}[what])
}

// tell sends a message with no payload, and does not wait for the window. A client
// can ping at will, so the game does not hear of heartbeats while that is full.
func (c *conn) tell(kind message.Kind) {
	c.mu.Lock()
	skipped := c.owed >= message.Window && (kind == message.Pinged || kind == message.Ponged)
	if !skipped {
		c.owed += message.Cost(nil)
	}
	c.mu.Unlock()
	if !skipped {
		c.put(kind, nil)
	}
}

// Closed implements engine.Handler. The link lasts until the game has heard, and the copy dismisses it.
func (c *conn) Closed(reason string) {
	c.mu.Lock()
	if c.closed = true; c.counted {
		c.front.connected.Add(-1)
		c.front.config.Edge.Disconnects.Add(reason)
	}
	c.freed.Broadcast()
	c.mu.Unlock()
	c.put(message.Close, []byte(reason))
}

func (c *conn) isClosed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.closed
}

// Deliver implements link.Client.
func (c *conn) Deliver(l *link.Link, frame link.Frame) {
	if l != c.link.Load() || len(frame.Data) == 0 {
		return
	}
	switch kind, payload := frame.Data[0], frame.Data[1:]; kind {
	case message.Text, message.Binary:
		if kind == message.Text && len(payload) > 0 && payload[0] == wire.ConnectError {
			c.reportConnectError(payload)
		}
		c.session.HoldMessage(payload, kind == message.Binary)
		c.delivered.Add(int64(len(payload)))
		c.front.hold(c)
	case message.Opened:
		if terms := new(message.Terms); json.Unmarshal(payload, terms) == nil {
			c.session.SendOpen([]byte(terms.Open))
			terms.Open = ""
			c.terms.Store(terms)
		}
	case message.Answer:
		response, _ := message.Decode[message.Response](payload) // then its request times out
		if answer := c.takeAwaited(response.ID); answer != nil {
			answer <- response
		}
	case message.Credit:
		freed, _ := binary.Uvarint(payload)
		c.mu.Lock()
		c.owed -= int(freed)
		c.freed.Broadcast()
		c.mu.Unlock()
	case message.Close:
		c.reportClose(payload)
		c.session.Close(engine.ForcedClose)
	}
}

func (c *conn) takeAwaited(id int) (answer chan<- message.Response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.answers, func(a awaited) bool { return a.id == id }); i >= 0 {
		answer = c.answers[i].answer
		c.answers = slices.Delete(c.answers, i, i+1)
	}
	return answer
}

// Dismiss implements link.Client. A session cannot go on over another link, since messages may have been lost with this one.
func (c *conn) Dismiss(l *link.Link, why link.Dismissal) {
	if l != c.link.Load() {
		return
	}
	if c.terms.Load() != nil {
		c.session.Close(engine.TransportClose)
	}
	c.mu.Lock()
	c.linked, c.dismissal = false, why
	for _, a := range c.answers {
		close(a.answer)
	}
	ticket := c.ticket
	c.answers, c.ticket = nil, ""
	c.mu.Unlock()
	if ticket != "" {
		c.front.placer.giveBack(ticket)
	}
}

// keepTicket holds on to a ticket for as long as the link lasts.
func (c *conn) keepTicket(ticket string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.linked {
		c.ticket = ticket
	} else {
		c.front.placer.giveBack(ticket)
	}
}
