package engine

import (
	"context"
	"runtime"
	"time"
)

// A turnstile lets handshakes in only as fast as the process gets to them, so that
// a crowd that connects at once waits here, and not ahead of ticks and inputs.
type turnstile chan int // holds the count of passes while nobody is in it

func newTurnstile() turnstile {
	t := make(turnstile, 1)
	t <- 1
	return t
}

// pass reports false if the client hung up first.
func (t turnstile) pass(ctx context.Context) bool {
	const pauseEvery = 8 // an idle process sleeps a whole millisecond, so this allows 8,000 a second
	select {
	case passes := <-t:
		if passes%pauseEvery == 0 {
			time.Sleep(100 * time.Microsecond) // the scheduler reads the network only when nothing is ready to run
		}
		runtime.Gosched()
		t <- passes + 1
		return true
	case <-ctx.Done():
		return false
	}
}
