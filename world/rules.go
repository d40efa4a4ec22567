package world

// Rules are a game's logic. One Rules serves every room, each on its own
// goroutine, so it must not change once the game runs.
//
// A game is handed the built-in rules, and may add to the maps, or replace or wrap what is in them.
type Rules struct {
	// Inputs handle what players ask for, by the name in the dictionary's input group.
	// The world itself handles "steer" and "atTile", by way of these, unless they have those names too.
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
	// Private are the Vars of a player that only that player is sent.
	Private []string
	// Currencies are the only ones that an exchange may give, unless there are none. The built-in rules list those of resources.json.
	Currencies []string

	// Stats change a stat's base value for an entity, as from its Vars.
	Stats map[Stat]func(w *World, e *Entity, base float64) float64
	// Effects are what [Entity.Affect] can put on an entity, by name.
	Effects map[string]Effect
	// MayFight reports whether one player may strike another. The built-in inputs ask it.
	MayFight func(w *World, attacker, victim *Entity) bool

	commands map[string]command
	calls    map[string]call

	naming                    string // what Named calls the hooks that are being added
	onJoin, onLeave, onArrive hooks[func(*World, *Entity)]
	onTick                    hooks[func(*World)]
	onBlow                    hooks[func(*World, *Blow)]
	onHurt, onDeath           hooks[func(w *World, victim, attacker *Entity)]
	onLoot                    hooks[func(*World, *Spoils)]
}

// Usable is a kind of thing that a player can use when on or next to it.
type Usable interface {
	Use(w *World, usable, player *Entity) Refusal
}

// UsableFunc makes a function a Usable.
type UsableFunc func(w *World, usable, player *Entity) Refusal

// Use calls f.
func (f UsableFunc) Use(w *World, usable, player *Entity) Refusal { return f(w, usable, player) }

// Refusal is the word that tells a client why its input failed. A game may have its own: Refusal("level-too-low").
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
	Lacking     Refusal = "lacking"
)
