// Command custom-rules is a game with rules of its own: catch hares, blink after them, and draw pearls from a well.
//
//	go run ./examples/custom-rules serve
package main

import (
	"embed"
	"io/fs"
	"time"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/world"
)

//go:embed game
var files embed.FS

func main() {
	game, _ := fs.Sub(files, "game") // only an invalid name fails
	tilewire.Main(tilewire.Game{Files: game, Rules: addRules})
}

// A player's Vars are saved with its character.
const (
	mana    = world.Var[int]("mana")
	catches = world.Var[int]("catches")
	manaAt  = world.Var[time.Time]("manaAt")
)

const (
	fullMana   = 10
	blinkCost  = 6
	blinkRange = 5
	pearl      = 1 // in resources.json
)

func addRules(r *world.Rules) {
	r.Exports = append(r.Exports, string(mana), string(catches))
	r.EventKinds = append(r.EventKinds, "farewell")
	r.Inputs["blink"] = blink
	r.Usables["well"] = world.UsableFunc(drawPearl)
	r.Behaviours["shy"] = flee

	r.OnJoin(func(_ *world.World, player *world.Entity) {
		if manaAt.Get(player).IsZero() { // a new character
			mana.Set(player, fullMana)
		}
	})
	r.OnLeave(func(w *world.World, player *world.Entity) {
		w.Announce(world.Event{Kind: "farewell", Tile: player.Tile(), Text: player.Name()})
	})
	r.OnTick(regainMana)
	r.OnDeath(func(_ *world.World, victim, killer *world.Entity) {
		if victim.Type() == world.TypeMonster && killer != nil {
			catches.Set(killer, catches.Get(killer)+1)
		}
	})
}

func regainMana(w *world.World) {
	for player := range w.Entities(world.TypePlayer) {
		// A much longer wait than was ever set means that the clock has been corrected.
		if wait := manaAt.Get(player).Sub(w.Now()); wait <= 0 || wait > time.Minute {
			mana.Set(player, min(fullMana, mana.Get(player)+1))
			manaAt.Set(player, w.Now().Add(time.Second))
		}
	}
}

// blink takes a player to a tile nearby, even through a wall.
func blink(w *world.World, player *world.Entity, value world.Value) world.Refusal {
	tile, ok := value.Pair()
	switch {
	case !ok || player.Health() == 0:
		return world.Invalid
	case player.Distance(tile) > blinkRange:
		return world.OutOfRange
	case !w.Open(tile):
		return world.Blocked
	case mana.Get(player) < blinkCost:
		return world.Cooldown
	}
	mana.Set(player, mana.Get(player)-blinkCost)
	player.Teleport(tile)
	return world.OK
}

// drawPearl gives one pearl an hour, and none in a map's other instances.
func drawPearl(w *world.World, well, player *world.Entity) world.Refusal {
	switch {
	case w.Spent(well.Origin()) || w.Instance() > 1:
		return world.Cooldown
	case !w.CanSave():
		return world.Unavailable
	case !player.Give(world.Stack{Item: pearl, Count: 1}):
		return world.Full
	}
	w.Spend(well.Origin(), time.Hour)
	return world.OK
}

// flee steps straight away from a player who comes near, until a wall stops it.
func flee(w *world.World, hare *world.Entity) {
	_, running := hare.Destination()
	if player := w.NearestPlayer(hare.Tile(), 1); player != nil && !running {
		hare.WalkTo(hare.Tile().Mul(2).Sub(player.Tile()))
	}
}
