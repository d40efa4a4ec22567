package front

import (
	"time"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/refusal"
)

// Node lets any amount wait for a client, and games rely on that to send a large map. So
// unless an operator sets a limit, a client may have a large backlog for as long as it reads.
const (
	maxBacklog   = 64 << 20
	largeBacklog = 4 << 20
	stuckAfter   = 5 * time.Second

	watchEvery = 50 * time.Millisecond
	// congestedAt is a backlog that need not be watchEvery old to count as congestion.
	congestedAt = 256 << 10
)

func (c *conn) flush() {
	c.session.Flush()
	if bytes, _ := c.session.Backlog(); bytes > 0 && !c.watched.Swap(true) {
		go c.watchBacklog(bytes)
	}
}

// watchBacklog lasts as long as the backlog. It tells the game of congestion, and drops a client that has stopped reading.
func (c *conn) watchBacklog(bytes int) {
	congested, left, movedAt := false, int64(0), time.Now()
	for age := time.Duration(0); bytes > 0; bytes, age = c.session.Backlog() {
		if !congested && (bytes >= congestedAt || age >= watchEvery) {
			congested = true
			c.tell(message.Congested)
		}
		if now := c.delivered.Load() - int64(bytes); now > left {
			left, movedAt = now, time.Now()
		} else if bytes > largeBacklog && time.Since(movedAt) > stuckAfter && c.front.config.Backlog == 0 {
			c.front.config.Edge.Refused(refusal.Backlog, c.session.Address)
			c.session.Abort(engine.LimitReached)
		}
		time.Sleep(watchEvery)
	}
	if congested {
		c.tell(message.Drained)
	}
	c.watched.Store(false)
}
