package assets

import (
	"cmp"
	"image"
	"image/color"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/text"
	"github.com/tilewire/tilewire/assets/internal/tiled"
)

// layer is a tile or object layer with what it inherits from its groups.
type layer struct {
	*tiled.Layer
	at         place
	groups     []*layer       // that hold it, outermost first
	tint       color.NRGBA    // its own
	properties map[string]any // its own
	offset     tiled.Point
	hidden     bool
	blocks     bool // all that is on it is a wall
	drawn      bool // clients get its tiles or its decorations
	pieces     []piece
}

// piece is a decoded rectangle of a layer, in Tiled's coordinates.
type piece struct {
	image.Rectangle
	ids []uint32
}

// flatten lists the layers inside and outside groups, bottom first.
func (l *loader) flatten(at place, top []tiled.Layer) (layers []*layer, ok bool) {
	count := 0
	var walk func(sources []tiled.Layer, group *layer, groups []*layer) bool
	walk = func(sources []tiled.Layer, group *layer, groups []*layer) bool {
		if count += len(sources); count > maxLayers {
			at.fault("the map has more than the limit of %d layers", maxLayers)
			return false
		}
		if len(groups) > maxGroupDepth {
			group.at.fault("groups are nested deeper than the limit of %d", maxGroupDepth)
			return false
		}
		for i := range sources {
			source := &sources[i]
			isCollision := text.Fold(source.Name) == text.Fold(cmp.Or(l.collision.Layer, "collision"))
			next := layer{
				Layer:      source,
				at:         at.in("layer %.80q", source.Name),
				groups:     groups,
				properties: source.Properties.Values(),
				offset:     tiled.Point{X: group.offset.X + source.OffsetX, Y: group.offset.Y + source.OffsetY},
				hidden:     group.hidden || isCollision || isFalse(source.Visible),
				blocks:     isCollision || l.collision.blocks(source.Properties.Text(), group.blocks),
			}
			next.tint = parseColor(next.at, "tintcolor", source.TintColor, white)
			switch source.Kind = strings.ToLower(source.Kind); source.Kind {
			case tiled.TileLayer, tiled.ObjectLayer:
				layers = append(layers, &next)
			case tiled.Group:
				if !walk(source.Layers, &next, append(slices.Clip(groups), &next)) {
					return false
				}
			case tiled.ImageLayer:
				if !next.hidden {
					next.at.warn("image layers are not sent to clients")
				}
			default:
				next.at.fault("unknown layer type %q", source.Kind)
			}
		}
		return true
	}
	ok = walk(top, &layer{}, nil)
	return layers, ok
}

func isFalse(b *bool) bool { return b != nil && !*b }

// blocks reports what properties say about collision or, if nothing, otherwise.
func (c Collision) blocks(properties tiled.Properties, otherwise bool) bool {
	names := []string{"collides", "collision"}
	if c.Property != "" {
		names = []string{text.Fold(c.Property)}
	}
	for _, name := range names {
		if value, ok := properties[name]; ok {
			if text.Fold(value) != "false" {
				return true
			}
			otherwise = false
		}
	}
	return otherwise
}

// decodeLayers gives each tile layer its pieces. It returns the map's bounds,
// which for an infinite map are those of its painted tiles.
func (l *loader) decodeLayers(m *mapFile, source *tiled.Map, layers []*layer) (bounds image.Rectangle, ok bool) {
	layers = slices.DeleteFunc(slices.Clone(layers), func(l *layer) bool { return l.Kind != tiled.TileLayer })
	var stored int64
	ok = true
	for _, layer := range layers {
		if len(layer.Chunks) == 0 && (!source.Infinite || !layer.Data.Empty()) {
			layer.Chunks = []tiled.Chunk{{Width: cmp.Or(layer.Width, source.Width), Height: cmp.Or(layer.Height, source.Height), Data: layer.Data}}
		}
		for _, c := range layer.Chunks {
			ok = checkChunk(layer.at, c) && ok
			stored += int64(c.Width * c.Height)
		}
	}
	if !ok || !checkCells(m.at, stored) {
		return bounds, false
	}
	for _, layer := range layers {
		ok = layer.decode(&l.decoder, source.Infinite) && ok
	}
	m.partial = m.partial || !ok // a map of known size can still have its objects checked

	if source.Infinite {
		if !ok {
			return bounds, false
		}
		for _, layer := range layers {
			for _, p := range layer.pieces {
				bounds = bounds.Union(p.painted())
			}
		}
		if bounds.Empty() {
			m.at.fault("the map is infinite and has no tile, so it has no size")
			return bounds, false
		}
	} else {
		bounds = image.Rect(0, 0, source.Width, source.Height)
	}
	return bounds, checkSize(m.at, bounds.Dx(), bounds.Dy()) && checkCells(m.at, int64(len(layers))*int64(bounds.Dx()*bounds.Dy()))
}

func (l *layer) decode(decoder *tiled.Decoder, infinite bool) (ok bool) {
	for _, c := range l.Chunks {
		ids, err := decoder.Decode(l.Layer, c)
		if err != nil {
			at := l.at
			if infinite {
				at = at.in("chunk at %d,%d", c.X, c.Y)
			}
			at.fault("%w", err)
			return false
		}
		l.pieces = append(l.pieces, piece{image.Rect(c.X, c.Y, c.X+c.Width, c.Y+c.Height), ids})
	}
	return true
}

func checkChunk(at place, c tiled.Chunk) bool {
	if min(c.X, c.Y) < -maxCoordinate || max(c.X, c.Y) > maxCoordinate {
		at.fault("the chunk at %d,%d is farther out than the limit of %d", c.X, c.Y, maxCoordinate)
		return false
	}
	return checkSize(at, c.Width, c.Height)
}

func checkCells(at place, cells int64) bool {
	if cells > maxCells {
		at.fault("the layers inflate to %d tiles together, more than the limit of %d", cells, maxCells)
	}
	return cells <= maxCells
}

// painted returns the smallest rectangle that holds all tiles of p.
func (p piece) painted() image.Rectangle {
	r := image.Rectangle{Min: p.Max, Max: p.Min}
	for y := p.Min.Y; y < p.Max.Y; y++ {
		for i, id := range p.row(y) {
			if x := p.Min.X + i; id != 0 {
				r.Min = image.Pt(min(r.Min.X, x), min(r.Min.Y, y))
				r.Max = image.Pt(max(r.Max.X, x+1), y+1)
			}
		}
	}
	return r
}

func (p piece) row(y int) []uint32 { return p.ids[(y-p.Min.Y)*p.Dx():][:p.Dx()] }

// tiles returns the layer's ids within bounds, row by row.
func (l *layer) tiles(bounds image.Rectangle) []uint32 {
	if len(l.pieces) == 1 && l.pieces[0].Rectangle == bounds {
		return l.pieces[0].ids
	}
	whole := piece{bounds, make([]uint32, bounds.Dx()*bounds.Dy())}
	for _, p := range l.pieces {
		r := p.Intersect(bounds)
		for y := r.Min.Y; y < r.Max.Y; y++ {
			copy(whole.row(y)[r.Min.X-bounds.Min.X:], p.row(y)[r.Min.X-p.Min.X:][:r.Dx()])
		}
	}
	return whole.ids
}

// paintLayers gives m its drawn layers, and the walls that tiles make.
func (l *loader) paintLayers(m *mapFile, layers []*layer) {
	walls := l.wallTiles(m)
	for _, layer := range layers {
		if layer.Kind != tiled.TileLayer {
			continue
		}
		ids := layer.tiles(m.Bounds().Add(m.Origin))
		layer.pieces = nil
		var highest uint32
		hasWalls := false
		for i, id := range ids {
			id &= tiled.IDMask
			highest = max(highest, id)
			if id != 0 && (layer.blocks || walls.has(id)) {
				m.Blocked[i], hasWalls = true, true
			}
		}
		if hasWalls && layer.offset != (tiled.Point{}) {
			layer.at.warn("the offset of a tile layer moves only its picture; its walls stay on the grid")
		}
		if layer.drawn = !layer.hidden; layer.drawn {
			m.Layers = append(m.Layers, ids)
			m.checkDrawable(layer.at, highest)
		}
	}
}

// wallTiles returns the ids of the tiles that block wherever they lie.
func (l *loader) wallTiles(m *mapFile) (walls idSet) {
	for _, id := range l.collision.Tiles {
		walls.add(id & tiled.IDMask)
	}
	for i, set := range m.tilesets {
		end := uint32(tiled.IDMask)
		if i+1 < len(m.tilesets) {
			end = m.tilesets[i+1].first
		}
		for _, id := range set.walls {
			if id < end-set.first {
				walls.add(set.first + id)
			}
		}
	}
	return walls
}

// idSet is a bit for each tile id. It is asked about every tile of every layer.
type idSet []uint64

func (s *idSet) add(id uint32) {
	*s = append(*s, make(idSet, max(0, int(id/64)+1-len(*s)))...)
	(*s)[id/64] |= 1 << (id % 64)
}

func (s idSet) has(id uint32) bool { return int(id/64) < len(s) && s[id/64]>>(id%64)&1 != 0 }
