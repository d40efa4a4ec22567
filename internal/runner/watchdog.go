package runner

import (
	"errors"
	"fmt"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

// How long one call into the game may take.
const (
	reportStuckAfter = 2 * time.Second // its stack is logged; a node that is stopping gives the room up
	giveUpStuckAfter = 5 * time.Second
)

const (
	profileLabel = "room"
	givenUp      = -1
)

var errStuck = errors.New("it was stuck in the game's code")

// watchdog finds a call into the game that does not return. Go cannot end the
// goroutine, so the metronome takes the room from it and leaves it to itself.
type watchdog struct {
	progress atomic.Int64 // odd during a call; givenUp for good

	// Only the metronome uses these. It counts beats, so that a pause of the whole process is no one's fault.
	seen  int64
	beats int
}

// watch runs the game's code. If the room has been given up meanwhile, it unwinds the goroutine to rescue.
func (w *watchdog) watch(call func()) {
	if w.gaveUp() { // the room has ended, so nothing waits for this call
		call()
		return
	}
	w.progress.Add(1)
	call()
	w.advance(1)
}

// restart has the call under way count as a new one.
func (w *watchdog) restart() { w.advance(2) }

func (w *watchdog) advance(by int64) {
	if during := w.progress.Load(); during == givenUp || !w.progress.CompareAndSwap(during, during+by) {
		panic(errStuck)
	}
}

// rescue, deferred, turns a panic into an error, so that it harms one room.
func (w *watchdog) rescue(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		if during := w.progress.Load(); during != givenUp {
			w.progress.CompareAndSwap(during, 0)
		}
	}
}

// verdict is how long the call under way has lasted.
type verdict struct {
	isNew, reported bool // it has just passed reportStuckAfter; it has done so before
	tooLong         bool
}

// check is called once in each period.
func (w *watchdog) check(period time.Duration) verdict {
	if now := w.progress.Load(); now != w.seen || now%2 != 1 {
		w.seen, w.beats = now, 0
		return verdict{}
	}
	w.beats++
	lasted := time.Duration(w.beats) * period
	reported := lasted-period >= reportStuckAfter
	return verdict{isNew: lasted >= reportStuckAfter && !reported, reported: reported, tooLong: lasted >= giveUpStuckAfter}
}

// giveUp reports whether the call that check saw is still under way. If so, the caller must end the room.
func (w *watchdog) giveUp() bool { return w.progress.CompareAndSwap(w.seen, givenUp) }

func (w *watchdog) gaveUp() bool { return w.progress.Load() == givenUp }

// stackOf returns the stacks of a room's goroutines.
func stackOf(room storage.RoomID) string {
	var all, own strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&all, 1) // a Builder cannot fail
	for stack := range strings.SplitSeq(all.String(), "\n\n") {
		if strings.Contains(stack, fmt.Sprintf("%q:%q", profileLabel, room)) && !strings.Contains(stack, "runtime/pprof.") {
			own.WriteString(stack + "\n")
		}
	}
	return own.String()
}
