package sqlstore

import (
	"testing"

	"github.com/tilewire/tilewire/internal/storage/storagetest"
)

func BenchmarkSave(b *testing.B) {
	for _, kind := range []string{"sqlite", "postgres"} {
		b.Run(kind, func(b *testing.B) {
			d := newDatabase(b, kinds[kind], "")
			s := d.start()
			opening, save, serial := d.crowdTown(s, 100), storagetest.SaveOf(crowdedState(100, 0)), int64(0)
			for b.Loop() {
				serial++
				d.OK(s.Save(b.Context(), opening, serial, save))
			}
		})
	}
}
