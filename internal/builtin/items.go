package builtin

import (
	"time"

	"github.com/tilewire/tilewire/world"
)

const (
	// maxGroundItems is where a room stops taking players' drops, which never expire.
	maxGroundItems = 10_000

	// Each drop is a row to write, and everyone's items wait for the same database.
	dropEvery = 50 * time.Millisecond
	dropBurst = 50

	dropPaid world.Var[time.Time] = "tilewire.dropPaid"
)

func pickUp(w *world.World, player *world.Entity, v world.Value) world.Refusal {
	item, reason := target(w, player, v, world.TypeItem)
	if reason != world.OK {
		return reason
	}
	if !player.Give(item.Stack()) {
		return world.Full
	}
	if o := item.Object(); o != nil {
		w.Spend(item.Origin(), seconds(number(o, "refill"), 0))
	}
	w.Remove(item)
	return world.OK
}

func drop(w *world.World, player *world.Entity, v world.Value) world.Refusal {
	pair, ok := v.Pair()
	if !ok {
		return world.Invalid
	}
	if w.GroundItems() >= maxGroundItems {
		return world.Full
	}
	if !pace(w, player, dropPaid, dropBurst, dropEvery) {
		return world.TooFast
	}
	stack, ok := player.Take(pair.X, pair.Y)
	if !ok {
		return world.Invalid
	}
	w.Drop(world.Drop{Stack: stack, Tile: player.Tile()})
	return world.OK
}

func withSlot(act func(player *world.Entity, slot int) world.Refusal) input {
	return func(_ *world.World, player *world.Entity, v world.Value) world.Refusal {
		slot, ok := v.Int()
		if !ok {
			return world.Invalid
		}
		return act(player, slot)
	}
}

func useItem(w *world.World, player *world.Entity, v world.Value) world.Refusal {
	slot, ok := v.Int()
	item := player.Inventory(slot).Item
	amount := w.Resources().Items[item].Fields.Heal
	if !ok || amount <= 0 {
		return world.Invalid
	}
	player.Take(slot, 1)
	heal(w, player, player, amount, item)
	return world.OK
}

// stocked reports whether an object has its items now. Only a map's first
// instance has any, so that opening another is no way to get more.
func stocked(w *world.World, o *world.Object) bool {
	return w.Instance() == 1 && len(o.Stacks) > 0 && !w.Spent(world.Origin{Object: o.ID})
}

func stockItem(w *world.World, o *world.Object) {
	if origin := (world.Origin{Object: o.ID}); w.Placed(origin) == nil && stocked(w, o) {
		w.Drop(world.Drop{Stack: o.Stacks[0], Tile: o.Area.Min, Origin: origin})
	}
}
