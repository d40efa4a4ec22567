package simulation

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
)

var (
	errRefused = errors.New("connection refused")
	errLost    = errors.New("connection reset")
)

// line is a machine's network path to one service. Faults on it may overlap, so each is a sum.
type line struct {
	silence  gate // holds all that is sent, as TCP does, until it opens
	refusals atomic.Int64
	delay    atomic.Int64 // a time.Duration, each way
	loss     atomic.Int64 // in percent
}

// cross waits until something that was sent at a time has reached the other end.
func (l *line) cross(ctx context.Context, sent time.Time) error {
	if l.refusals.Load() > 0 {
		return errRefused
	}
	sleep(ctx, time.Duration(l.delay.Load())-time.Since(sent))
	return l.silence.pass(ctx)
}

func (l *line) loses(d *dice) bool {
	percent := l.loss.Load()
	return percent > 0 && d.below(100) < int(percent)
}

// raise adds to a sum, and returns what takes that back.
func raise[T ~int | ~int64](sum *atomic.Int64, by T) (undo func()) {
	sum.Add(int64(by))
	return func() { sum.Add(-int64(by)) }
}

// gate holds goroutines up for as long as anyone keeps it shut.
type gate struct {
	mu       sync.Mutex
	shutters int
	opened   chan struct{}
	openedAt time.Time
}

func (g *gate) shut() (open func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.shutters++; g.shutters == 1 {
		g.opened = make(chan struct{})
	}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.shutters--; g.shutters == 0 {
			close(g.opened)
			g.opened, g.openedAt = nil, time.Now()
		}
	}
}

func (g *gate) pass(ctx context.Context) error {
	g.mu.Lock()
	opened := g.opened
	g.mu.Unlock()
	if opened != nil {
		select {
		case <-opened:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (g *gate) wasShutSince(t time.Time) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.shutters > 0 || g.openedAt.After(t)
}

// sleep reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// dice is a seeded source of chance, which is safe for concurrent use.
type dice struct {
	mu     sync.Mutex
	source *rand.Rand
}

func newDice(seed, stream uint64) *dice { return &dice{source: rand.New(rand.NewPCG(seed, stream))} }

func (d *dice) below(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.source.IntN(n)
}

// between returns a whole number of milliseconds, unless least is not one.
func (d *dice) between(least, most time.Duration) time.Duration {
	return least + time.Duration(d.below(int((most-least).Milliseconds())+1))*time.Millisecond
}

func pick[T any](d *dice, from []T) T { return from[d.below(len(from))] }
