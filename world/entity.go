package world

import (
	"image"
	"slices"
	"strings"
)

// Type is the sort of an entity.
type Type uint8

// The sorts. Their numbers are stored.
const (
	TypePlayer Type = iota
	TypeMonster
	TypeItem
	TypeUsable
	typeCount
)

// String returns the protocol's word.
func (t Type) String() string { return [...]string{"player", "monster", "item", "usable"}[t] }

// Entity is a player, a monster, an item on the ground or a usable. Its setters
// note the change for clients and for the database.
type Entity struct {
	body   body
	world  *World
	player *player

	gone    bool
	noted   bool // it is in the world's Changes
	waiting bool // it will go into the next Save
	saving  bool // it is in a Save that is not yet stored
}

// body is what a checkpoint holds of an entity.
type body struct {
	ID        int         `json:"id"`
	Type      Type        `json:"type,omitempty"`
	Character int64       `json:"character,omitempty"`
	Tile      image.Point `json:"tile"`
	Direction int         `json:"direction,omitempty"`
	Walk      walk        `json:"walk,omitzero"`
	Key       heldKey     `json:"key,omitzero"`
	Waiting   []anchored  `json:"waiting,omitempty"`
	Resource  int         `json:"resource,omitempty"`
	Solid     bool        `json:"solid,omitempty"`
	Origin    Origin      `json:"origin,omitzero"`
	Print     uint32      `json:"print,omitempty"` // a hash of the origin's object, to notice that it was edited
	Lying     lying       `json:"lying,omitzero"`
	Traits    Traits      `json:"traits,omitzero"`
	Hidden    bool        `json:"hidden,omitempty"`
	Viewers   []int64     `json:"viewers,omitempty"` // who sees it all the same; replaced and never changed
}

// Traits are the parts of an entity that a character takes from room to room.
type Traits struct {
	Name      string  `json:"name,omitempty"`
	Health    int     `json:"health,omitempty"`
	MaxHealth int     `json:"maxHealth,omitempty"`
	State     int     `json:"state,omitempty"`
	Speed     float64 `json:"speed,omitempty"`
	Vars      Vars    `json:"vars,omitempty"`

	Effects []ActiveEffect `json:"effects,omitempty"`
}

// ID is unique in its room, and above 0.
func (e *Entity) ID() int { return e.body.ID }

// Type returns the entity's sort.
func (e *Entity) Type() Type { return e.body.Type }

// Character returns a player's lasting id, or 0 for any other entity.
func (e *Entity) Character() int64 { return e.body.Character }

// Gone reports whether the entity was removed.
func (e *Entity) Gone() bool { return e.gone }

// Tile returns where the entity is. A walker is on a tile until it arrives at the next.
func (e *Entity) Tile() image.Point { return e.body.Tile }

// Direction is 0 for up, 1 right, 2 down and 3 left.
func (e *Entity) Direction() int { return e.body.Direction }

// Resource returns the id of a monster's or an item's record, or the tile that draws a usable.
func (e *Entity) Resource() int { return e.body.Resource }

// Origin is the zero Origin unless a map object put the entity there.
func (e *Entity) Origin() Origin { return e.body.Origin }

// Object returns the map object that put the entity there, or nil.
func (e *Entity) Object() *Object { return e.world.config.Map.surveyed().byID[e.body.Origin.Object] }

// Name returns the entity's name.
func (e *Entity) Name() string { return e.body.Traits.Name }

// Health is 0 for the dead, and for what cannot be hurt.
func (e *Entity) Health() int { return e.body.Traits.Health }

// MaxHealth returns the most health that the entity can have.
func (e *Entity) MaxHealth() int { return e.body.Traits.MaxHealth }

// State is a number for clients to draw by, such as 1 for an open door.
func (e *Entity) State() int { return e.body.Traits.State }

// Speed is in tiles a second, before effects.
func (e *Entity) Speed() float64 { return e.body.Traits.Speed }

// SetName sets the name.
func (e *Entity) SetName(name string) {
	setTrait(e, &e.body.Traits.Name, strings.ToValidUTF8(name, "\uFFFD")) // as JSON will store it
}

// SetHealth sets the health, within 0 and MaxHealth, with no event and no hook.
func (e *Entity) SetHealth(health int) {
	setTrait(e, &e.body.Traits.Health, max(0, min(health, e.MaxHealth())))
}

// SetMaxHealth sets the most health that the entity can have.
func (e *Entity) SetMaxHealth(most int) {
	setTrait(e, &e.body.Traits.MaxHealth, max(0, most))
	e.SetHealth(e.Health())
}

// SetState sets the state.
func (e *Entity) SetState(state int) { setTrait(e, &e.body.Traits.State, state) }

// SetSpeed sets the speed, from the next step on. No walker takes more than one step a tick.
func (e *Entity) SetSpeed(tilesPerSecond float64) {
	setTrait(e, &e.body.Traits.Speed, boundedSpeed(tilesPerSecond))
}

func boundedSpeed(tilesPerSecond float64) float64 {
	if !(tilesPerSecond >= slowest) { // NaN too
		return 0
	}
	return min(tilesPerSecond, fastest)
}

// SetSolid makes a usable block, or stop blocking, its object's area.
func (e *Entity) SetSolid(solid bool) {
	if e.Type() == TypeUsable && !e.gone && e.body.Solid != solid {
		e.vacate()
		e.body.Solid = solid
		e.occupy()
		e.note()
	}
}

// Solid reports whether a usable blocks its object's area.
func (e *Entity) Solid() bool { return e.body.Solid }

// Distance counts the steps from a tile to the entity, as if there were no walls.
// For a usable, that is to the nearest tile of its object.
func (e *Entity) Distance(from image.Point) int {
	if e.Type() == TypeUsable {
		return distance(from, clamp(from, e.Object().Area))
	}
	return distance(from, e.Tile())
}

func distance(a, b image.Point) int { return max(a.X-b.X, b.X-a.X) + max(a.Y-b.Y, b.Y-a.Y) }

func setTrait[T comparable](e *Entity, trait *T, value T) {
	if *trait != value {
		*trait = value
		e.traitChanged()
	}
}

func (e *Entity) traitChanged() {
	e.note()
	if e.player != nil {
		e.player.traitsUnsaved = true
	}
}

// note puts the entity in the world's Changes.
func (e *Entity) note() {
	e.world.tracker.changed(e, staleBody)
	if w := e.world; !e.noted && !w.config.Unwatched {
		e.noted = true
		w.changes.Entities = append(w.changes.Entities, e)
	}
}

// Spawn adds a monster on the nearest tile that is no wall. With no health, it cannot be hurt.
// The origin may be zero; if not, Spawn panics unless it is neither filled nor spent.
func (w *World) Spawn(monster int, tile image.Point, origin Origin, health int, speed float64) *Entity {
	e := w.add(body{Type: TypeMonster, Resource: monster, Tile: w.config.Map.nearestOpen(tile), Origin: origin})
	e.SetMaxHealth(health)
	e.SetHealth(health)
	e.SetSpeed(speed)
	return e
}

// crowdSide is the side, in tiles, of the squares by which players are indexed.
const crowdSide = 16

// occupy enters the entity in the indexes that go by place, and vacate takes it out.
func (e *Entity) occupy() {
	if square := e.Tile().Div(crowdSide); e.Type() == TypePlayer {
		e.world.crowds[square] = append(e.world.crowds[square], e)
	} else if e.body.Solid {
		e.world.paths.block(e.Object().Area, +1)
	}
}

func (e *Entity) vacate() {
	if square := e.Tile().Div(crowdSide); e.Type() == TypePlayer {
		crowd := e.world.crowds[square]
		i := slices.Index(crowd, e)
		e.world.crowds[square] = slices.Delete(crowd, i, i+1)
	} else if e.body.Solid {
		e.world.paths.block(e.Object().Area, -1)
	}
}

// NearestPlayer returns the nearest living player within some steps of a tile, walls aside, or nil.
func (w *World) NearestPlayer(tile image.Point, within int) (nearest *Entity) {
	const farthest = 1 << 30 // so that math.MaxInt does not overflow
	within = min(within, farthest)
	reach := image.Rectangle{tile, tile.Add(image.Pt(1, 1))}.Inset(-within).Intersect(w.config.Map.Bounds())
	for y := reach.Min.Y / crowdSide; y*crowdSide < reach.Max.Y; y++ {
		for x := reach.Min.X / crowdSide; x*crowdSide < reach.Max.X; x++ {
			for _, p := range w.crowds[image.Pt(x, y)] {
				d := distance(tile, p.Tile())
				if p.Health() > 0 && (d < within || d == within && (nearest == nil || p.ID() < nearest.ID())) {
					nearest, within = p, d
				}
			}
		}
	}
	return nearest
}
