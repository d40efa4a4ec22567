package hosted

import (
	"encoding/json"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/link"
)

// vitals is how a process is doing. Times are in microseconds.
type vitals struct {
	CPU, Memory, LoopDelay int64
	Handles                stopSignal
}

// receive passes one batch of a process on. It waits for no client.
func (c *Copy) receive(p *process, batch []byte) error {
	defer c.flush()
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(batch) > 0 {
		var r record
		var err error
		if r, batch, err = cutRecord(batch); err != nil {
			return err
		}
		switch r.message[0] {
		case message.Text, message.Binary:
			c.send(p, r)
		default:
			err = c.obey(p, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// send needs the lock.
func (c *Copy) send(p *process, r record) {
	frame := link.Frame{Data: r.message}
	if r.count() > 1 {
		frame.Shared = r.message
	}
	for i := range r.count() {
		if g := c.guests[r.connection(i)]; g != nil && !g.ended {
			g.link.Client.Deliver(g.link, frame)
			note(g.tap, down, r.message)
		}
	}
	c.bytesSent += int64(r.count() * len(r.message[1:]))
	c.game.traffic.count(&p.labels, down, r.message, r.count())
}

// obey acts on a record that is no message for clients. It needs the lock.
func (c *Copy) obey(p *process, r record) (err error) {
	number, payload := r.connection(0), r.message[1:]
	switch g := c.guests[number]; r.message[0] {
	case message.Opened:
		if g == nil || g.ended {
			c.order(number, message.Close, engine.TransportClose)
			return nil
		}
		var terms message.Terms
		err = json.Unmarshal(payload, &terms)
		g.opened, g.session = true, terms.ID
		g.deliver(r.message)
	case message.Close:
		if g == nil {
			break
		}
		if len(payload) > 0 && g.opened && !g.ended { // it names a fault
			g.deliver(r.message)
		}
		c.end(g)
	case message.Sync:
		if heard := p.syncs[number]; heard != nil {
			close(heard)
			delete(p.syncs, number)
		}
	case message.Hello:
		err = p.greet(payload)
	case message.Vitals:
		var v vitals
		err = json.Unmarshal(payload, &v)
		p.handles.Store(v.Handles)
		c.noteVitals(v)
	default:
		c.log.Error("the game's process has sent a message of no known kind", zap.Uint8("kind", r.message[0]))
	}
	return err
}
