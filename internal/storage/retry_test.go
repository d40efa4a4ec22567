package storage_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/storage"
)

var errDown = errors.New("connection refused")

func run(t *testing.T, test func(*testing.T, *storage.Retrier, *observer.ObservedLogs)) {
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.InfoLevel)
		test(t, &storage.Retrier{Clock: clock.New(clock.System{}, nil), Log: zap.New(core)}, logs)
	})
}

// downFor returns a call that fails until some time has passed.
func downFor(d time.Duration) func() error {
	until := time.Now().Add(d)
	return func() error {
		if time.Now().Before(until) {
			return errDown
		}
		return nil
	}
}

func TestAFinalResultIsNotRepeatedAndOneFailureIsNoOutage(t *testing.T) {
	for _, final := range []error{nil, fmt.Errorf("saving: %w", storage.ErrNotOwner), &storage.RowError{Err: errDown}} {
		run(t, func(t *testing.T, r *storage.Retrier, logs *observer.ObservedLogs) {
			results, calls := []error{errDown, final, nil}, 0
			err := r.Do(t.Context(), "save", func() error {
				calls++
				return results[calls-1]
			})
			if !errors.Is(err, final) || calls != 2 || logs.Len() > 0 {
				t.Errorf("%v: got %v after %d calls, with the log %v", final, err, calls, logs.All())
			}
		})
	}
}

func TestAnOutageIsLoggedEveryTenSecondsUntilItsLastCallSucceeds(t *testing.T) {
	run(t, func(t *testing.T, r *storage.Retrier, logs *observer.ObservedLogs) {
		go r.Do(t.Context(), "save", downFor(25*time.Second))
		time.Sleep(time.Second)
		r.Do(t.Context(), "seat", downFor(time.Second))
		if !r.Failing() || logs.Len() != 1 {
			t.Errorf("after another call's success, failing is %v and the log has %v", r.Failing(), logs.All())
		}
		time.Sleep(time.Minute)
		complaints := logs.FilterField(zap.String("call", "save")).FilterField(zap.Error(errDown)).Len()
		if r.Failing() || complaints != 3 || logs.FilterMessage("the database works again").Len() != 1 {
			t.Errorf("at the end, failing is %v and the log has %v", r.Failing(), logs.All())
		}
	})
}

func TestACallThatIsGivenUpNamesBothCausesAndClaimsNoRecovery(t *testing.T) {
	run(t, func(t *testing.T, r *storage.Retrier, logs *observer.ObservedLogs) {
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, storage.ErrNotOwner)
		defer cancel()
		err := r.Do(ctx, "save", downFor(time.Hour))
		if !errors.Is(err, errDown) || !errors.Is(err, storage.ErrNotOwner) || !r.Failing() || logs.Len() != 1 {
			t.Errorf("got %v; failing is %v, and the log has %v", err, r.Failing(), logs.All())
		}
	})
}
