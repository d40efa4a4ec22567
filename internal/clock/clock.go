// Package clock gives a node its time of day, and its ways to wait. Spans of
// time are measured with time.Since, which no step of the system's clock affects.
package clock

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// maxDrift is the greatest change of the system's clock that is followed at once.
	maxDrift = 100 * time.Millisecond
	// StepPatience is how long a greater one must last to be followed. So a
	// clock that leaps and is put right ends no cooldown and no item's lifetime.
	StepPatience = time.Minute
)

// Source is a machine's clock and timers. A simulation has its own, which it can step and freeze.
type Source interface {
	// Read returns the time of day, and the same instant for measuring spans.
	Read() (wall, monotonic time.Time)
	After(d time.Duration) <-chan time.Time
	AfterFunc(d time.Duration, f func()) *time.Timer
}

// System is the real Source.
type System struct{}

// Read implements Source.
func (System) Read() (wall, monotonic time.Time) {
	now := time.Now()
	return now.Round(0), now
}

// After implements Source.
func (System) After(d time.Duration) <-chan time.Time { return time.After(d) }

// AfterFunc implements Source.
func (System) AfterFunc(d time.Duration, f func()) *time.Timer { return time.AfterFunc(d, f) }

// Clock is a Source that does not leap with every step. It is safe for concurrent use.
type Clock struct {
	source  Source
	stepped func(by time.Duration, followed bool)

	mu        sync.Mutex
	wall      time.Time // the last reading that was believed
	readAt    time.Time
	steppedAt time.Time // zero while the source agrees with the clock
}

// New returns a clock that calls stepped when it sees a step, and again if it follows it.
func New(source Source, stepped func(by time.Duration, followed bool)) *Clock {
	c := &Clock{source: source, stepped: stepped}
	c.wall, c.readAt = source.Read()
	return c
}

// Now returns the time of day.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	wall, now := c.source.Read()
	steady := c.wall.Add(now.Sub(c.readAt))
	if step := wall.Sub(steady); step.Abs() > maxDrift {
		if c.steppedAt.IsZero() {
			c.steppedAt = now
			c.stepped(step, false)
		}
		if now.Sub(c.steppedAt) < StepPatience {
			return steady
		}
		c.stepped(step, true)
	}
	c.wall, c.readAt, c.steppedAt = wall, now, time.Time{}
	return wall
}

// After is time.After, on the clock's source.
func (c *Clock) After(d time.Duration) <-chan time.Time { return c.source.After(d) }

// AfterFunc is time.AfterFunc, on the clock's source.
func (c *Clock) AfterFunc(d time.Duration, f func()) *time.Timer { return c.source.AfterFunc(d, f) }

// Sleep waits, and reports whether ctx is still live.
func (c *Clock) Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-c.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// BackOff waits for longer the more attempts have failed, up to half a second, and reports whether ctx is still live.
func (c *Clock) BackOff(ctx context.Context, failed int) bool {
	const first, doublings = 15 * time.Millisecond, 5
	if failed == 0 {
		return ctx.Err() == nil
	}
	wait := first << min(failed-1, doublings)
	return c.Sleep(ctx, wait/2+rand.N(wait/2))
}

// Every calls do, and again a period after each call began, until ctx ends.
func (c *Clock) Every(ctx context.Context, period time.Duration, do func()) {
	for live := ctx.Err() == nil; live; {
		began := time.Now()
		do()
		live = c.Sleep(ctx, period-time.Since(began))
	}
}
