package sqlstore

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/storagetest"
)

var board = []byte(`{"moves":[` + strings.Repeat("3,", 20) + `4],"players":["` + strings.Repeat("a", 64) + `","` + strings.Repeat("b", 64) + `"]}`)

// benchmarkCallers shares b.N steps among callers that each wait for their last. Prepare returns one caller's step.
func benchmarkCallers(b *testing.B, callers int, prepare func(s *Store, caller int) (step func(n int64) error)) {
	for _, kind := range []string{"sqlite", "postgres"} {
		b.Run(fmt.Sprint(kind, "/", callers), func(b *testing.B) {
			d := newDatabase(b, kinds[kind], "")
			s := d.start()
			d.OK(s.Register(b.Context(), storagetest.Profile("table")))
			steps := make([]func(int64) error, callers)
			for i := range steps {
				steps[i] = prepare(s, i)
			}
			var taken atomic.Int64
			var all errgroup.Group
			b.ResetTimer()
			for _, step := range steps {
				all.Go(func() (err error) {
					for n := taken.Add(1); n <= int64(b.N) && err == nil; n = taken.Add(1) {
						err = step(n)
					}
					return err
				})
			}
			d.OK(all.Wait())
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "ops/s")
		})
	}
}

func openTable(b *testing.B, s *Store, key any) (storage.Opening, error) {
	room := storagetest.Table(fmt.Sprint(key))
	if _, err := s.Assign(b.Context(), room); err != nil {
		return storage.Opening{}, err
	}
	opening, _, err := s.Open(b.Context(), room)
	return opening, err
}

// BenchmarkNamedMove has rooms that each store one change after another.
func BenchmarkNamedMove(b *testing.B) {
	for _, rooms := range []int{1, 1000} {
		benchmarkCallers(b, rooms, func(s *Store, caller int) func(int64) error {
			opening := must(openTable(b, s, caller))
			return func(n int64) error { return s.Save(b.Context(), opening, n, &storage.Save{Checkpoint: board}) }
		})
	}
}

// BenchmarkNamedTable makes a room, opens it, seats a player and puts it to sleep.
func BenchmarkNamedTable(b *testing.B) {
	benchmarkCallers(b, 200, func(s *Store, _ int) func(int64) error {
		return func(n int64) error {
			opening, err := openTable(b, s, n)
			if err != nil {
				return err
			}
			save := storagetest.Part(time.Hour)
			save.Checkpoint, save.Named.Seated, save.Named.Entry = board, []string{fmt.Sprint(n)}, &storage.Entry{Players: 1, Size: 2}
			return s.Save(b.Context(), opening, 1, save)
		}
	})
}

// BenchmarkNamedMatch fills tables for two, whose players never arrive.
func BenchmarkNamedMatch(b *testing.B) {
	benchmarkCallers(b, 200, func(s *Store, _ int) func(int64) error {
		return func(n int64) error {
			_, _, err := s.Match(b.Context(), storagetest.Wish(fmt.Sprint(n)))
			return err
		}
	})
}
