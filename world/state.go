package world

import (
	"cmp"
	"encoding/json"
	"image"
	"maps"
	"slices"
	"sync"
)

// State is a world as it is stored. The checkpoint may be some seconds older
// than the rest, which is why nothing that a player can own is in it.
type State struct {
	Checkpoint json.RawMessage `json:"checkpoint,omitempty"`
	Characters []Character     `json:"characters,omitempty"`
	Ground     []GroundItem    `json:"ground,omitempty"`
	Marks      []Mark          `json:"marks,omitempty"`
	NextTend   int64           `json:"nextTend,omitempty"` // only in a Snapshot; a stored world is tended at once
}

// GroundItem is a stack that lies in a room.
type GroundItem struct {
	ID     int             `json:"id"`
	Stack  Stack           `json:"stack"`
	Detail json.RawMessage `json:"detail"` // where it lies, and for whom
}

// Mark is an origin that is spent.
type Mark struct {
	Origin Origin `json:"origin"`
	Until  int64  `json:"until"` // microseconds since 1970
}

type checkpoint struct {
	core
	Entities []body `json:"entities"`
}

// shifted moves a body's tiles. What is stored has Tiled's coordinates, since
// the map's own all change when an infinite one grows to the left or the top.
func (b body) shifted(by image.Point) body {
	b.Tile = b.Tile.Add(by)
	if b.Walk.Going {
		b.Walk.Destination = b.Walk.Destination.Add(by)
	}
	if b.Walk.Wish.Made != 0 {
		b.Walk.Wish.Goal = b.Walk.Wish.Goal.Add(by)
	}
	b.Waiting = slices.Clone(b.Waiting)
	for i := range b.Waiting {
		b.Waiting[i].Tile = b.Waiting[i].Tile.Add(by)
	}
	return b
}

// New makes a world from a state, which is zero for a new one. The map may have
// been edited since: what an altered object placed is dropped, and whatever is
// now in a wall is moved.
//
// A character that the checkpoint lacks is not in the world until it joins.
func New(config Config, state State) (*World, error) {
	config.Instance = max(1, config.Instance)
	config.Rules = cmp.Or(config.Rules, new(Rules))
	config.Resources = cmp.Or(config.Resources, new(Resources))
	config.Map.surveyed() // done here, since on a large map it would delay the first tick
	saved, err := readState(state, config.Seed)
	if err != nil {
		return nil, err
	}
	w := &World{
		config: config, core: saved.core, nextTend: moment(state.NextTend), paths: newPathfinder(config.Map),
		byID: map[int]*Entity{}, byOrigin: map[Origin]*Entity{}, byCharacter: map[int64]*Entity{},
		crowds: map[image.Point][]*Entity{}, marks: map[Origin]moment{}, dropped: map[int64]int{},
	}
	for _, mark := range state.Marks {
		w.marks[mark.Origin] = moment(mark.Until)
	}
	characters := map[int64]*Character{}
	for i, c := range state.Characters {
		characters[c.ID] = &state.Characters[i]
	}
	for _, b := range saved.Entities {
		w.restore(b.shifted(config.Map.Origin.Mul(-1)), characters[b.Character])
	}
	return w, nil
}

func (w *World) restore(b body, c *Character) {
	if b.Type == TypePlayer && c == nil || b.Origin != (Origin{}) && !w.stillPlaces(b) {
		return
	}
	m, e := w.config.Map, &Entity{body: b}
	if e.walks() || e.stored() {
		if !m.Open(e.Tile()) || !m.Open(e.NextTile()) {
			e.body.Walk.halt()
		}
		e.body.Tile = m.nearestOpen(e.Tile())
	}
	w.insert(e)
	if b.Type == TypePlayer {
		e.embody(c)
	}
}

// stillPlaces is false if the origin of a checkpoint's entity has since been edited, or spent.
func (w *World) stillPlaces(b body) bool {
	survey := w.config.Map.surveyed()
	o := survey.byID[b.Origin.Object]
	switch {
	case o == nil || survey.prints[o.ID] != b.Print:
		return false
	case b.Type == TypeUsable:
		return w.config.Rules.Usables[o.Class] != nil
	}
	return !w.Spent(b.Origin)
}

// checkpoints are reused, since a list of bodies would be most of the garbage of steady play.
var checkpoints = sync.Pool{New: func() any { return &checkpoint{Entities: []body{}} }}

func (w *World) checkpoint() json.RawMessage {
	c := checkpoints.Get().(*checkpoint)
	defer func() {
		clear(c.Entities)
		*c = checkpoint{Entities: c.Entities[:0]}
		checkpoints.Put(c)
	}()
	c.core = w.core
	for t := range typeCount {
		for e := range w.Entities(t) {
			b := e.body.shifted(w.config.Map.Origin)
			if e.player != nil {
				b.Traits = Traits{} // they are its character's
			}
			if !e.stored() {
				c.Entities = append(c.Entities, b)
			}
		}
	}
	data, _ := json.Marshal(c) // a body holds nothing that can fail
	return data
}

// Snapshot returns the whole state. A world made from it goes on exactly as this one does.
func (w *World) Snapshot() State {
	s := State{Checkpoint: w.checkpoint(), Marks: w.listMarks(slices.Collect(maps.Keys(w.marks))), NextTend: int64(w.nextTend)}
	for e := range w.Entities(TypePlayer) {
		s.Characters = append(s.Characters, e.character())
	}
	for e := range w.Entities(TypeItem) {
		if e.stored() {
			s.Ground = append(s.Ground, e.groundItem())
		}
	}
	return s
}
