package clock_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/testkit"
)

// machine is a source whose time of day a test can step.
type machine struct {
	clock.System
	offset   time.Duration
	reported []string
}

func (m *machine) Read() (wall, monotonic time.Time) { return time.Now().Add(m.offset), time.Now() }

func run(t *testing.T, test func(*testing.T, *machine, *clock.Clock)) {
	synctest.Test(t, func(t *testing.T) {
		m := new(machine)
		test(t, m, clock.New(m, func(by time.Duration, followed bool) { m.reported = append(m.reported, fmt.Sprint(by, followed)) }))
	})
}

var expect = testkit.Expect

func TestDriftIsFollowedAtOnce(t *testing.T) {
	run(t, func(t *testing.T, m *machine, c *clock.Clock) {
		for range 10 {
			m.offset += 100 * time.Millisecond
			expect(t, "the clock's lead", time.Until(c.Now()), m.offset)
		}
		expect(t, "reported", m.reported, "[]")
	})
}

func TestAStepIsFollowedOnceItHasLasted(t *testing.T) {
	for _, step := range []time.Duration{time.Hour, -time.Hour} {
		run(t, func(t *testing.T, m *machine, c *clock.Clock) {
			m.offset = step
			for range clock.StepPatience / time.Second {
				expect(t, "the lead while it waits", time.Until(c.Now()), "0s")
				time.Sleep(time.Second)
			}
			expect(t, "the lead afterwards", time.Until(c.Now()), step)
			expect(t, "reported", m.reported, []any{step, false, step, true})
		})
	}
}

func TestAStepThatIsPutRightIsNeverFollowed(t *testing.T) {
	run(t, func(t *testing.T, m *machine, c *clock.Clock) {
		for _, m.offset = range []time.Duration{time.Hour, 0, time.Hour, 0} {
			expect(t, "the clock's lead", time.Until(c.Now()), "0s")
			time.Sleep(clock.StepPatience - time.Second)
		}
		expect(t, "reported", m.reported, "[1h0m0s false 1h0m0s false]")
	})
}

func TestBackOffGrowsUpToHalfASecond(t *testing.T) {
	run(t, func(t *testing.T, _ *machine, c *clock.Clock) {
		for failed, most := range map[int]time.Duration{0: 0, 1: 15 * time.Millisecond, 3: 60 * time.Millisecond, 1000: 480 * time.Millisecond} {
			began := time.Now()
			live := c.BackOff(t.Context(), failed)
			if waited := time.Since(began); !live || waited < most/2 || waited > most {
				t.Errorf("after %d failures it waited %v, and gave %v", failed, waited, live)
			}
		}
	})
}

func TestEveryKeepsItsPeriodUntilItsContextEnds(t *testing.T) {
	run(t, func(t *testing.T, _ *machine, c *clock.Clock) {
		ctx, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
		defer cancel()
		var at []time.Duration
		began := time.Now()
		c.Every(ctx, time.Second, func() {
			at = append(at, time.Since(began))
			time.Sleep(300 * time.Millisecond)
		})
		expect(t, "the calls, and the end", append(at, time.Since(began)), "[0s 1s 2s 2.5s]")
	})
}

func TestAPulseFiresEarlyOfEachMultipleAndSkipsThoseThatHavePassed(t *testing.T) {
	run(t, func(t *testing.T, _ *machine, c *clock.Clock) {
		pulse, began := clock.Pulse{Clock: c, Period: 50 * time.Millisecond, Early: 10 * time.Millisecond}, time.Now()
		var multiples []time.Duration
		for _, busy := range []time.Duration{7, 0, 120} {
			time.Sleep(busy * time.Millisecond)
			beat := pulse.Next()
			<-beat.Fired
			expect(t, "how early it is, and how overdue", []any{time.Until(beat.Time), time.Since(beat.Due)}, "[10ms 0s]")
			multiples = append(multiples, beat.Time.Sub(began))
		}
		expect(t, "multiples", multiples, "[50ms 100ms 250ms]")
	})
}

func TestAPulseDoesNotRepeatABeatWhenItsTimerRunsAhead(t *testing.T) {
	run(t, func(t *testing.T, m *machine, c *clock.Clock) {
		pulse := clock.Pulse{Clock: c, Period: time.Second}
		first := pulse.Next()
		<-first.Fired
		m.offset = -time.Millisecond
		expect(t, "the time between two beats", pulse.Next().Time.Sub(first.Time), time.Second)
	})
}
