package bot

import (
	"sync/atomic"
	"time"
)

const resolution = 500 * time.Microsecond

// histogram counts durations in fixed memory, however long a run is.
type histogram [joinWithin/resolution + 1]atomic.Int64

// Times are percentiles, in milliseconds. They are 0 if nothing was timed.
type Times struct {
	P50 float64 `json:"p50"`
	P99 float64 `json:"p99"`
}

func (h *histogram) add(d time.Duration) { h[min(int((d+resolution/2)/resolution), len(h)-1)].Add(1) }

func (h *histogram) times() Times { return Times{h.percentile(50), h.percentile(99)} }

func (h *histogram) percentile(p int64) float64 {
	var total, seen int64
	for i := range h {
		total += h[i].Load()
	}
	for i := range h {
		if seen += h[i].Load(); seen*100 >= total*p {
			return float64(time.Duration(i)*resolution) / float64(time.Millisecond)
		}
	}
	return 0
}
