package assets

import (
	"maps"
	"slices"

	"github.com/tilewire/tilewire/assets/internal/tiled"
)

// tilesInUse are those on a map's tile layers that its tilesets describe.
type tilesInUse struct {
	all  idSet
	open idSet // those that lie where no wall is, on a layer that does not say whether it blocks
}

func (m *mapFile) findTilesInUse(layers []*layer) (inUse tilesInUse) {
	var wanted idSet
	for gid := range m.describedTiles() {
		wanted.add(gid)
	}
	if wanted == nil {
		return inUse
	}
	for _, layer := range layers {
		for i, id := range layer.ids {
			if id &= tiled.IDMask; wanted.has(id) {
				inUse.all.add(id)
				if !m.Blocked[i] && layer.verdict == unsaid {
					inUse.open.add(id)
				}
			}
		}
	}
	return inUse
}

// warnOfSkipped tells of what a map holds, and neither rules nor clients get.
func (l *loader) warnOfSkipped(m *mapFile, source *tiled.Map, layers []*layer) {
	inUse := m.findTilesInUse(layers)
	l.warnOfLookalikes(m, layers, inUse)
	for _, o := range m.nameless {
		if !o.layer.suspect {
			o.at().warnOnce("it has no name, class or property, and is left out")
		}
	}
	if len(source.Unknown) > 0 {
		m.at.warnOnce("Tiled 1.12 has no such XML, so it is skipped: the %s", listed("element", "elements", source.Unknown))
	}
	m.project.check(func() place { return m.at }, source.Class, source.Properties.Text(), source.Properties)
	l.warnOfLayerProperties(m, layers)
	l.warnOfTileProperties(m, inUse.all)
	for _, set := range m.tilesets {
		if set.fitsGrid() && (set.TileWidth != m.TileSize.X || set.TileHeight != m.TileSize.Y) {
			m.at.in("tileset %.200q", set.Name).warnOnce("clients draw its tiles at their own size, not at that of the grid")
		}
	}
}

func (l *loader) warnOfLayerProperties(m *mapFile, layers []*layer) {
	var parts []*layer // the layers and their groups, each once
	sent := map[*layer]bool{}
	for _, layer := range layers {
		for _, part := range layer.withGroups() {
			if _, seen := sent[part]; !seen {
				parts = append(parts, part)
			}
			sent[part] = sent[part] || layer.drawn
		}
	}
	for _, part := range parts {
		properties := part.Properties.Text()
		m.project.check(func() place { return part.at }, part.Class, properties, part.Properties)
		if names := l.collision.others(properties); len(names) > 0 && !sent[part] {
			part.at.warnOnce("it is not drawn, so neither clients nor rules get its %s", listedProperties(names))
		}
	}
}

func (l *loader) warnOfTileProperties(m *mapFile, inUse idSet) {
	var names []string
	for gid, tile := range m.describedTiles() {
		if inUse.has(gid) {
			names = append(names, l.collision.others(tile.properties)...)
			m.project.check(func() place { return m.at.in("tile %d", gid) }, tile.class, tile.properties, nil)
		}
	}
	if len(names) > 0 {
		l.advise(m.at, "on tile layers, neither clients nor rules get the tile %s; for one that marks walls, use --collision-property", listedProperties(names))
	}
	for _, set := range m.tilesets {
		if len(set.Properties) > 0 && !set.warned {
			set.warned = true
			m.at.in("tileset %.200q", set.Name).warnOnce("neither its tiles, clients nor rules get its %s", listedProperties(slices.Collect(maps.Keys(set.Properties))))
		}
	}
}

// warnOfNameless tells what is lost of an object that rules do not get.
func (p *placer) warnOfNameless(o *placed) {
	if names := p.collision.others(o.own); len(names) > 0 {
		o.at().warnOnce("rules get its %s only if it has a name", listedProperties(names))
	} else if o.GID == 0 && o.verdict != solid {
		p.m.nameless = append(p.m.nameless, o)
	}
}

func warnOfTwins(at func() place, properties tiled.PropertyList) {
	if name, found := properties.Twin(); found {
		at().warnOnce("the property %.80q is lost to another that differs only in letter case", name)
	}
}
