package bot

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	joinWithin = 30 * time.Second
	ackWithin  = 10 * time.Second
)

// Bot is one client of a Load. Act and Leave are called beside Hear.
type Bot interface {
	// Act sends an input, and returns its sequence, or 0 if no answer will come.
	Act() (sequence int, err error)
	// Hear waits for the next message.
	Hear() (Heard, error)
	Leave()
}

// Heard is one message from the server.
type Heard struct {
	Bytes   int
	Handled int // the latest sequence that the server has answered
	Refused int // inputs
}

// Load is a crowd of bots. Its methods are safe for concurrent use.
type Load struct {
	ctx       context.Context
	stop      context.CancelFunc
	every     time.Duration
	running   sync.WaitGroup
	measuring atomic.Bool

	joined, playing                atomic.Int64
	bytes, frames, inputs, refused atomic.Int64
	joins, gaps, acks              histogram

	mu     sync.Mutex
	began  time.Time
	errors map[string]int
}

// NewLoad returns an empty crowd, whose bots will each act once in every period.
func NewLoad(ctx context.Context, every time.Duration) *Load {
	l := &Load{every: every, errors: map[string]int{}}
	l.ctx, l.stop = context.WithCancel(ctx)
	return l
}

// Add joins bots, so many at once, and returns when each plays or has failed.
func (l *Load) Add(count, atOnce int, join func(ctx context.Context, n int) (Bot, error)) {
	var joining errgroup.Group
	joining.SetLimit(atOnce)
	for n := 0; n < count && l.ctx.Err() == nil; n++ {
		joining.Go(func() error {
			ctx, cancel := context.WithTimeout(l.ctx, joinWithin)
			defer cancel()
			began := time.Now()
			switch b, err := join(ctx, n); {
			case err == nil:
				l.joins.add(time.Since(began))
				l.joined.Add(1)
				l.running.Go(func() { l.play(b) })
			case ctx.Err() != nil:
				l.fail(errors.New("joining took over " + joinWithin.String()))
			default:
				l.fail(err)
			}
			return nil
		})
	}
	_ = joining.Wait() // failures are counted
}

// Measure starts the part of the run that a Report is about. It may be called once.
func (l *Load) Measure() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.began = time.Now()
	l.measuring.Store(true)
}

// Close has every bot leave.
func (l *Load) Close() {
	l.stop()
	l.running.Wait()
}

// awaited is the oldest input of a bot that has no answer yet.
type awaited struct {
	mu       sync.Mutex
	sequence int
	since    time.Time
}

func (l *Load) play(b Bot) {
	l.playing.Add(1)
	defer l.playing.Add(-1)
	ctx, cancel := context.WithCancel(l.ctx)
	defer cancel()
	var input awaited
	l.running.Go(func() {
		defer b.Leave()
		l.fail(l.act(ctx, b, &input))
	})
	for last := time.Now(); ; {
		heard, err := b.Hear()
		if err != nil {
			if !errors.Is(err, net.ErrClosed) { // else act has ended it, and said why
				l.fail(err)
			}
			return
		}
		now := time.Now()
		input.mu.Lock()
		answered, since := input.sequence != 0 && heard.Handled >= input.sequence, input.since
		if answered {
			input.sequence = 0
		}
		input.mu.Unlock()
		if l.measuring.Load() {
			l.frames.Add(1)
			l.bytes.Add(int64(heard.Bytes))
			l.refused.Add(int64(heard.Refused))
			if l.gaps.add(now.Sub(last)); answered {
				l.acks.add(now.Sub(since))
			}
		}
		last = now
	}
}

func (l *Load) act(ctx context.Context, b Bot, input *awaited) error {
	for wait := rand.N(l.every); ; wait = l.every {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil
		}
		input.mu.Lock() // over the write, or the answer could come first
		now := time.Now()
		sequence, err := b.Act()
		if input.sequence == 0 {
			input.sequence, input.since = sequence, now
		}
		late := now.Sub(input.since) > ackWithin
		input.mu.Unlock()
		if late {
			err = errors.New("an input had no answer within " + ackWithin.String())
		}
		if err != nil {
			return err
		}
		if l.measuring.Load() {
			l.inputs.Add(1)
		}
	}
}

func (l *Load) fail(err error) {
	if err == nil || l.ctx.Err() != nil {
		return
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network.Err // without the ports, which would make each one differ
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.errors[err.Error()]++
}

// Report is what a crowd has seen. Its JSON is the output of bench --json, and so a promise.
type Report struct {
	Joined  int64   `json:"joined"`
	Playing int64   `json:"playing"`
	Seconds float64 `json:"seconds"`

	// For one player in one second.
	Bytes  float64 `json:"bytesPerPlayerSecond"`
	Frames float64 `json:"framesPerPlayerSecond"`

	Inputs  int64 `json:"inputs"`
	Refused int64 `json:"refused"`

	Join Times `json:"joinMs"`
	Gap  Times `json:"frameGapMs"`
	Ack  Times `json:"ackMs"`

	Errors map[string]int `json:"errors"`
}

// Report sums up the run so far.
func (l *Load) Report() Report {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := Report{
		Joined: l.joined.Load(), Playing: l.playing.Load(), Inputs: l.inputs.Load(), Refused: l.refused.Load(),
		Join: l.joins.times(), Gap: l.gaps.times(), Ack: l.acks.times(), Errors: maps.Clone(l.errors),
	}
	if r.Joined > 0 && l.measuring.Load() {
		r.Seconds = time.Since(l.began).Seconds()
		r.Bytes = float64(l.bytes.Load()) / r.Seconds / float64(r.Joined)
		r.Frames = float64(l.frames.Load()) / r.Seconds / float64(r.Joined)
	}
	return r
}
