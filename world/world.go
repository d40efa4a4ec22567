// Package world is the simulation of one map instance: a [Turn] goes in, and
// [Changes] and a [Save] come out. It has no I/O, clock or goroutine, and the
// same state and turns always give the same result.
//
// A game writes [Rules] against it. Rules must keep that promise too: take time
// from [World.Now] and chance from [World.Random], never depend on the order of
// a Go map, and keep all state in entities and in a [Var]. Then a room can be
// saved, moved to another node and replayed.
//
// What lies outside the room, rules reach with a [Message], a [Command] or a [Call].
//
// [New], [World.Step], [World.FollowClock] and the methods that take changes, saves and
// snapshots are for whatever runs a world: a room, a replay, or a game's test. Rules leave them alone.
package world

import (
	"encoding/json"
	"fmt"
	"image"
	"iter"
	"slices"
	"time"
)

const tendEvery = time.Second

// Config is what a World is made of. The World changes none of it.
type Config struct {
	Map       *Map
	Instance  int // which instance of the map this is, from 1
	Resources *Resources
	Rules     *Rules
	Seed      uint64 // used only by a world that has no state yet
	// Unwatched switches off the noting of changes and of things to save, for a
	// world whose caller takes neither.
	Unwatched bool
}

// World is one instance of a map. It is not safe for concurrent use.
type World struct {
	config     Config
	core       core
	cannotSave bool
	nextTend   moment

	byID        map[int]*Entity
	byType      [typeCount][]*Entity // in order of id; removed entities stay until the step ends
	byOrigin    map[Origin]*Entity
	byCharacter map[int64]*Entity
	crowds      map[image.Point][]*Entity // players, by square of crowdSide tiles
	someGone    bool
	nextItemDue moment
	marks       map[Origin]moment
	dropped     map[int64]int // how many ground items each character has dropped

	paths   pathfinder
	input   *Input // the input that a rule is handling now, or nil
	depth   int    // how many rules are running, one inside another
	runaway bool   // rules have passed maxDepth, and none may start until all have returned
	tally   tally
	told    []told // messages of this tick
	changes Changes
	tracker *digestTracker // nil unless the world is recorded

	unsaved     unsaved
	saving      *Save // the one that is being stored, or nil
	varsUnsaved bool  // the world's or a usable's Vars have changed since the last checkpoint
}

// core is the part of a checkpoint that is not an entity.
type core struct {
	TickCount int    `json:"tick"`
	Time      moment `json:"time"`
	LastID    int    `json:"lastId"`
	Chance    uint64 `json:"chance"`
	Vars      Vars   `json:"vars,omitempty"`

	// Of a private instance.
	Absent   []int64 `json:"absent,omitempty"` // the members that are offline
	Finished bool    `json:"finished,omitempty"`
}

// moment is a time in microseconds since 1970. Deadlines are moments and not
// ticks, so they hold across rooms, restarts and changes of the tick rate.
type moment int64

func (m moment) add(d time.Duration) moment { return m + moment(d.Microseconds()) }

// Turn is all that reaches a world from outside in one tick. A character that
// has left must not join again until the Save that lists it in Left is stored.
type Turn struct {
	Now        time.Time   `json:"now"`
	CannotSave bool        `json:"cannotSave,omitempty"`
	Joins      []Character `json:"joins,omitempty"`
	Letters    []Letter    `json:"letters,omitempty"` // each stored one only once, unless it was postponed
	Inputs     []Input     `json:"inputs,omitempty"`
	Leaves     []int64     `json:"leaves,omitempty"`
}

// Input is one thing that a player asks for.
type Input struct {
	Character int64           `json:"character"`
	Sequence  int             `json:"sequence,omitempty"`
	Action    string          `json:"action"`
	Value     json.RawMessage `json:"value,omitempty"`
}

// Changes is what happened since they were last taken.
type Changes struct {
	Entities []*Entity // each that appeared, changed or went, once
	Events   []Event
	Refused  []Refused
	Panics   []error // the panics of rules, with their stacks
	Faults   []error // what could not be done as it was asked, such as a message, a letter or an arrival

	Told      []Notice // for players of this room
	Published []Notice // for players of all rooms, this one among them
	Asked     []Letter // calls to perform now
	Postponed []Letter // to be put in a later Turn again
}

// Event is a one-off happening, for the players who see its tile.
type Event struct {
	Kind                             string // a name in the dictionary's eventKind
	Tile                             image.Point
	Source, Target, Damage, Resource int
	Critical                         bool
	Text                             string
}

// Refused is an input that failed.
type Refused struct {
	Character int64
	Sequence  int
	Reason    Refusal
}

// Step runs one tick. A rule that panics is cut short and reported in Changes, and the tick goes on.
func (w *World) Step(turn Turn) {
	w.mustBeOutsideRules("Step")
	previous := w.core.Time
	w.core.TickCount++
	w.core.Time = max(w.core.Time, moment(turn.Now.UnixMicro()))
	w.cannotSave, w.tally = turn.CannotSave, tally{}

	w.ageItems()
	if w.core.Time >= w.nextTend {
		w.nextTend = w.core.Time.add(tendEvery)
		w.tend()
	}
	for i := range turn.Joins {
		w.join(&turn.Joins[i])
	}
	for i := range turn.Letters {
		w.read(&turn.Letters[i])
	}
	for i := range turn.Inputs {
		w.handle(&turn.Inputs[i])
	}
	for _, character := range turn.Leaves {
		if player := w.byCharacter[character]; player != nil {
			w.Remove(player)
		}
	}
	for monster := range w.Entities(TypeMonster) {
		if behave := w.config.Rules.Behaviours[w.config.Resources.Monsters[monster.Resource()].Fields.Behaviour]; behave != nil {
			w.guard(func() { behave(w, monster) })
		}
	}
	for _, walkers := range [...]Type{TypePlayer, TypeMonster} {
		for _, e := range w.byType[walkers] {
			if len(e.body.Traits.Effects) > 0 {
				e.runEffects()
			}
		}
	}
	for hook := range w.config.Rules.onTick.all {
		w.guard(func() { hook(w) })
	}
	w.route()
	for _, walkers := range [...]Type{TypePlayer, TypeMonster} {
		for e := range w.Entities(walkers) {
			e.advance(previous)
		}
	}
	w.sweep()
}

// TakeChanges returns the changes and forgets them. They are valid until the world is next used.
func (w *World) TakeChanges() Changes {
	w.mustBeOutsideRules("TakeChanges")
	w.sortTold()
	c := w.changes
	for _, e := range c.Entities {
		e.noted = false
	}
	w.changes = Changes{Entities: c.Entities[:0], Events: c.Events[:0], Refused: c.Refused[:0]}
	c.Entities = slices.DeleteFunc(c.Entities, (*Entity).held) // Saved puts the held ones back
	return c
}

// tend places the usables, and lets the rules look after the map's objects.
func (w *World) tend() {
	rules := w.config.Rules
	for i := range w.config.Map.Objects {
		o := &w.config.Map.Objects[i]
		if origin := (Origin{Object: o.ID}); rules.Usables[o.Class] != nil && w.byOrigin[origin] == nil {
			w.add(body{Type: TypeUsable, Tile: o.Area.Min, Resource: int(o.Tile), Origin: origin})
		}
		if hook := rules.Objects[o.Class]; hook != nil {
			w.guard(func() { hook(w, o) })
		}
	}
}

func (w *World) handle(in *Input) {
	player := w.byCharacter[in.Character]
	if player == nil {
		return
	}
	for len(player.body.Waiting) > 0 && changesWalk(in.Action) { // they came first, and this one would leave them stranded
		player.performNext()
	}
	w.refuse(player, in.Sequence, player.perform(in))
}

func (e *Entity) perform(in *Input) (reason Refusal) {
	w := e.world
	switch rule := w.config.Rules.Inputs[in.Action]; {
	case e.gone:
		return Unavailable
	case rule == nil && in.Action == actionSteer: // only the rules that it asks are limited, so a key is always let go
		return e.steer(in)
	case w.tally.byInputsOf[in.Character] >= maxSentEach:
		return TooFast
	case rule != nil:
		w.input, reason = in, Unavailable // the reason if the rule panics
		w.guard(func() { reason = rule(w, e, Value(in.Value)) })
		w.input = nil
		return reason
	case in.Action == actionAtTile:
		return e.anchor(in)
	}
	return Invalid
}

func (w *World) refuse(e *Entity, sequence int, reason Refusal) {
	if reason != OK && e.player != nil && !w.config.Unwatched {
		w.changes.Refused = append(w.changes.Refused, Refused{e.Character(), sequence, reason})
	}
}

// Map returns the ground. Other rooms share it, so the caller must not change it.
func (w *World) Map() *Map { return w.config.Map }

// Instance tells which instance of its map this is, from 1.
func (w *World) Instance() int { return w.config.Instance }

// Resources returns the game's records. The caller must not change them.
func (w *World) Resources() *Resources { return w.config.Resources }

// Tick returns the number of steps so far.
func (w *World) Tick() int { return w.core.TickCount }

// Now returns the time of this tick, in UTC so that every machine reads the same hour from it.
func (w *World) Now() time.Time { return time.UnixMicro(int64(w.core.Time)).UTC() }

// CanSave is false while the database is failing. Inputs that change items should then be refused as Unavailable.
func (w *World) CanSave() bool { return !w.cannotSave }

// Random returns a number from 0 up to, but not including, n. It panics if there is none.
func (w *World) Random(n int) int {
	if n < 1 {
		panic(fmt.Sprintf("world: Random(%d) has nothing to choose from", n))
	}
	// SplitMix64, written out because a recording must replay on every later Go.
	w.core.Chance += 0x9e3779b97f4a7c15
	z := w.core.Chance
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return int((z ^ z>>31) % uint64(n))
}

// Announce sends an event.
func (w *World) Announce(e Event) {
	if !w.config.Unwatched {
		w.changes.Events = append(w.changes.Events, e)
	}
}

// Entity returns the entity with an id, or nil.
func (w *World) Entity(id int) *Entity { return w.byID[id] }

// Player returns a character's entity, or nil if it is not here.
func (w *World) Player(character int64) *Entity { return w.byCharacter[character] }

// Entities yields those of one type, oldest first. The loop may add and remove entities.
func (w *World) Entities(t Type) iter.Seq[*Entity] {
	return func(yield func(*Entity) bool) {
		for _, e := range w.byType[t] {
			if !e.gone && !yield(e) {
				return
			}
		}
	}
}

func (w *World) add(b body) *Entity {
	if b.Origin != (Origin{}) {
		w.mustBeFree(b.Origin, b.Type)
		b.Print = w.config.Map.surveyed().prints[b.Origin.Object]
	}
	w.core.LastID++
	b.ID = w.core.LastID
	return w.insert(&Entity{body: b})
}

func (w *World) insert(e *Entity) *Entity {
	e.world = w
	w.byID[e.ID()] = e
	w.byType[e.Type()] = append(w.byType[e.Type()], e)
	if e.Origin() != (Origin{}) {
		w.byOrigin[e.Origin()] = e
	}
	w.tracker.added(e)
	w.countDrop(e, +1)
	e.occupy()
	e.note()
	return e
}

// Remove takes an entity out of the world. A player is saved, and comes back if it is still connected.
func (w *World) Remove(e *Entity) {
	w.mustOwn(e)
	if e.gone || e.player != nil && e.player.leaving {
		return
	}
	if e.player != nil {
		e.player.leaving = true
		for hook := range w.config.Rules.onLeave.all {
			w.guard(func() { hook(w, e) })
		}
		delete(w.byCharacter, e.Character())
		w.setAbsent(e.Character(), e.player.bound == nil || w.mayBeAt(*e.player.bound))
	}
	w.countDrop(e, -1)
	e.vacate()
	e.gone, w.someGone = true, true
	delete(w.byID, e.ID())
	delete(w.byOrigin, e.Origin())
	e.saveRemoval()
	e.note()
}

func (w *World) sweep() {
	if w.someGone {
		w.someGone = false
		for t := range w.byType {
			w.byType[t] = slices.DeleteFunc(w.byType[t], (*Entity).Gone)
		}
	}
}
