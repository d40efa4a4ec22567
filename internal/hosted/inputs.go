package hosted

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/link"
)

// Waking Node costs more than most handlers do. So a copy with many connections leaves a pause
// between its writes, in which their messages gather. A client that sends alone never waits for it.
const (
	pausePerGuest = 8 * time.Microsecond
	shortestPause = time.Millisecond // a sleep takes no less
	longestPause  = 8 * time.Millisecond
)

// pump writes what guests send to the process. While that does not read, the pump waits and
// gives no credit, so each connection's reader stops at the end of its window.
func (c *Copy) pump(ctx context.Context) {
	var batch []byte
	var numbers []uint64
	var pauseEnds time.Time
	var lastSender uint64
	for {
		select {
		case <-c.news.Ready:
		case <-ctx.Done():
			return
		}
		numbers = c.news.Take(numbers)
		if left := time.Until(pauseEnds); left >= shortestPause && slices.ContainsFunc(numbers, func(n uint64) bool { return n != lastSender }) {
			time.Sleep(left)
			numbers = append(numbers, c.news.Take(nil)...)
		}
		if len(numbers) > 0 {
			lastSender = numbers[len(numbers)-1]
		}
		var p *process
		var delivered bool
		if p, batch, delivered = c.gather(numbers, batch[:0]); delivered {
			c.flush()
		}
		if p != nil && len(batch) > 0 {
			_, _ = p.pipe.Write(batch) // its reader sees a failure
			pauseEnds = time.Now().Add(c.pause())
		}
		if cap(batch) > keptBuffer {
			batch = nil
		}
	}
}

func (c *Copy) pause() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return min(time.Duration(len(c.guests))*pausePerGuest, longestPause)
}

// gather appends the records for the process, and reports whether any guest was sent a frame.
func (c *Copy) gather(numbers []uint64, batch []byte) (_ *process, _ []byte, delivered bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, number := range numbers {
		g := c.guests[uint32(number)]
		if g == nil {
			continue
		}
		closed, reason := g.link.Ending() != link.Open, engine.TransportClose // read before the inputs, so that the last of them count
		g.link.Inputs.Drain(func(in link.Input) {
			if len(in.Value) == 0 {
				return
			}
			switch kind, payload := in.Value[0], in.Value[1:]; kind {
			case message.Ask:
				c.ask(g, payload)
			case message.Close:
				closed, reason = true, string(payload)
			case message.Text, message.Binary:
				c.game.traffic.count(&g.labels, up, in.Value, 1)
				note(g.tap, up, in.Value)
				fallthrough
			default:
				g.taken += message.Cost(payload)
				batch = appendRecord(batch, g.number, in.Value)
			}
		})
		if g.taken >= message.Window/4 {
			g.deliver(binary.AppendUvarint([]byte{message.Credit}, uint64(g.taken)))
			g.taken, delivered = 0, true
		}
		if closed {
			c.disconnect(g, reason)
		}
	}
	batch, c.orders = append(batch, c.orders...), nil
	return c.process, batch, delivered
}
