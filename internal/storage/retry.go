package storage

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/clock"
)

// RemindEvery is how often the log repeats that a fault lasts.
const RemindEvery = 10 * time.Second

// Retrier repeats a node's calls to its Store, and so knows whether the database works.
// A call that succeeds hides no other that keeps failing. It is safe for concurrent use.
type Retrier struct {
	Clock *clock.Clock
	Log   *zap.Logger

	mu       sync.Mutex
	failing  int       // calls that are being repeated
	loggedAt time.Time // zero once the log has said that the database works again
}

// Do repeats a call until its result is final, or ctx ends. The log names it by what.
func (r *Retrier) Do(ctx context.Context, what string, call func() error) error {
	counted := false
	for failed := 1; ; failed++ {
		err := call()
		if IsFinal(err) {
			r.finish(counted, true)
			return err
		}
		// A connection that was closed while it was idle fails once, which is no outage.
		if failed > 1 && ctx.Err() == nil {
			r.noteFailure(counted, what, err)
			counted = true
		}
		if !r.Clock.BackOff(ctx, failed) {
			r.finish(counted, false)
			return errors.Join(err, context.Cause(ctx))
		}
	}
}

// Failing is true from a call's repeated failure until one succeeds while none is being repeated.
func (r *Retrier) Failing() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.loggedAt.IsZero()
}

func (r *Retrier) noteFailure(counted bool, what string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !counted {
		r.failing++
	}
	if r.loggedAt.IsZero() || time.Since(r.loggedAt) >= RemindEvery {
		r.loggedAt = time.Now()
		r.Log.Error("the database is failing; rooms go on, but items, joins and portals wait for it",
			zap.String("call", what), zap.Int("waiting", r.failing), zap.Error(err))
	}
}

func (r *Retrier) finish(counted, answered bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if counted {
		r.failing--
	}
	if answered && r.failing == 0 && !r.loggedAt.IsZero() {
		r.loggedAt = time.Time{}
		r.Log.Info("the database works again")
	}
}
