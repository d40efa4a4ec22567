package turnstile

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestATurnstilePassesACrowdAndDropsWhoeverHangsUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := New(8)
		held := <-gate.passes

		var crowd sync.WaitGroup
		var passed atomic.Int32
		impatient, hangUp := context.WithCancel(t.Context())
		for range 50 {
			for _, ctx := range []context.Context{t.Context(), impatient} {
				crowd.Go(func() {
					if gate.Pass(ctx) {
						passed.Add(1)
					}
				})
			}
		}
		hangUp()
		synctest.Wait()
		gate.passes <- held
		crowd.Wait()
		if n := passed.Load(); n != 50 {
			t.Errorf("%d passed, and 50 had waited", n)
		}
	})
}
