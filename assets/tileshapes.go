package assets

import (
	"image"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/tiled"
)

const tinyShapes = "the shapes of tile %d cover no tile's centre, so they block nothing; give the tile the property %s"

// tileShapes returns a tile's shapes from the collision editor, in pixels, where Tiled shows them
// when it draws the tile in a box.
func (p *placer) tileShapes(gid uint32, topLeft, box tiled.Point) (shapes []shape) {
	set, id := p.m.tileset(gid)
	size, offset := set.size(id), valueOf(set.TileOffset)
	scale := tiled.Point{X: box.X / size.X, Y: box.Y / size.Y}
	if strings.EqualFold(set.FillMode, "preserve-aspect-fit") {
		scale.X = min(scale.X, scale.Y)
		scale.Y = scale.X
	}
	centre := tiled.Point{X: topLeft.X + box.X/2 + float64(offset.X)*scale.X, Y: topLeft.Y + box.Y/2 + float64(offset.Y)*scale.Y}
	if gid&tiled.FlipDiagonal != 0 { // its sides swap, and its bottom left stays
		centre.X, centre.Y = centre.X+(box.Y-box.X)/2, centre.Y+(box.Y-box.X)/2
	}
	for _, o := range set.shapes(id) {
		s := p.m.outline(&o)
		s.follow(&o, tiled.Point{})
		for i, c := range s.corners {
			c = flipped(tiled.Point{X: (c.X - size.X/2) * scale.X, Y: (c.Y - size.Y/2) * scale.Y}, gid)
			s.corners[i] = tiled.Point{X: centre.X + c.X, Y: centre.Y + c.Y}
		}
		shapes, p.properties = append(shapes, s), p.properties+len(s.corners)
	}
	return shapes
}

func flipped(p tiled.Point, gid uint32) tiled.Point {
	if gid&tiled.FlipDiagonal != 0 {
		p.X, p.Y = p.Y, p.X
	}
	if gid&tiled.FlipX != 0 {
		p.X = -p.X
	}
	if gid&tiled.FlipY != 0 {
		p.Y = -p.Y
	}
	return p
}

func (m *mapFile) hasShapes(gid uint32) bool {
	set, id := m.tileset(gid)
	return set != nil && len(set.shapes(id)) > 0
}

// blockObjectShapes adds the walls that the shapes of a tile object make.
func (p *placer) blockObjectShapes(o *placed) {
	topLeft, size := p.m.tileBox(&o.Object)
	blocked := false
	for _, s := range p.tileShapes(o.GID, topLeft, size) {
		s.follow(&o.Object, o.layer.offset)
		blocked = s.toTiles(p.m.TileSize, p.m.Origin) && p.block(s) || blocked
	}
	if !blocked && o.shape.area().Overlaps(p.m.Bounds()) {
		o.at().warnOnce(tinyShapes, o.GID&tiled.IDMask, p.collision.properties[0])
	}
}

// blockLayerShapes adds the walls that the shapes of the tiles on tile layers make.
func (p *placer) blockLayerShapes(layers []*layer) {
	var shaped idSet
	for gid, tile := range p.m.describedTiles() {
		if len(tile.shapes) > 0 && p.m.hasShapes(gid) {
			shaped.add(gid)
		}
	}
	footprints := map[uint32][]image.Rectangle{}
	for _, layer := range layers {
		for i, gid := range layer.ids {
			if layer.verdict != unsaid || !shaped.has(gid&tiled.IDMask) {
				continue
			}
			footprint, known := footprints[gid]
			if !known {
				footprint = p.footprint(gid)
				footprints[gid] = footprint
				if len(footprint) == 0 && !p.m.Blocked[i] {
					layer.at.warnOnce(tinyShapes, gid&tiled.IDMask, p.collision.properties[0])
				}
			}
			for _, r := range footprint {
				p.walls.add(r.Add(image.Pt(i%p.m.Width, i/p.m.Width)))
			}
			if p.afford(max(0, len(footprint)-1)); !p.withinLimits() {
				return
			}
		}
	}
}

// footprint returns what a tile's shapes cover when it lies on the tile 0,0 of a layer.
func (p *placer) footprint(gid uint32) (cover []image.Rectangle) {
	m := p.m
	set, id := m.tileset(gid)
	size := set.size(id)
	if set.fitsGrid() {
		size = m.gridSize()
	}
	reach := image.Rect(-m.Width, -m.Height, m.Width, m.Height)
	for _, s := range p.tileShapes(gid, tiled.Point{Y: m.gridSize().Y - size.Y}, size) {
		if s.toTiles(m.TileSize, image.Point{}) {
			cover = append(cover, p.trace(s, reach)...)
		}
	}
	return cover
}

// fitsGrid reports whether Tiled draws the tiles at the size of a map's grid, and not at their own.
func (set *tileset) fitsGrid() bool { return strings.EqualFold(set.RenderSize, "grid") }
