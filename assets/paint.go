package assets

import (
	"slices"

	"github.com/tilewire/tilewire/assets/internal/tiled"
)

// paintLayers gives m its drawn layers, and the walls that tiles make.
func (l *loader) paintLayers(m *mapFile, layers []*layer) {
	walls := l.wallTiles(m)
	for _, layer := range layers {
		if layer.Kind != tiled.TileLayer {
			continue
		}
		ids := layer.tiles(m.Bounds().Add(m.Origin))
		layer.pieces, layer.ids = nil, ids
		l.collision.meetTiles(ids)
		var highest uint32
		hasWalls := false
		for i, id := range ids {
			id &= tiled.IDMask
			highest = max(highest, id)
			if id != 0 && (layer.verdict == solid || walls.has(id)) {
				m.Blocked[i], hasWalls = true, true
			}
		}
		if layer.X != 0 || layer.Y != 0 {
			layer.at.warnOnce("its x and y are ignored, so its tiles start at the map's top left")
		}
		if hasWalls && layer.offset != (tiled.Point{}) {
			layer.at.warnOnce("the offset of a tile layer moves only its picture; its walls stay on the grid")
		}
		if layer.drawn = !layer.hidden; layer.drawn {
			m.Layers = append(m.Layers, ids)
			m.checkDrawable(layer.at, highest)
		}
	}
}

// wallTiles returns the ids of the tiles that block wherever they lie.
func (l *loader) wallTiles(m *mapFile) (walls idSet) {
	walls = slices.Clone(l.collision.tiles)
	for gid, tile := range m.describedTiles() {
		if tile.verdict == solid {
			walls.add(gid)
		}
	}
	return walls
}

// idSet is a bit for each tile id. It is asked about every tile of every layer.
type idSet []uint64

func (s *idSet) add(id uint32) {
	if lacking := int(id/64) + 1 - len(*s); lacking > 0 {
		*s = append(*s, make(idSet, lacking)...)
	}
	(*s)[id/64] |= 1 << (id % 64)
}

func (s idSet) has(id uint32) bool { return int(id/64) < len(s) && s[id/64]>>(id%64)&1 != 0 }
