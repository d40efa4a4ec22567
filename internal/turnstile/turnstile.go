// Package turnstile makes work that can wait, such as a step of a join, give way to all other work.
//
// Go has no priorities, and reads the network only when nothing is ready to run, or else every 10 ms.
// So the goroutines of a crowd that connects at once would all stand ahead of a player's input or a tick.
package turnstile

import (
	"context"
	"runtime"
)

// A Turnstile lets a few goroutines pass, and the next few only when the process has caught up:
// the network has been read, and what that woke has run. An idle process catches up in microseconds.
// Those who have passed hold nothing, so one that stalls keeps nobody waiting.
type Turnstile struct {
	width  int
	passes chan int // holds their count while nobody is in the turnstile
}

// New returns a turnstile that lets width goroutines pass at a time, in the order in which they came.
func New(width int) *Turnstile {
	t := &Turnstile{width: width, passes: make(chan int, 1)}
	t.passes <- 0
	return t
}

// Pass waits for the caller's turn, and reports false if ctx ended first.
func (t *Turnstile) Pass(ctx context.Context) bool {
	select {
	case passes := <-t.passes:
		if passes == t.width {
			awaitPoll()
			runtime.Gosched()
			passes = 0
		}
		t.passes <- passes + 1
		return true
	case <-ctx.Done():
		return false
	}
}
