package runner

import (
	"context"
	"runtime"
	"sync/atomic"
)

// idlePerCore covers the rooms that one poll of the network wakes, as a rule.
const idlePerCore = 8

// workers runs rooms that have no goroutine of their own. Nothing ever waits for a worker,
// so a stuck room holds up no other. They are kept only because a used stack is deep enough, and in the processor's cache.
type workers struct {
	ctx  context.Context
	next chan *room
	idle atomic.Int32
}

func (w *workers) run(r *room) {
	select {
	case w.next <- r:
	default:
		go w.work(r)
	}
}

func (w *workers) work(r *room) {
	most := int32(idlePerCore * runtime.GOMAXPROCS(0))
	for r != nil {
		r.run()
		r = nil
		if w.idle.Add(1) <= most {
			select {
			case r = <-w.next:
			case <-w.ctx.Done():
			}
		}
		w.idle.Add(-1)
	}
}
