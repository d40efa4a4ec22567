package world

import "image"

// Blow is damage that is about to be done.
type Blow struct {
	Victim, Attacker *Entity // Attacker may be nil
	Damage           int
	Critical         bool
	Cancelled        bool // nothing is done or announced, and no later hook runs
}

// Spoils is what a kill is about to yield.
type Spoils struct {
	Victim, Killer *Entity // Killer may be nil
	Drops          []Drop
	Money          Money // for the killer, if that is a player
}

// Hurt takes health from a living entity, announces it and runs the hooks. attacker may be nil.
// A player's kill goes into the next Save, with that player's Vars.
func (w *World) Hurt(victim, attacker *Entity, damage int, critical bool) {
	w.mustOwn(victim)
	if len(w.config.Rules.onBlow) > 0 {
		blow := w.alter(Blow{Victim: victim, Attacker: attacker, Damage: damage, Critical: critical})
		if damage, critical = blow.Damage, blow.Critical; blow.Cancelled {
			return
		}
	}
	if !victim.alive() {
		return
	}
	event := Event{Kind: "damage", Tile: victim.Tile(), Target: victim.ID(), Damage: max(0, damage), Critical: critical}
	if attacker != nil {
		event.Source = attacker.ID()
	}
	victim.SetHealth(victim.Health() - event.Damage)
	w.Announce(event)
	hooks, killed := w.config.Rules.onHurt, victim.Health() == 0
	if killed {
		hooks = w.config.Rules.onDeath
		victim.body.Walk.halt()
		victim.body.Key = heldKey{}
		w.Announce(Event{Kind: "death", Tile: event.Tile, Source: event.Source, Target: event.Target})
	}
	for hook := range hooks.all {
		w.guard(func() { hook(w, victim, attacker) })
	}
	if killed && attacker != nil && attacker.player != nil && attacker != victim {
		w.saveKill(victim, attacker)
	}
}

func (e *Entity) alive() bool { return !e.gone && e.Health() > 0 }

func (w *World) alter(blow Blow) Blow {
	victim := blow.Victim
	for hook := range w.config.Rules.onBlow.all {
		if !blow.Cancelled && victim.alive() {
			w.guard(func() { hook(w, &blow) })
		}
	}
	return blow
}

// Yield runs the OnLoot hooks, and then drops the items and pays the money. A hidden victim's items are hidden as it was.
func (w *World) Yield(spoils Spoils) {
	for hook := range w.config.Rules.onLoot.all {
		w.guard(func() { hook(w, &spoils) })
	}
	for _, drop := range spoils.Drops {
		if item, victim := w.Drop(drop), spoils.Victim; victim != nil && victim.body.Hidden {
			item.ShowOnlyTo(victim.body.Viewers...)
		}
	}
	if killer := spoils.Killer; len(spoils.Money) > 0 && killer != nil && killer.player != nil && !killer.gone {
		if reason := killer.Exchange(Bundle{}, Bundle{Money: spoils.Money}); reason != OK {
			w.fault("character %d cannot be paid %v for a kill: %s", killer.Character(), spoils.Money, reason)
		}
	}
}

// Stat names a number of an entity that [Rules.Stats] and effects can change. A game may have its own.
type Stat string

// The stats that the built-in rules fight by.
const (
	StatDamage   Stat = "damage"   // of a blow, before it is doubled as critical
	StatArmor    Stat = "armor"    // taken off each blow
	StatCritical Stat = "critical" // the chance of a critical blow, from 0 to 1
	StatCooldown Stat = "cooldown" // the seconds until the next attack or ability
)

// Stat returns a base value as the game's rule for that stat changes it, and then each of the entity's effects.
func (e *Entity) Stat(stat Stat, base float64) float64 {
	w := e.world
	if rule := w.config.Rules.Stats[stat]; rule != nil {
		w.guard(func() { base = rule(w, e, base) })
	}
	for _, active := range e.body.Traits.Effects {
		if factor, scales := w.config.Rules.Effects[active.Name].Scale[stat]; scales {
			base *= factor
		}
	}
	return base
}

// InSight reports whether no wall or shut door lies on the straight line between two tiles of the map.
// The two tiles themselves do not count, the answer is the same both ways, and a line passes a corner unless both sides are blocked.
func (w *World) InSight(from, to image.Point) bool {
	if bounds := w.config.Map.Bounds(); !from.In(bounds) || !to.In(bounds) {
		return false
	}
	span := to.Sub(from)
	stepX, stepY := image.Pt(sign(span.X), 0), image.Pt(0, sign(span.Y))
	width, height := span.X*stepX.X, span.Y*stepY.Y
	for x, y, tile := 0, 0, from; tile != to; {
		// The line next crosses whichever border is nearer: (x+½)/width against (y+½)/height.
		switch nearer := (2*x+1)*height - (2*y+1)*width; {
		case nearer < 0:
			x, tile = x+1, tile.Add(stepX)
		case nearer > 0:
			y, tile = y+1, tile.Add(stepY)
		case !w.Open(tile.Add(stepX)) && !w.Open(tile.Add(stepY)):
			return false
		default:
			x, y, tile = x+1, y+1, tile.Add(stepX).Add(stepY)
		}
		if tile != to && !w.Open(tile) {
			return false
		}
	}
	return true
}

func sign(n int) int { return max(-1, min(n, 1)) }
