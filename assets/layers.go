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
	verdict    verdict // on all that it holds
	drawn      bool    // clients get its tiles or its decorations
	suspect    bool    // a warning says that it may be meant to block
	pieces     []piece
	ids        []uint32 // its pieces as one, within the map
}

// piece is a decoded rectangle of a layer, in Tiled's coordinates.
type piece struct {
	image.Rectangle
	ids []uint32
}

// flatten lists the layers inside and outside groups, bottom first.
func (l *loader) flatten(at place, top []tiled.Layer) (layers []*layer, ok bool) {
	count, rules := 0, l.collision.pickLayers(top)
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
			rule := rules[text.Fold(source.Name)]
			next := layer{
				Layer:      source,
				at:         at.in("layer %.80q", source.Name),
				groups:     groups,
				properties: source.Properties.Values(),
				offset:     tiled.Point{X: group.offset.X + source.OffsetX, Y: group.offset.Y + source.OffsetY},
				hidden:     group.hidden || rule == byName || isFalse(source.Visible),
				verdict:    cmp.Or(l.collision.judge(source.Properties.Text()), group.verdict),
			}
			if rule != 0 {
				next.verdict = solid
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
					next.at.warnOnce("image layers are not sent to clients")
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

// withGroups returns the layer's groups, outermost first, and then itself.
func (l *layer) withGroups() []*layer { return append(slices.Clip(l.groups), l) }

func isFalse(b *bool) bool { return b != nil && !*b }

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
		if !p.In(bounds) && !p.painted().In(bounds) {
			l.at.warnOnce("it has tiles outside the map, which are left out")
		}
		r := p.Intersect(bounds)
		for y := r.Min.Y; y < r.Max.Y; y++ {
			copy(whole.row(y)[r.Min.X-bounds.Min.X:], p.row(y)[r.Min.X-p.Min.X:][:r.Dx()])
		}
	}
	return whole.ids
}
