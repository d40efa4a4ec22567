package node

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	lookEvery    = 5 * time.Second
	worthFreeing = 32 << 20 // bytes
)

// freeMemoryWhenQuiet collects garbage while little is being made. Left alone, Go lets
// it grow as large as all that is live, and a node of waiting rooms would hold that for good.
func (n *Node) freeMemoryWhenQuiet(ctx context.Context) {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var atLastLook, atLastFreeing uint64
	n.clock.Every(ctx, lookEvery, func() {
		metrics.Read(samples)
		allocated, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		quiet := allocated-atLastLook < max(live, worthFreeing)/16
		if atLastLook = allocated; quiet && allocated-atLastFreeing > max(live/4, worthFreeing) {
			atLastFreeing = allocated
			runtime.GC() // each collection only halves a goroutine's stack
			debug.FreeOSMemory()
		}
	})
}
