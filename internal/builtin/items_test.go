package builtin_test

import (
	"slices"
	"testing"

	"github.com/tilewire/tilewire/world"
)

func TestAFloodOfDropsCannotSwampTheDatabase(t *testing.T) {
	r := newRoom(t, cell())
	r.db.characters[1] = world.Character{ID: 1, Inventory: [world.InventorySlots]world.Stack{{Item: coin, Count: 1000}}}
	r.open()
	r.join(1)
	for _, want := range []int{50, 1, 1} {
		r.next.Inputs = slices.Repeat([]world.Input{{Character: 1, Action: "drop", Value: []byte("[1,1]")}}, 256)
		refused := r.step().Refused
		if rows := len(r.TakeSave(false).Ground); rows != want || len(refused) != 256-want || refused[0].Reason != world.TooFast {
			t.Fatalf("%d rows and the refusals %v; want %d, and the rest too fast", rows, refused, want)
		}
	}
}
