package node

import (
	"maps"
	"slices"
	"testing"
	"time"
)

func TestWhenMemoryIsGivenBack(t *testing.T) {
	const live = 12_000 // KiB, as all sizes here
	play, rush := []uint64{100}, []uint64{30_000}
	for name, c := range map[string]struct {
		looks []uint64 // what is allocated before each
		want  map[int]finding
	}{
		"once after a rush of joins":    {slices.Concat(rush, rush, slices.Repeat(play, 30)), map[int]finding{2: rushEnded}},
		"seldom in steady play":         {slices.Repeat(play, 100), map[int]finding{40: littered, 81: littered}},
		"never while garbage is heavy":  {slices.Repeat(rush, 300), nil},
		"twice a minute between bursts": {slices.Repeat(slices.Concat(rush, play), 35), map[int]finding{1: rushEnded, 3: rushEnded, 5: rushEnded, 31: rushEnded, 61: rushEnded}},
	} {
		t.Run(name, func(t *testing.T) {
			watch, now, got := newHeapWatch(), time.Now(), map[int]finding{}
			var allocated, garbage uint64
			for i, recent := range c.looks {
				allocated, garbage = allocated+recent, (garbage+recent)%live // Go collects when the heap has doubled
				now = now.Add(lookEvery + time.Millisecond)
				if found := watch.look(now, allocated<<10, live<<10, (live+garbage)<<10); found != 0 {
					got[i], garbage = found, 0
				}
			}
			if !maps.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}
