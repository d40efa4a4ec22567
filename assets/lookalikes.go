package assets

import (
	"regexp"
	"slices"

	"github.com/tilewire/tilewire/assets/internal/text"
	"github.com/tilewire/tilewire/assets/internal/tiled"
)

// Other engines mark walls with these words. The vague ones also name mere art.
var (
	plainWallWords = regexp.MustCompile(`(?i)[ck]oll?isi|collid`)
	vagueWallWords = regexp.MustCompile(`(?i)wall|obstac|solid|block|barrier|impass|unwalk`)
)

// lookalikes finds what seems meant as a wall of one map, and is none. It changes no wall.
type lookalikes struct {
	*loader
	m    *mapFile
	bare bool // the map has no wall, so vague words count
}

func (l *loader) warnOfLookalikes(m *mapFile, layers []*layer, inUse tilesInUse) {
	k := lookalikes{l, m, !m.hasWalls()}
	k.checkLayers(layers)
	for _, o := range m.undecided {
		k.checkObject(o)
	}
	for gid, tile := range m.describedTiles() {
		if inUse.open.has(gid) {
			k.checkTile(gid, tile)
		}
	}
}

func (k lookalikes) suggests(name string) bool {
	return plainWallWords.MatchString(name) || k.bare && vagueWallWords.MatchString(name)
}

// checkProperties warns of those that are switched on, under names that suggest walls.
func (k lookalikes) checkProperties(at func() place, properties tiled.Properties) {
	names := slices.DeleteFunc(k.collision.others(properties), func(name string) bool {
		return !slices.Contains([]string{"", "true", "1"}, text.Fold(properties[name])) || !k.suggests(name)
	})
	if len(names) > 0 {
		k.advise(at(), "no walls come from the %s; if they should, use --collision-property", listedProperties(names))
	}
}

func (k lookalikes) checkLayers(layers []*layer) {
	holdsObjects := map[*layer]bool{}
	for _, o := range k.m.undecided {
		holdsObjects[o.layer] = holdsObjects[o.layer] || k.couldBlock(o)
	}
	var names []string
	for _, layer := range layers {
		if layer.verdict != unsaid || !holdsObjects[layer] && !k.hasOpenTiles(layer) {
			continue
		}
		for _, part := range layer.withGroups() {
			if k.suggests(part.Name) || k.suggests(part.Class) {
				names, layer.suspect = append(names, part.Name), true
			}
			k.checkProperties(func() place { return part.at }, part.Properties.Text())
		}
	}
	if len(names) > 0 {
		k.advise(k.m.at, "no walls come from the %s; if they should, use --collision-layer, and if not, set the property %s to false there",
			listed("layer", "layers", names), k.collision.properties[0])
	}
}

func (k lookalikes) hasOpenTiles(l *layer) bool {
	for i, id := range l.ids {
		if id != 0 && !k.m.Blocked[i] {
			return true
		}
	}
	return false
}

func (k lookalikes) couldBlock(o *placed) bool {
	area := o.shape.area().Intersect(k.m.Bounds())
	return !area.Empty() && k.m.hasOpenTile(area)
}

const unusedShapes = "tile %d has shapes from the collision editor, which block only with --collision-shapes"

func (k lookalikes) checkObject(o *placed) {
	switch id := o.GID & tiled.IDMask; {
	case o.layer.suspect || !k.couldBlock(o):
	case k.m.hasShapes(id):
		k.advise(o.at(), unusedShapes, id)
	case id != 0 && k.collision.tiles.has(id):
		k.advise(o.at(), "--collision-tiles is only for tile layers; to make this object a wall, give it or its tile the property %s", k.collision.properties[0])
	case k.suggests(o.Class):
		k.advise(o.at(), "no walls come from the class %.80q; if they should, move the object to a layer that --collision-layer names", o.Class)
	default:
		k.checkProperties(o.at, o.properties)
	}
}

func (k lookalikes) checkTile(gid uint32, tile *describedTile) {
	at := func() place { return k.m.at.in("tile %d", gid) }
	switch {
	case len(tile.shapes) > 0 && !k.collision.Shapes:
		k.advise(k.m.at, unusedShapes, gid)
	case len(tile.shapes) > 0 || tile.verdict == passable:
	case k.suggests(tile.class):
		k.advise(at(), "no walls come from the class %.80q; if they should, add the tile to --collision-tiles, or give it the property %s", tile.class, k.collision.properties[0])
	default:
		k.checkProperties(at, tile.properties)
	}
}
