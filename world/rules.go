package world

import (
	"bytes"
	"encoding/json"
	"image"
	"strconv"
)

// Rules are a game's logic. One Rules serves every room, each on its own
// goroutine, so it must not change once the game runs.
//
// A game is handed the built-in rules, and may add to the maps, or replace or wrap what is in them.
type Rules struct {
	// Inputs handle what players ask for, by the name in the dictionary's input group.
	Inputs map[string]func(w *World, player *Entity, value Value) Refusal
	// Usables are doors, chests and the like, by class. Every map object of such a class gets an entity.
	Usables map[string]Usable
	// Objects look after map objects, by class. Each is called for each of its
	// objects when a room opens and then once a second.
	Objects map[string]func(w *World, o *Object)
	// Behaviours run every tick for each monster, by Monster.Behaviour.
	Behaviours map[string]func(w *World, monster *Entity)
	// EventKinds are the kinds of a game's own events.
	EventKinds []string
	// Exports are the Vars that clients get as fields of an entity, unless the
	// game's dictionary has its own entity.exports.
	Exports []string

	onJoin, onLeave, onArrive []func(*World, *Entity)
	onTick                    []func(*World)
	onHurt, onDeath           []func(w *World, victim, attacker *Entity)
}

// OnJoin adds a hook for a player that has entered a room, also by a portal.
// Resuming after a dropped connection is no join.
func (r *Rules) OnJoin(hook func(w *World, player *Entity)) { r.onJoin = append(r.onJoin, hook) }

// OnLeave adds a hook for a player that is about to leave a room. What it changes is saved.
func (r *Rules) OnLeave(hook func(w *World, player *Entity)) { r.onLeave = append(r.onLeave, hook) }

// OnArrive adds a hook for an entity that has walked onto a tile.
func (r *Rules) OnArrive(hook func(w *World, walker *Entity)) { r.onArrive = append(r.onArrive, hook) }

// OnTick adds a hook for every tick, after inputs and before walking.
func (r *Rules) OnTick(hook func(w *World)) { r.onTick = append(r.onTick, hook) }

// OnHurt adds a hook for damage that the victim survives. attacker may be nil.
func (r *Rules) OnHurt(hook func(w *World, victim, attacker *Entity)) {
	r.onHurt = append(r.onHurt, hook)
}

// OnDeath adds a hook for damage that the victim does not survive. killer may be nil.
// The built-in hooks run first, so a monster has dropped its loot and is Gone.
func (r *Rules) OnDeath(hook func(w *World, victim, killer *Entity)) {
	r.onDeath = append(r.onDeath, hook)
}

// Usable is a kind of thing that a player can use when on or next to it.
type Usable interface {
	Use(w *World, usable, player *Entity) Refusal
}

// UsableFunc makes a function a Usable.
type UsableFunc func(w *World, usable, player *Entity) Refusal

// Use calls f.
func (f UsableFunc) Use(w *World, usable, player *Entity) Refusal { return f(w, usable, player) }

// Refusal is the word that tells a client why its input failed.
type Refusal string

// The protocol's reasons.
const (
	OK          Refusal = ""
	Invalid     Refusal = "invalid"
	Blocked     Refusal = "blocked"
	Unreachable Refusal = "unreachable"
	OutOfRange  Refusal = "out-of-range"
	Cooldown    Refusal = "cooldown"
	NotYours    Refusal = "not-yours"
	Full        Refusal = "full"
	TooFast     Refusal = "too-fast"
	Unavailable Refusal = "unavailable"
)

// Value is the JSON of an input's value, as the client sent it. It is valid
// only during the call; json.Unmarshal reads the shapes that have no method here.
type Value []byte

// Int reads a whole number that fits 32 bits.
func (v Value) Int() (n int, ok bool) {
	wide, err := strconv.ParseInt(string(bytes.TrimSpace(v)), 10, 32)
	return int(wide), err == nil
}

// Pair reads a list of two such numbers.
func (v Value) Pair() (pair image.Point, ok bool) {
	inside, opens := bytes.CutPrefix(v, []byte("["))
	inside, closes := bytes.CutSuffix(inside, []byte("]"))
	first, second, _ := bytes.Cut(inside, []byte(","))
	x, xOK := Value(first).Int()
	y, yOK := Value(second).Int()
	return image.Pt(x, y), opens && closes && xOK && yOK
}

// Text reads a string.
func (v Value) Text() (text string, ok bool) {
	ok = len(v) > 0 && v[0] == '"' && json.Unmarshal(v, &text) == nil
	return text, ok
}
