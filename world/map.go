package world

import (
	"image"
	"sync"
)

// Map is the unchanging ground of a world. The instances of a map share one,
// so nothing may alter it once a World uses it.
type Map struct {
	Name          string
	Width, Height int         // in tiles
	TileSize      image.Point // in pixels
	Origin        image.Point // tile 0,0 in Tiled's coordinates; not zero only for an infinite map
	Blocked       []bool      // row by row
	Objects       []Object    // in the file's order

	// The rules ignore the rest, which is passed on to clients.

	Layers      [][]uint32   `json:"-"` // the drawn layers, bottom first: tile ids row by row, flip bits kept
	Decorations []Decoration `json:"-"`
	Tilesets    []byte       `json:"-"` // a JSON list, under Tiled's field names
	Appearance  []byte       `json:"-"` // a JSON object, likewise: the map's properties, and how its layers are drawn

	// DecorationLayers has, for each of Decorations, its place among the object layers in Appearance. Without it, all are in the first.
	DecorationLayers []int `json:"-"`

	once   sync.Once
	survey survey
}

// Decoration is a picture of a tile, placed by its bottom left corner in map pixels.
type Decoration struct {
	Tile uint32
	X, Y int
}

// Object is something placed on a map in Tiled: a spawn, a door, or a game's own.
type Object struct {
	ID         int             // unique in its map, and above 0
	Class      string          // in lower case
	Name       string          `json:",omitempty"`
	Area       image.Rectangle // in tiles: inside the map, and at least one
	Tile       uint32          `json:",omitempty"` // the tile that draws it, if any
	Properties Properties      `json:",omitempty"`

	// The resources that its properties name, by id.

	Monster int     `json:",omitempty"` // what a monster object spawns
	Key     int     `json:",omitempty"` // the item that opens a door or a chest
	Stacks  []Stack `json:",omitempty"` // what a chest or an item object holds
}

// Properties are an object's custom properties, as text, by their names in lower case.
type Properties map[string]string

// Stack is some of one item. The zero Stack is an empty slot.
type Stack struct{ Item, Count int }

// Bounds is the rectangle of all tiles.
func (m *Map) Bounds() image.Rectangle { return image.Rect(0, 0, m.Width, m.Height) }

// Open reports whether a tile is on the map and no wall.
func (m *Map) Open(tile image.Point) bool { return tile.In(m.Bounds()) && !m.Blocked[m.index(tile)] }

func (m *Map) index(tile image.Point) int { return tile.Y*m.Width + tile.X }
