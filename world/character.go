package world

import (
	"image"
	"slices"
)

// Character is what lasts of a player.
type Character struct {
	ID        int64                 `json:"id"`
	Place     Place                 `json:"place"`
	Traits    Traits                `json:"traits"`
	Medals    []int                 `json:"medals,omitempty"`
	Inventory [InventorySlots]Stack `json:"inventory,omitzero"`
	Equipment [EquipmentSlots]int   `json:"equipment,omitzero"`
}

// Place is where a character is, or is going. Its tile is as Tiled numbers it,
// which on an infinite map is an entity's tile plus [Map.Origin].
type Place struct {
	Map      string       `json:"map"`
	Instance int          `json:"instance,omitempty"` // the one to prefer, if it has space; 0 for any
	Tile     *image.Point `json:"tile,omitempty"`     // where to arrive; if it is nil or blocked, Object decides
	Object   string       `json:"object,omitempty"`   // the name of an object to arrive in; with none, a spawn is used
}

type player struct {
	inventory [InventorySlots]Stack
	equipment [EquipmentSlots]int
	medals    []int

	leaving       bool   // Remove has begun, so its hooks cannot remove the player again
	bound         *Place // where it is travelling to, if it is
	traitsUnsaved bool   // its traits have changed since it was last in a Save
}

func (w *World) join(c *Character) {
	if w.byCharacter[c.ID] != nil {
		return
	}
	var tile image.Point
	if m, at := w.config.Map, c.Place.Tile; at != nil && c.Place.Map == m.Name && w.Open(at.Sub(m.Origin)) {
		tile = at.Sub(m.Origin)
	} else {
		tile = w.SpawnTile(c.Place.Object)
	}
	e := w.add(body{Type: TypePlayer, Character: c.ID, Tile: tile})
	e.embody(c)
	for _, hook := range w.config.Rules.onJoin {
		if !e.gone {
			w.guard(func() { hook(w, e) })
		}
	}
}

// embody gives a player's entity what its character has.
func (e *Entity) embody(c *Character) {
	e.body.Traits = c.Traits
	e.body.Traits.Vars = c.Traits.Vars.clone()
	e.player = &player{inventory: c.Inventory, equipment: c.Equipment, medals: slices.Clone(c.Medals)}
	e.world.byCharacter[c.ID] = e
}

func (e *Entity) character() Character {
	p, m := e.player, e.world.config.Map
	c := Character{
		ID: e.Character(), Place: Place{Map: m.Name, Tile: new(e.Tile().Add(m.Origin))}, Traits: e.body.Traits,
		Medals: slices.Clone(p.medals), Inventory: p.inventory, Equipment: p.equipment,
	}
	c.Traits.Vars = c.Traits.Vars.clone()
	if p.bound != nil {
		c.Place = *p.bound
	}
	return c
}

// Travel takes a player out of this world now, and into another once that is saved.
// If there is no such map, it arrives at the game's start.
func (w *World) Travel(e *Entity, to Place) {
	w.mustOwn(e)
	if e.player == nil || e.gone {
		return
	}
	if to.Tile != nil {
		to.Tile = new(*to.Tile) // the Save is read on another goroutine
	}
	e.player.bound = &to
	w.Remove(e)
}

// HasMedal reports whether a player has earned a medal.
func (e *Entity) HasMedal(medal int) bool {
	return e.player != nil && slices.Contains(e.player.medals, medal)
}

// Award gives a player a medal and announces it, unless it has that one.
func (e *Entity) Award(medal int) {
	if e.player != nil && !e.gone && medal > 0 && !e.HasMedal(medal) {
		e.player.medals = append(e.player.medals, medal)
		e.mustSave()
		e.world.Announce(Event{Kind: "medal", Tile: e.Tile(), Target: e.ID(), Resource: medal})
	}
}
