package rooms

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

// runFor plays a room with one player, on the bubble's clock.
func runFor(t *testing.T, d time.Duration, config host.Config) {
	config.Dictionary = dictionaryFor(config.Rules)
	h := must(newHub(config))
	h.admit(linkTo(h, 1, func([]byte) {}))
	time.Sleep(d)
	if err := h.Close(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestTicksDoNotDriftAndAnOverrunIsNotMadeUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.InfoLevel)
		config, began := testConfig(), time.Now()
		config.TickRate, config.Store, config.Log = 20, blankStore{}, zap.New(core)
		var at []int64
		config.Rules.OnTick(func(w *world.World) {
			at = append(at, time.Since(began).Milliseconds())
			if time.Sleep(13 * time.Millisecond); w.Tick() == 3 {
				time.Sleep(120 * time.Millisecond)
			}
		})
		runFor(t, time.Minute+20*time.Millisecond, config)
		if !slices.Equal(at[:5], []int64{50, 100, 150, 300, 350}) || at[len(at)-1] != 60_000 || len(at) != 1198 {
			t.Errorf("%d ticks, at %v … %d ms", len(at), at[:5], at[len(at)-1])
		}
		if counted := config.Monitor.(*counts).overruns.Load(); counted != 1 || logs.FilterMessageSnippet("overran").Len() != 1 {
			t.Errorf("%d overruns were counted, and the log has %v", counted, logs.All())
		}
	})
}

func TestAStoredPositionIsUnderFiveSecondsOld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config, last, longest := testConfig(), time.Now(), time.Duration(0)
		config.Store = blankStore{saved: func(s *world.Save) {
			if s.Checkpoint != nil {
				longest, last = max(longest, time.Since(last)), time.Now()
			}
		}}
		runFor(t, time.Minute, config)
		if longest > 4100*time.Millisecond || time.Since(last) > 0 {
			t.Errorf("checkpoints were up to %v apart, and the last came %v before the stop", longest, time.Since(last))
		}
	})
}
