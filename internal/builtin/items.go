package builtin

import (
	"time"

	"github.com/tilewire/tilewire/world"
)

const (
	// maxDropsEach is how many of one player's drops may lie in a room.
	maxDropsEach = 100
	// crowdedGround is how many items a room must have for new drops to expire. It refuses none, or some players could block the rest.
	crowdedGround = 5000
	// fullGround is where a room refused all drops in edition 1.
	fullGround = 10_000

	// Each drop is a row to write, and everyone's items wait for the same database.
	dropEvery = 50 * time.Millisecond
	dropBurst = 50

	dropPaid world.Var[time.Time] = "tilewire.dropPaid"

	dropExpires world.Message[expiry] = "dropExpires"

	unhurt world.Refusal = "unhurt"
)

type expiry struct {
	Entity  int     `json:"entity"`
	Seconds float64 `json:"seconds"`
}

func pickUp(w *world.World, player *world.Entity, v world.Value) world.Refusal {
	item, reason := target(w, player, v, func(e *world.Entity) bool { return e.Type() == world.TypeItem })
	if reason != world.OK {
		return reason
	}
	if !give(player, item.Goods()) {
		return world.Full
	}
	if o := item.Object(); o != nil {
		w.Spend(item.Origin(), seconds(number(o, "refill"), 0))
	}
	w.Remove(item)
	return world.OK
}

// give spares plain goods an exchange, whose save may take a checkpoint with it.
func give(player *world.Entity, goods world.Goods) bool {
	if goods.Data == (world.Data{}) {
		return player.Give(world.Stack{Item: goods.Item, Count: goods.Count})
	}
	return player.Exchange(world.Bundle{}, world.Bundle{Goods: []world.Goods{goods}}) == world.OK
}

func (g *game) drop(w *world.World, player *world.Entity, v world.Value) world.Refusal {
	pair, ok := v.Pair()
	switch {
	case !ok:
		return world.Invalid
	case w.DroppedBy(player) >= maxDropsEach, g.edition == 1 && w.GroundItems() >= fullGround:
		return world.Full
	case !pace(w, player, dropPaid, dropBurst, dropEvery):
		return world.TooFast
	}
	d := world.Drop{Tile: player.Tile(), Data: player.Carried(pair.X).Data}
	if d.Stack, ok = player.Take(pair.X, pair.Y); !ok {
		return world.Invalid
	}
	if g.edition >= 2 {
		if d.By = player; w.GroundItems() >= crowdedGround {
			d.Lifetime = lootLifetime
		}
	}
	if item := w.Drop(d); d.Lifetime > 0 {
		dropExpires.Tell(expiry{item.ID(), d.Lifetime.Seconds()}, player)
	}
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

func (g *game) useItem(w *world.World, player *world.Entity, v world.Value) world.Refusal {
	slot, ok := v.Int()
	item := player.Inventory(slot).Item
	amount := w.Resources().Items[item].Fields.Heal
	if !ok || amount <= 0 {
		return world.Invalid
	}
	if g.edition >= 4 && player.Health() >= player.MaxHealth() {
		return unhurt
	}
	player.Take(slot, 1)
	heal(w, player, player, amount, item)
	return world.OK
}

// stocked reports whether an object has its items now. Of a map's public instances
// only the first has any, so that opening another is no way to get more.
func stocked(w *world.World, o *world.Object) bool {
	return (w.Instance() == 1 || w.Private()) && len(o.Stacks) > 0 && !w.Spent(world.Origin{Object: o.ID})
}

func stockItem(w *world.World, o *world.Object) {
	if origin := (world.Origin{Object: o.ID}); w.Placed(origin) == nil && stocked(w, o) {
		w.Drop(world.Drop{Stack: o.Stacks[0], Tile: o.Area.Min, Origin: origin})
	}
}
