package builtin_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/builtin"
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

func TestOnePlayersDropsCannotBlockAnothers(t *testing.T) {
	r := newRealm(t)
	ada, bo := r.join("Ada", "town", 1), r.join("Bo", "town", 1)
	bo.command("grant", `{"goods":[{"item":3,"count":1}]}`)
	for range 100 {
		ada.self().Give(world.Stack{Item: gel, Count: 1})
		ada.queue("drop", "[1,1]")
		r.tick()
	}
	ada.command("grant", `{"goods":[{"item":3,"count":1}]}`)
	r.crash()
	ada.fails("drop", "[1,1]", world.Full)
	bo.does("pickUp", bo.first(world.TypeItem))
	ada.does("drop", "[1,1]")
	ada.hears("")

	for range 10_000 {
		ada.room().Drop(world.Drop{Stack: world.Stack{Item: gel, Count: 1}})
	}
	bo.does("drop", "[1,1]")
	bo.hears("", `dropExpires {"entity":10108,"seconds":300}`)
	r.now = r.now.Add(5 * time.Minute)
	r.tick()
	equal(t, ada.room().GroundItems(), 10_100)

	r.rules = builtin.Rules(nil, 1)
	ada.room().config.Rules = r.rules
	r.crash()
	bo.fails("drop", "[1,1]", world.Full) // as it was in the first edition
}

func TestAPotionIsKeptAtFullHealthFromTheFourthEditionOn(t *testing.T) {
	drinker := func(edition int) hero {
		r := newRealm(t)
		r.rules = builtin.Rules(&r.game.Resources, edition)
		ada := r.join("Ada", "town", 1)
		ada.self().Give(world.Stack{Item: potion, Count: 2})
		ada.self().SetHealth(99)
		ada.does("useItem", 1)
		return ada
	}
	before := drinker(3)
	before.does("useItem", 1)
	equal(t, before.self().Inventory(1).Count, 0)

	now := drinker(4)
	now.fails("useItem", 1, "unhurt")
	equal(t, now.self().Inventory(1).Count, 1)
}
