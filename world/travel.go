package world

import (
	"image"
	"slices"
)

// firstPrivate is the lowest number of a private instance. The database gives each a number that none has had.
const firstPrivate = 1_000_000_000

// Place is where a character is, or is going. Its tile is as Tiled numbers it,
// which on an infinite map is an entity's tile plus [Map.Origin].
type Place struct {
	Map      string       `json:"map"`
	Instance int          `json:"instance,omitempty"` // the one to prefer, if it has space; 0 for any
	Tile     *image.Point `json:"tile,omitempty"`     // where to arrive; if it is nil or blocked, Object decides
	Object   string       `json:"object,omitempty"`   // the name of an object to arrive in; with none, a spawn is used

	// Overfill enters Instance even if it is full, up to twice the size of a room, as to join a friend.
	Overfill bool `json:"overfill,omitempty"`
	// Private is the key of a private instance of the map, such as a party's name, of up to 128 bytes.
	// All who travel with one key share an instance, which the first of them opens.
	Private string `json:"private,omitempty"`
	// Exit is where the character goes when that private instance has ended. Without it, that is where it came from.
	Exit *Place `json:"exit,omitempty"`
}

// clone is for a Save, which is read on another goroutine.
func (p Place) clone() *Place {
	if p.Tile != nil {
		p.Tile = new(*p.Tile)
	}
	if p.Exit != nil {
		p.Exit = p.Exit.clone()
	}
	return &p
}

// IsPrivate reports whether the place is in a private instance, by its key or its number.
func (p Place) IsPrivate() bool { return p.Private != "" || p.Instance >= firstPrivate }

// Travel takes a player out of this world now, and into another once that is saved.
// If there is no such map, it arrives at the game's start, and that is logged.
func (w *World) Travel(e *Entity, to Place) {
	w.mustOwn(e)
	if to.Private != "" {
		mustBeLabel("private instance", to.Private)
	}
	if to.Exit != nil && (to.Exit.IsPrivate() || to.Exit.Exit != nil) {
		panic("world: an Exit cannot be private")
	}
	if e.player == nil || e.gone {
		return
	}
	switch {
	case !to.IsPrivate():
		to.Exit = nil
	case to.Exit != nil:
	case w.Private():
		to.Exit = e.player.exit
	default:
		to.Exit = new(e.place())
		to.Exit.Instance = w.Instance()
	}
	e.player.bound = to.clone()
	w.Remove(e)
}

// Travelling tells an OnLeave hook where a player is bound for. One that only logs out is not travelling.
func (e *Entity) Travelling() (to Place, ok bool) {
	if e.player == nil || e.player.bound == nil {
		return to, false
	}
	return *e.player.bound.clone(), true
}

// place is where the player would come back to.
func (e *Entity) place() Place {
	w := e.world
	here := Place{Map: w.config.Map.Name, Tile: new(e.Tile().Add(w.config.Map.Origin))}
	if w.Private() {
		here.Instance, here.Exit = w.Instance(), e.player.exit
	}
	return here
}

// arrivalTile is where a character joins.
func (w *World) arrivalTile(p Place) image.Point {
	if p.Map != "" && p.Map != w.config.Map.Name && p.Instance < firstPrivate {
		w.fault("a character arrives here, since the game has no map %.80q", p.Map)
	}
	if p.Exit != nil && !w.Private() { // its private instance is gone
		p = *p.Exit
	}
	if m := w.config.Map; p.Tile != nil && p.Map == m.Name && w.Open(p.Tile.Sub(m.Origin)) {
		return p.Tile.Sub(m.Origin)
	}
	if m := w.config.Map; p.Object != "" && p.Map == m.Name && !slices.ContainsFunc(m.Objects, func(o Object) bool { return o.Name == p.Object }) {
		w.fault("a character arrives at a spawn, since the map has no object %.80q", p.Object)
	}
	return w.SpawnTile(p.Object)
}

// Private reports whether this is a private instance. It is deleted, with all that lies in it, once everyone has
// travelled out. While a member is only offline, it is kept for at least an hour, from when a running node finds it closed.
func (w *World) Private() bool { return w.Instance() >= firstPrivate }

// Finish ends a private instance: its players go to their exits, as do those who come back later.
func (w *World) Finish() {
	if !w.Private() {
		panic("world: only a private instance can be finished")
	}
	w.core.Finished, w.unsaved.needsCheckpoint = true, true
	for e := range w.Entities(TypePlayer) {
		w.SendOut(e)
	}
}

// SendOut has one player of a private instance travel to its exit. Anywhere else it does nothing.
func (w *World) SendOut(e *Entity) {
	if e.player == nil || !w.Private() {
		return
	}
	var exit Place // with no map, the game's start
	if e.player.exit != nil {
		exit = *e.player.exit
	}
	w.Travel(e, exit)
}

// Done reports whether this is a private instance that nobody will come back to.
func (w *World) Done() bool {
	return w.Private() && len(w.byCharacter) == 0 && (w.core.Finished || len(w.core.Absent) == 0)
}

// mayBeAt reports whether a place can be in this private instance, which does not know its own key.
func (w *World) mayBeAt(p Place) bool {
	return p.Map == w.config.Map.Name && (p.Instance == w.Instance() || p.Private != "")
}

// setAbsent keeps the list of a private instance's members that are offline, or on their way from one part of it to another.
func (w *World) setAbsent(character int64, absent bool) {
	if !w.Private() || slices.Contains(w.core.Absent, character) == absent {
		return
	}
	if absent {
		w.core.Absent = append(w.core.Absent, character)
	} else {
		w.core.Absent = slices.DeleteFunc(w.core.Absent, func(other int64) bool { return other == character })
	}
	w.unsaved.needsCheckpoint = true
}
