package world

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// maxDepth stops hooks that set each other off without end, as a stack overflow cannot be recovered from.
const maxDepth = 1000

// maxFaults is as many as a log can use from one tick.
const maxFaults = 100

var errPanicked = errors.New("it has panicked")

// fault reports what could not be done as it was asked, and changes no state.
func (w *World) fault(format string, args ...any) {
	if !w.config.Unwatched && len(w.changes.Faults) < maxFaults {
		w.changes.Faults = append(w.changes.Faults, fmt.Errorf(format, args...))
	}
}

// guard runs a rule, and turns its panic into a report.
func (w *World) guard(rule func()) {
	if w.runaway {
		return
	}
	w.depth++
	defer func() {
		if w.depth--; w.depth == 0 {
			w.runaway = false
		}
		// One stack a tick tells the story; a thousand monsters' would take the tick.
		if cause := recover(); cause != nil && !w.config.Unwatched && len(w.changes.Panics) == 0 {
			w.changes.Panics = append(w.changes.Panics, fmt.Errorf("%v\n%s", cause, debug.Stack()))
		}
	}()
	if w.runaway = w.depth > maxDepth; w.runaway {
		panic(fmt.Sprintf("world: hooks have set each other off %d deep", maxDepth))
	}
	rule()
}

// mustBeOutsideRules keeps a rule from taking what the room has to send and store.
func (w *World) mustBeOutsideRules(method string) {
	if w.depth > 0 {
		panic("world: a rule must not call " + method)
	}
}

func (w *World) mustOwn(e *Entity) {
	if e.world != w {
		panic("world: the entity belongs to another room")
	}
}
