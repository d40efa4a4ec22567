package simulation

import (
	"cmp"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

const faultsPerRun = 20

var (
	seed = flag.Uint64("seed", 0, "the seed of the first run, if not 1")
	runs = flag.Uint64("runs", 15, "the number of runs, each with the next seed")
)

// randomRun also returns its schedule, as text.
func randomRun(t *testing.T, seed uint64, from []fault, count int, without cures) (outcome, string) {
	d := newDice(seed, 1)
	machines := 3 + d.below(3)
	schedule := newSchedule(d, from, machines, count)
	var text strings.Builder
	fmt.Fprintf(&text, "seed %d, %d nodes", seed, machines)
	for _, i := range schedule {
		fmt.Fprint(&text, "\n", i)
	}
	return simulate(t, seed, machines, without, func(s *simulation) { s.follow(schedule) }), text.String()
}

func TestFaultsBreakNoPromise(t *testing.T) {
	t.Parallel()
	for n := range *runs {
		seed := cmp.Or(*seed, 1) + n
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			result, schedule := randomRun(t, seed, allFaults, faultsPerRun, cures{})
			if result.items < playerCount {
				t.Errorf("only %d items were acknowledged", result.items)
			}
			t.Log(schedule)
			result.report(t)
		})
	}
}

func TestMissingCuresAreFound(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		without cures
		breaks  promise
	}{
		"a node that is cut off from the database runs on": {cures{outageCheck: true}, oneEpoch},
		"a login that was held up counts as the newest":    {cures{lateLoginCheck: true}, newerLoginStays},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const patience = 40
			for seed := uint64(1); seed <= patience; seed++ {
				if result, _ := randomRun(t, seed, allFaults, faultsPerRun, c.without); result.broken[c.breaks] != "" {
					t.Logf("seed %d: %s", seed, result.broken[c.breaks])
					return
				}
			}
			t.Errorf("in %d runs, it always held that %s", patience, c.breaks)
		})
	}
}
