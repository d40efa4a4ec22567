package rooms

import "time"

// clock fires on the multiples of a period, so it does not drift, and all rooms
// of all nodes tick together: that costs a node one wake-up for all its rooms,
// and lets a node send inputs just before their room needs them.
type clock struct {
	period, early time.Duration
	due           time.Time
	timer         *time.Timer
}

func newClock(period, early time.Duration) *clock {
	c := &clock{period: period, early: early, timer: time.NewTimer(period)}
	c.advance()
	return c
}

// advance sets the timer for the next multiple that is still to come.
func (c *clock) advance() {
	now := time.Now().Add(c.early)
	next := now.Truncate(c.period).Add(c.period)
	if next.Equal(c.due) { // the timer ran ahead of the wall clock
		next = next.Add(c.period)
	}
	c.due = next
	c.timer.Reset(next.Sub(now))
}

func (c *clock) stop() { c.timer.Stop() }
