package memstore_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/memstore"
	"github.com/tilewire/tilewire/internal/storage/storagetest"
)

func TestTheContract(t *testing.T) {
	for name, test := range storagetest.Tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				db := memstore.New()
				test.Run(t, storagetest.Database{
					Node: db.Store,
					Pass: time.Sleep,
					SetPlace: func(id int64, place string) {
						db.EditCharacter(id, func(c *storage.Character) { c.Place = []byte(place) })
					},
				})
			})
		})
	}
}

func TestADumpShowsEditsAndSharesNothing(t *testing.T) {
	db := memstore.New()
	w := storagetest.NewWorld(t, storagetest.Database{Node: db.Store})
	s := w.Start()
	seat, opening := w.Play(s, "ada", "town")
	want := storagetest.FullState(seat.Character)
	w.OK(s.Save(t.Context(), opening, 1, storagetest.SaveOf(want)))

	db.EditCharacter(seat.Character, func(c *storage.Character) { c.Items[0].Slot = 25 })
	db.EditRoom(seat.Room, func(state *storage.State) { state.Ground[0].Count = 0 })
	want.Characters[0].Items[0].Slot, want.Ground[0].Count = 25, 0
	for range 2 {
		dump := db.Dump()
		w.Equal(dump, memstore.Dump{
			Characters: []memstore.DumpedCharacter{{Identity: "ada", Room: seat.Room, Character: want.Characters[0]}},
			Rooms:      map[storage.RoomID]storage.State{seat.Room: want},
		})
		c, room := dump.Characters[0], dump.Rooms[seat.Room]
		c.Traits[0], c.Items[0].Count, room.Checkpoint[0], room.Ground[0].Detail[0] = 0, 0, 0, 0
	}
}
