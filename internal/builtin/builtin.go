// Package builtin holds the rules that every game starts with. It has only
// what a game's own rules have, the exported names of world and world/rpg, which
// proves that those are enough.
package builtin

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/tilewire/tilewire/internal/builtin/content"
	"github.com/tilewire/tilewire/world"
)

const (
	// reach is how many steps away a player can use, take or hit something.
	reach = 1
	// certain is the roll that a chance of 1 stands for.
	certain = 1_000_000
)

type input = func(*world.World, *world.Entity, world.Value) world.Refusal

// Edition counts the changes to how the built-in rules treat a game that has not changed.
// A recording stores it, so that it replays by the rules that it was made with.
//
//	2: chat is cleaned, and the lasting drops of each player and room are limited
//	3: the world handles the inputs steer and atTile
//	4: an item that heals is not used up at full health
const Edition = 4

// game is what the rules know of one. Rooms share it, so nothing changes it once they run.
type game struct {
	content.Game
	rules     content.Rules    // zero if the game has none
	groups    []string         // the channels that have a size, in order
	goalVars  []world.Var[int] // those that goals name, in order
	resources *world.Resources
	edition   int
}

// Rules returns a new set of the built-in rules, with the features that the resources switch on. They may be nil.
func Rules(resources *world.Resources, edition int) *world.Rules {
	resources = cmp.Or(resources, new(world.Resources))
	g := &game{Game: content.Read(resources.Sections), resources: resources, edition: edition}
	g.rules = *cmp.Or(g.Rules, new(content.Rules))
	for _, name := range sortedKeys(g.rules.Channels) {
		if g.rules.Channels[name].Size > 0 {
			g.groups = append(g.groups, name)
		}
	}
	r := &world.Rules{
		Usables:    map[string]world.Usable{"door": world.UsableFunc(useDoor), "chest": world.UsableFunc(openChest)},
		Objects:    map[string]func(*world.World, *world.Object){"door": hangDoor, "chest": stockChest, "item": stockItem, "monster": stockMonsters},
		Behaviours: map[string]func(*world.World, *world.Entity){"": g.hunt},
		Stats:      map[world.Stat]func(*world.World, *world.Entity, float64) float64{},
		Effects:    map[string]world.Effect{},
		Private:    slices.Clone(g.rules.Private),
		MayFight:   func(w *world.World, _, _ *world.Entity) bool { return slices.Contains(g.rules.PvP, w.Map().Name) },
	}
	if g.Rules != nil {
		r.Exports = []string{"character", "class", "itemData", "effects"}
	}
	r.Inputs = map[string]input{
		"moveTo":  alive(moveTo),
		"stop":    stop,
		"use":     alive(use(r)),
		"attack":  alive(attack(r)),
		"ability": alive(g.useAbility(r)),
		"pickUp":  alive(saved(pickUp)),
		"drop":    alive(saved(g.drop)),
		"equip":   alive(saved(withSlot((*world.Entity).Equip))),
		"unequip": alive(saved(withSlot((*world.Entity).Unequip))),
		"useItem": alive(saved(g.useItem)),
	}
	if edition < 3 {
		unknown := func(*world.World, *world.Entity, world.Value) world.Refusal { return world.Invalid }
		r.Inputs["steer"], r.Inputs["atTile"] = unknown, unknown
	}
	r.Named("welcome", func() { r.OnJoin(welcome) })
	r.Named("portal", func() { r.OnArrive(g.enterPortal) })
	r.Named("respawn", func() { r.OnTick(respawnPlayers) })
	r.Named("provoke", func() { r.OnHurt(provoke) })
	r.Named("playerDeath", func() { r.OnDeath(fellPlayer) })
	r.Named("loot", func() { r.OnDeath(g.yieldLoot) })
	r.Named("monsterDeath", func() { r.OnDeath(fellMonster) })
	r.Named("kills", func() { r.OnDeath(countKill) })
	for _, add := range []func(*world.Rules){
		g.addChat, g.addCommands, g.addMail, g.addCurrencies, g.addNPCs, g.addShops, g.addQuests,
		g.addTrade, g.addGroups, g.addPresence, g.addLeaderboards,
	} {
		add(r)
	}
	return r
}

// eachPlayer is a hook for one player, whose method tick runs it for all.
type eachPlayer func(*world.World, *world.Entity)

func (hook eachPlayer) tick(w *world.World) {
	for player := range w.Entities(world.TypePlayer) {
		hook(w, player)
	}
}

// isYes reads the value of an input that needs none.
func isYes(v world.Value) bool { return string(v) == "1" || string(v) == "true" }

// alive refuses an input from the dead.
func alive(next input) input {
	return func(w *world.World, player *world.Entity, v world.Value) world.Refusal {
		if player.Health() == 0 {
			return world.Invalid
		}
		return next(w, player, v)
	}
}

// saved refuses an input whose result could not be stored.
func saved(next input) input {
	return func(w *world.World, player *world.Entity, v world.Value) world.Refusal {
		if !w.CanSave() {
			return world.Unavailable
		}
		return next(w, player, v)
	}
}

// target finds the entity that an input names, if it is of the right sort and within reach.
// One that is kept from the player is refused as one that does not exist, or trying ids would find it.
func target(w *world.World, player *world.Entity, v world.Value, fits func(*world.Entity) bool) (*world.Entity, world.Refusal) {
	id, ok := v.Int()
	switch e := w.Entity(id); {
	case !ok || e == nil || !e.VisibleTo(player.Character()) || !fits(e):
		return nil, world.Invalid
	case e.Distance(player.Tile()) > reach:
		return nil, world.OutOfRange
	default:
		return e, world.OK
	}
}

// begin starts a cooldown, unless it is still running.
func begin(w *world.World, e *world.Entity, readyAt world.Var[time.Time], cooldown time.Duration) bool {
	if w.Now().Before(readyAt.Get(e)) {
		return false
	}
	readyAt.Set(e, w.Now().Add(cooldown))
	return true
}

// pace allows something a burst of times at once, and then once in each interval.
func pace(w *world.World, e *world.Entity, paidUntil world.Var[time.Time], burst int, interval time.Duration) bool {
	return paceBy(w, e, paidUntil, time.Duration(burst)*interval, interval)
}

// paceBy is pace for things that cost different lengths of time.
func paceBy(w *world.World, e *world.Entity, paidUntil world.Var[time.Time], credit, cost time.Duration) bool {
	owed := max(0, paidUntil.Get(e).Sub(w.Now())) + cost
	if owed > credit {
		return false
	}
	paidUntil.Set(e, w.Now().Add(owed))
	return true
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

func seconds(n, ifZero float64) time.Duration {
	return time.Duration(cmp.Or(n, ifZero) * float64(time.Second))
}

// number reads a property that assets has checked. One that is missing is 0.
func number(o *world.Object, property string) float64 {
	text, given := o.Properties[property]
	if !given {
		return 0
	}
	n, _ := strconv.ParseFloat(text, 64)
	return n
}
