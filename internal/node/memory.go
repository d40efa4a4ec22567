package node

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"golang.org/x/time/rate"
)

const (
	lookEvery = time.Second

	// Each size is a number of bytes, or a share of what is live if that is more.
	quietBytes, quietShare   = 2 << 20, 16 // a quiet node allocates at most this between two looks
	rushBytes, rushShare     = 8 << 20, 4  // a rush allocates more than this, with no quiet look between
	litterBytes, litterShare = 4 << 20, 4  // garbage that is worth a collection

	// Memory is given back so many times in a row, and then this often.
	freeingsInARow  = 3
	freeAtMostEvery = 30 * time.Second
)

// freeMemoryWhenQuiet gives garbage back to the system while little is being made. Left alone, Go lets it
// grow as large as all that is live, and keeps the pages that a rush of joins has needed.
func (n *Node) freeMemoryWhenQuiet(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" { // the operator has chosen
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	watch := newHeapWatch()
	n.clock.Every(ctx, lookEvery, func() {
		metrics.Read(samples)
		switch watch.look(time.Now(), samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()) {
		case rushEnded:
			runtime.GC() // a pool is emptied only by the second collection, and each one only halves a stack
			debug.FreeOSMemory()
		case littered:
			debug.FreeOSMemory()
		}
	})
}

// A heapWatch picks the moments at which to give memory back.
type heapWatch struct {
	allocated uint64 // at the last look
	rush      uint64 // bytes allocated since the node was last quiet
	freeings  *rate.Limiter
}

// A finding is a reason to give memory back, or 0.
type finding int

const (
	rushEnded finding = iota + 1
	littered
)

func newHeapWatch() *heapWatch {
	return &heapWatch{freeings: rate.NewLimiter(rate.Every(freeAtMostEvery), freeingsInARow)}
}

// look takes the bytes that were ever allocated, those that are live, and those of all objects that the heap has now.
func (w *heapWatch) look(now time.Time, allocated, live, objects uint64) (found finding) {
	recent := allocated - w.allocated
	w.allocated = allocated
	switch {
	case recent > max(quietBytes, live/quietShare):
		w.rush += recent
		return 0
	case w.rush > max(rushBytes, live/rushShare):
		found = rushEnded
	case objects > live+max(litterBytes, live/litterShare):
		found = littered
	}
	if found != 0 && !w.freeings.AllowN(now, 1) {
		return 0
	}
	w.rush = 0
	return found
}
