package assets

import (
	"math"

	"github.com/tilewire/tilewire/assets/internal/tiled"
	"github.com/tilewire/tilewire/world"
)

// placer puts the objects of one map in place.
type placer struct {
	*loader
	tracer
	m          *mapFile
	walls      stencil
	taken      map[int]bool         // object ids
	spare      int                  // no id below it is free
	byRef      map[string]*template // by the path as the map spells it; nil after a fault
	properties int
	decorated  int // how many layers with decorations lie below the one at hand
}

// placeObjects gives m its objects, its decorations, and the walls that objects and shapes make.
func (l *loader) placeObjects(m *mapFile, layers []*layer) {
	p := placer{loader: l, m: m, walls: stencil{bounds: m.Bounds()}, taken: map[int]bool{}, spare: 1, byRef: map[string]*template{}}
	count := 0
	for _, layer := range layers {
		count += len(layer.Objects)
	}
	if count > maxObjects {
		p.giveUp("the map has more than the limit of %d objects", maxObjects)
		return
	}
	p.number(layers)
	for _, layer := range layers {
		var highest uint32
		for _, o := range layer.Objects {
			if highest = max(highest, p.place(layer, o)&tiled.IDMask); !p.withinLimits() {
				return
			}
		}
		m.checkDrawable(layer.at, highest)
		if layer.Kind == tiled.ObjectLayer && layer.drawn {
			p.decorated++
		}
	}
	if l.collision.Shapes {
		p.blockLayerShapes(layers)
	}
	p.walls.apply(m.Blocked)
}

// withinLimits gives up on the map if it is not.
func (p *placer) withinLimits() bool {
	switch {
	case p.properties > maxProperties:
		p.giveUp("the objects have more than the limit of %d properties and inherited corners together", maxProperties)
	case p.crossings > maxCrossings:
		p.giveUp("the outlines of blocking objects cross more than the limit of %d rows of tiles; use rectangles or a collision layer", maxCrossings)
	default:
		return true
	}
	return false
}

func (p *placer) giveUp(format string, args ...any) {
	p.m.at.fault(format, args...)
	p.m.partial = true
}

// number gives a free id to each object that lacks one of its own.
func (p *placer) number(layers []*layer) {
	var lacking []*tiled.Object
	for _, layer := range layers {
		for i := range layer.Objects {
			if o := &layer.Objects[i]; o.ID < 1 || p.taken[o.ID] {
				lacking = append(lacking, o)
			} else {
				p.taken[o.ID] = true
			}
		}
	}
	for _, o := range lacking {
		for p.taken[p.spare] {
			p.spare++
		}
		if o.ID > 0 {
			p.m.at.object(o.ID, valueOf(o.Name)).warnOnce("another object has this id, so this one is now %d", p.spare)
		}
		o.ID, p.taken[p.spare] = p.spare, true
	}
}

// placed is an object with all that it inherits.
type placed struct {
	tiled.Object
	m          *mapFile
	layer      *layer
	name       string
	own        tiled.Properties // with those of its template
	properties tiled.Properties // with those of its tile too
	shape      shape
	verdict    verdict
}

func (o *placed) at() place { return o.m.at.object(o.ID, o.name) }

// place adds an object to the map, and returns the tile that draws it, if any.
func (p *placer) place(layer *layer, source tiled.Object) (drawn uint32) {
	m, o := p.m, &placed{Object: source, m: p.m, layer: layer}
	if !p.inherit(o) {
		m.partial = true
		return 0
	}
	o.shape = p.outline(o)
	if o.shape.follow(&o.Object, layer.offset); !o.shape.toTiles(m.TileSize, m.Origin) {
		o.at().fault("its position, size and rotation must be numbers within ±%d", maxCoordinate)
		m.partial = true
		return 0
	}
	p.addWalls(o)

	decoration := o.GID != 0 && (o.Class == "" || o.Class == "decoration")
	shown := decoration && !layer.hidden && !isFalse(o.Visible)
	kept := o.name != "" || !decoration && (o.Class != "" || o.verdict != solid && len(o.properties) > 0)
	if !kept {
		p.warnOfNameless(o)
	}
	if !shown && !kept {
		return 0
	}
	area := o.shape.area().Intersect(m.Bounds())
	if area.Empty() {
		if classes[o.Class] != nil {
			p.inGame(o.at()).fault("the %s lies outside the map", o.Class)
		} else {
			o.at().warnOnce("it lies outside the map, and is left out")
		}
		return 0
	}
	if shown {
		p.decorate(o)
	}
	if kept {
		m.Objects = append(m.Objects, world.Object{
			ID: o.ID, Class: o.Class, Name: o.name, Area: area, Tile: o.GID, Properties: world.Properties(o.properties),
		})
	}
	return o.GID
}

// outline gives a capsule its round ends only on request, since that takes walls from a map that was played without them.
func (p *placer) outline(o *placed) shape {
	s := p.m.outline(&o.Object)
	if s.kind == capsule && !p.collision.Shapes {
		s.kind = upright
	}
	return s
}

func (p *placer) addWalls(o *placed) {
	switch {
	case o.verdict == solid:
		p.blockOutline(o)
	case o.verdict == passable:
	case p.collision.Shapes && p.m.hasShapes(o.GID):
		p.blockObjectShapes(o)
	default:
		p.m.undecided = append(p.m.undecided, o)
	}
}

func (p *placer) blockOutline(o *placed) {
	switch blocked := p.block(o.shape); {
	case o.shape.kind == polyline:
		o.at().warnOnce("a polyline covers no tile, so it blocks nothing; close it into a polygon")
	case !blocked && o.shape.area().Overlaps(p.m.Bounds()) && p.crossings <= maxCrossings:
		o.at().warnOnce("it covers no tile's centre, so it blocks nothing; make it larger")
	case bool(o.Capsule) && !p.collision.Shapes:
		o.at().warnOnce("the capsule blocks as a rectangle; --collision-shapes rounds its ends")
	}
}

// block makes walls of what s covers, and reports whether that is anything.
func (p *placer) block(s shape) bool {
	cover := p.trace(s, p.m.Bounds())
	for _, r := range cover {
		p.walls.add(r)
	}
	return len(cover) > 0
}

func (p *placer) decorate(o *placed) {
	m, corner := p.m, o.shape.corners[3]
	m.Decorations = append(m.Decorations, world.Decoration{
		Tile: o.GID,
		X:    int(math.Round(corner.X * float64(m.TileSize.X))),
		Y:    int(math.Round(corner.Y * float64(m.TileSize.Y))),
	})
	m.DecorationLayers, o.layer.drawn = append(m.DecorationLayers, p.decorated), true

	set, id := m.tileset(o.GID)
	_, size := m.tileBox(&o.Object)
	if set != nil && size != set.size(id) || valueOf(o.Rotation) != 0 || o.Opacity != nil && *o.Opacity < 1 {
		o.at().warnOnce("a decoration is drawn without its own size, rotation and opacity")
	}
}

func valueOf[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
