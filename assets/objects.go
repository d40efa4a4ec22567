package assets

import (
	"cmp"
	"maps"
	"math"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/tiled"
	"github.com/tilewire/tilewire/world"
)

// template is an object template whose tile, if it has one, counts from 0 in set.
type template struct {
	tiled.Object
	set *tileset
}

// placer puts the objects of one map in place.
type placer struct {
	*loader
	m          *mapFile
	walls      stencil
	taken      map[int]bool         // object ids
	spare      int                  // no id below it is free
	byRef      map[string]*template // by the path as the map spells it; nil after a fault
	properties int
	decorated  int // how many layers with decorations lie below the one at hand
}

// placeObjects gives m its objects, its decorations, and the walls that objects make.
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
			highest = max(highest, p.place(layer, o)&tiled.IDMask)
			if p.properties > maxProperties {
				p.giveUp("the objects have more than the limit of %d properties and inherited corners together", maxProperties)
				return
			}
			if p.walls.crossings > maxCrossings {
				p.giveUp("the outlines of blocking objects cross more than the limit of %d rows of tiles; use rectangles or a collision layer", maxCrossings)
				return
			}
		}
		m.checkDrawable(layer.at, highest)
		if layer.Kind == tiled.ObjectLayer && layer.drawn {
			p.decorated++
		}
	}
	p.walls.apply(m.Blocked)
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
			p.m.at.object(o.ID, valueOf(o.Name)).warn("another object has this id, so this one is now %d", p.spare)
		}
		o.ID, p.taken[p.spare] = p.spare, true
	}
}

// place adds an object to the map, and returns the tile that draws it, if any.
func (p *placer) place(layer *layer, o tiled.Object) (drawn uint32) {
	m := p.m
	if !p.inherit(&o) {
		m.partial = true
		return 0
	}
	name := strings.TrimSpace(valueOf(o.Name))
	s, ok := m.shapeOf(&o, layer.offset)
	if !ok {
		m.at.object(o.ID, name).fault("its position, size and rotation must be numbers within ±%d", maxCoordinate)
		m.partial = true
		return 0
	}

	// A door blocks only while it is shut, whatever its tile says.
	blocks := o.Class != "door" && p.collision.blocks(o.Properties, layer.blocks)
	if blocks && s.kind == polyline {
		m.at.object(o.ID, name).warn("a polyline covers no tile, so it blocks nothing; close it into a polygon")
	} else if blocks {
		p.walls.add(s)
	}

	decoration := o.GID != 0 && (o.Class == "" || o.Class == "decoration")
	shown := decoration && !layer.hidden && !isFalse(o.Visible)
	kept := name != "" || !decoration && (o.Class != "" || !blocks && len(o.Properties) > 0)
	if !shown && !kept {
		return 0
	}
	area := s.area().Intersect(m.Bounds())
	if area.Empty() {
		if at := m.at.object(o.ID, name); classes[o.Class] != nil {
			p.gameFault(at, "the %s lies outside the map", o.Class)
		} else {
			at.warn("it lies outside the map, and is left out")
		}
		return 0
	}
	if shown {
		corner := s.corners[3]
		m.Decorations = append(m.Decorations, world.Decoration{
			Tile: o.GID,
			X:    int(math.Round(corner.X * float64(m.TileSize.X))),
			Y:    int(math.Round(corner.Y * float64(m.TileSize.Y))),
		})
		m.DecorationLayers, layer.drawn = append(m.DecorationLayers, p.decorated), true
	}
	if kept {
		m.Objects = append(m.Objects, world.Object{
			ID: o.ID, Class: o.Class, Name: name, Area: area, Tile: o.GID, Properties: world.Properties(o.Properties),
		})
	}
	return o.GID
}

// inherit fills in what o takes from its template, and then from its tile.
func (p *placer) inherit(o *tiled.Object) (ok bool) {
	o.Class = cmp.Or(o.Class, o.Type)
	if o.Template != "" {
		t := p.template(o)
		if t == nil {
			return false
		}
		o.Class = cmp.Or(o.Class, t.Class, t.Type)
		o.Name, o.Visible = cmp.Or(o.Name, t.Name), cmp.Or(o.Visible, t.Visible)
		o.Width, o.Height, o.Rotation = cmp.Or(o.Width, t.Width), cmp.Or(o.Height, t.Height), cmp.Or(o.Rotation, t.Rotation)
		if !o.Ellipse && o.Polygon == nil && o.Polyline == nil {
			o.Ellipse, o.Polygon, o.Polyline = t.Ellipse, t.Polygon, t.Polyline
			p.properties += len(t.Polygon) + len(t.Polyline) // inherited corners cost time as properties do
		}
		if o.GID == 0 && t.set != nil {
			o.GID = t.GID + p.m.firstID(t.set)
		}
		o.Properties = overlay(t.Properties, o.Properties)
	}
	if set, id := p.m.tileset(o.GID); set != nil {
		tile := set.Tiles[id]
		o.Class = cmp.Or(o.Class, tile.Class, tile.Type)
		o.Properties = overlay(tile.Properties, o.Properties)
	}
	o.Class = strings.ToLower(strings.TrimSpace(o.Class))
	p.properties += len(o.Properties)
	return true
}

// overlay returns own over base. It alters neither, and never returns base itself.
func overlay(base, own tiled.Properties) tiled.Properties {
	if len(base) == 0 {
		return own
	}
	all := maps.Clone(base)
	maps.Copy(all, own)
	return all
}

// template returns the template of o, or nil after a fault.
func (p *placer) template(o *tiled.Object) *template {
	t, seen := p.byRef[o.Template]
	if seen {
		return t
	}
	if file, err := p.resolve(p.m.path, o.Template); err != nil {
		p.m.at.object(o.ID, valueOf(o.Name)).fault("template %.200q: %w", o.Template, err)
	} else if t, seen = p.templates[file]; !seen {
		t = p.readTemplate(file)
		p.templates[file] = t
	}
	p.byRef[o.Template] = t
	return t
}

func (l *loader) readTemplate(file string) *template {
	at := l.in(file)
	source, err := parseFile(l.fsys, file, tiled.ParseTemplate)
	if err != nil {
		at.fault("%w", err)
		return nil
	}
	t := &template{Object: *source.Object}
	if t.GID == 0 {
		return t
	}
	ref := source.Tileset
	if ref.Source == "" || t.GID&tiled.IDMask < ref.FirstGID {
		at.fault("tile %d is in no tileset file that the template names", t.GID&tiled.IDMask)
		return nil
	}
	if t.set = l.externalTileset(at.in("tileset %.200q", ref.Source), file, ref.Source); t.set == nil {
		return nil
	}
	t.GID -= ref.FirstGID
	return t
}

func valueOf[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
