package tileroom

import (
	"image"
	"sync/atomic"

	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// terrain is a map cut into segments. Its instances share it, so the static
// part of each segment is encoded once, when someone first sees it.
type terrain struct {
	*world.Map
	dictionary  *packets.Dictionary
	side        int                   // of a segment, in tiles
	size        image.Point           // in segments
	walls       []byte                // as inspect.Picture.Blocked has them
	decorations map[image.Point][]int // by segment: indexes of Decorations
	statics     []atomic.Pointer[[]byte]
}

func newTerrain(m *world.Map, d *packets.Dictionary, side int) *terrain {
	size := image.Pt(m.Width+side-1, m.Height+side-1).Div(side)
	t := &terrain{
		Map: m, dictionary: d, side: side, size: size, walls: packBits(m.Blocked),
		decorations: map[image.Point][]int{}, statics: make([]atomic.Pointer[[]byte], size.X*size.Y),
	}
	for i, decoration := range m.Decorations {
		at := t.segmentOf(image.Pt(decoration.X/max(1, m.TileSize.X), (decoration.Y-1)/max(1, m.TileSize.Y)))
		t.decorations[at] = append(t.decorations[at], i)
	}
	return t
}

func packBits(bits []bool) []byte {
	packed := make([]byte, (len(bits)+7)/8)
	for i, set := range bits {
		if set {
			packed[i/8] |= 1 << (i % 8)
		}
	}
	return packed
}

// segmentOf gives a tile's segment or, for a tile outside the map, the nearest.
func (t *terrain) segmentOf(tile image.Point) image.Point {
	return image.Pt(max(0, min(tile.X/t.side, t.size.X-1)), max(0, min(tile.Y/t.side, t.size.Y-1)))
}

func (t *terrain) index(segment image.Point) int { return segment.Y*t.size.X + segment.X }

// static returns a segment's tiles, walls and decorations, as clients get them.
func (t *terrain) static(segment image.Point) []byte {
	cached := &t.statics[t.index(segment)]
	if cached.Load() == nil {
		static := t.encodeStatic(segment)
		cached.Store(&static)
	}
	return *cached.Load()
}

func (t *terrain) encodeStatic(segment image.Point) []byte {
	corner := segment.Mul(t.side)
	// eachTile gives a tile's index in the segment and in the map.
	eachTile := func(visit func(inSegment, inMap int)) {
		for y := range min(t.side, t.Height-corner.Y) {
			for x := range min(t.side, t.Width-corner.X) {
				visit(y*t.side+x, (corner.Y+y)*t.Width+corner.X+x)
			}
		}
	}
	var layers, blocked packets.List
	eachTile(func(inSegment, inMap int) {
		if t.Blocked[inMap] {
			blocked = blocked.Int(inSegment)
		}
	})
	for _, layer := range t.Layers {
		var tiles []int
		eachTile(func(inSegment, inMap int) {
			if layer[inMap] != 0 {
				if tiles == nil {
					tiles = make([]int, t.side*t.side)
				}
				tiles[inSegment] = int(layer[inMap])
			}
		})
		layers = layers.Tuple(tiles...)
	}
	decorations, decorationLayers := t.encodeDecorations(segment)
	return t.dictionary.AppendLayeredStatic(nil, layers, blocked, decorations, decorationLayers)
}

// encodeDecorations leaves out the layers if all are the first, as on most maps.
func (t *terrain) encodeDecorations(segment image.Point) (decorations, layers packets.List) {
	highest := 0
	for _, i := range t.decorations[segment] {
		d := t.Decorations[i]
		decorations = decorations.Tuple(int(d.Tile), d.X, d.Y)
		if i < len(t.DecorationLayers) {
			layers, highest = layers.Int(t.DecorationLayers[i]), max(highest, t.DecorationLayers[i])
		}
	}
	if highest == 0 {
		return decorations, nil
	}
	return decorations, layers
}
