package hosted

import (
	"context"

	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
)

// maxWaiting is how many connections may wait for a copy that starts or hangs.
const maxWaiting = 20_000

// guest is a connection, as its copy knows it. The copy's lock guards it.
type guest struct {
	link   *link.Link
	tap    *inspect.Tap
	number uint32
	opened bool // the process has a session for it
	ended  bool // it is dismissed once its requests are answered

	requests     int
	taken        int // of its window, and not yet credited
	labels       labeller
	session      string
	address      string
	ctx          context.Context // of its requests
	stopRequests context.CancelFunc
}

// Attach implements runner.Process.
func (c *Copy) Attach(l *link.Link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case <-c.stopped:
		l.Dismiss(link.Moved)
		return
	default:
	}
	if state := c.status.State; !l.Stream || state == inspect.Hung && c.game.config.Sharded || state != inspect.Running && len(c.guests) >= maxWaiting {
		l.Dismiss(link.Broken)
		return
	}
	g := &guest{link: l, number: c.nextNumber()}
	g.ctx, g.stopRequests = context.WithCancel(context.Background())
	c.guests[g.number] = g
	l.ReportTo(c.news, uint64(g.number))
}

// nextNumber needs the lock.
func (c *Copy) nextNumber() uint32 {
	for c.lastNumber++; c.lastNumber == 0 || c.guests[c.lastNumber] != nil; {
		c.lastNumber++
	}
	return c.lastNumber
}

func (g *guest) deliver(whole []byte) { g.link.Client.Deliver(g.link, link.Frame{Data: whole}) }

// order has a message of the copy's own sent to the process. It needs the lock.
func (c *Copy) order(number uint32, kind message.Kind, payload string) {
	c.orders = appendRecord(c.orders, number, append([]byte{kind}, payload...))
	c.news.Wake()
}

// disconnect ends a guest by way of the process, so that its place is not given to another while the game still has it. It needs the lock.
func (c *Copy) disconnect(g *guest, reason string) {
	if g.opened && !g.ended {
		c.order(g.number, message.Close, reason)
		return
	}
	g.stopRequests()
	c.end(g)
}

// disconnectAll returns how many sessions the process had.
func (c *Copy) disconnectAll(reason string) (sessions int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, g := range c.guests {
		if g.opened {
			sessions++
			c.disconnect(g, reason)
		}
	}
	return sessions
}

// end may be called more than once. It needs the lock.
func (c *Copy) end(g *guest) {
	if g.opened && !g.ended {
		g.deliver([]byte{message.Close})
	}
	if g.ended = true; g.requests == 0 {
		c.dismiss(g)
	}
}

// dismiss needs the lock.
func (c *Copy) dismiss(g *guest) {
	if c.guests[g.number] == g {
		delete(c.guests, g.number)
		g.stopRequests()
		g.link.Dismiss(link.Moved)
	}
}

func (c *Copy) dismissAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, g := range c.guests {
		c.dismiss(g)
	}
}
