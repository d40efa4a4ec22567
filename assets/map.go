package assets

import (
	"cmp"
	"errors"
	"image"
	"path"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/text"
	"github.com/tilewire/tilewire/assets/internal/tiled"
	"github.com/tilewire/tilewire/world"
)

// mapFile is a map on its way from Tiled to the world.
type mapFile struct {
	*world.Map // nil if the file could not be read
	path       string
	at         place
	tilesets   []placedTileset // by first id
	partial    bool            // a fault left out a part; what follows from that is not reported
	project    *project        // nil if it is in none

	undecided []*placed // the objects of which nothing says whether they block
	nameless  []*placed // those that are left out, having nothing but a shape

	named    map[string]*world.Object // see object
	openSums []int32                  // see hasOpenTile
}

// readMap reports the faults that a map has by itself. The error is only ever
// tiled.ErrNotMap, which is not reported.
func (l *loader) readMap(file string) (*mapFile, error) {
	m := &mapFile{path: file, at: l.in(file)}
	source, err := parseFile(l.fsys, file, tiled.ParseMap)
	if errors.Is(err, tiled.ErrNotMap) {
		return m, err
	}
	if err != nil {
		m.at.fault("%w", err)
		return m, nil
	}
	if !checkGrid(m.at, source) {
		return m, nil
	}
	m.project = l.projectOf(path.Dir(file))
	m.partial = !l.placeTilesets(m, source.Tilesets)
	layers, ok := l.flatten(m.at, source.Layers)
	if !ok {
		return m, nil
	}
	bounds, ok := l.decodeLayers(m, source, layers)
	if !ok {
		return m, nil
	}
	m.Map = &world.Map{
		Name:     mapName(file),
		Width:    bounds.Dx(),
		Height:   bounds.Dy(),
		TileSize: image.Pt(source.TileWidth, source.TileHeight),
		Origin:   bounds.Min,
		Blocked:  make([]bool, bounds.Dx()*bounds.Dy()),
	}
	l.paintLayers(m, layers)
	l.placeObjects(m, layers)
	m.Tilesets = m.describeTilesets()
	m.Appearance = m.describeAppearance(source, layers)
	if !slices.Contains(m.Blocked, false) {
		m.at.fault("the map has no open tile; check --collision-layer and the other collision settings")
	}
	if !m.partial {
		l.warnOfSkipped(m, source, layers)
	}
	m.undecided, m.nameless = nil, nil // they would keep the whole source in memory
	return m, nil
}

func (m *mapFile) hasWalls() bool { return slices.Contains(m.Blocked, true) }

// whole returns the map if all of it could be read.
func (m *mapFile) whole() *world.Map {
	if m.partial {
		return nil
	}
	return m.Map
}

// checkGrid reports whether a map is one of rectangular tiles, and of a usable size.
func checkGrid(at place, source *tiled.Map) bool {
	if o := source.Orientation; o != "" && !strings.EqualFold(o, "orthogonal") {
		at.fault("the orientation %q is not supported, only orthogonal", o)
		return false
	}
	ok := source.Infinite || checkSize(at, source.Width, source.Height)
	if w, h := source.TileWidth, source.TileHeight; min(w, h) < 1 || max(w, h) > maxTileSize {
		at.fault("tiles are %d×%d pixels; each side must be from 1 to %d", w, h, maxTileSize)
		return false
	}
	return ok
}

func checkSize(at place, width, height int) bool {
	switch {
	case width < 1 || height < 1:
		at.fault("the size is %d×%d tiles; it must be at least 1×1", width, height)
	case width > maxTiles/height:
		at.fault("the size is %d×%d tiles, more than the limit of %d in all (4096×4096)", width, height, maxTiles)
	default:
		return true
	}
	return false
}

// hasOpenTile reports whether any tile of area is open. Its time does not grow
// with the area, for a map may have many large objects.
func (m *mapFile) hasOpenTile(area image.Rectangle) bool {
	if open := m.Open(area.Min); open || area.Dx()*area.Dy() == 1 {
		return open
	}
	stride := m.Width + 1
	if m.openSums == nil {
		m.openSums = make([]int32, stride*(m.Height+1))
		for y := range m.Height {
			var inRow int32
			for x, blocked := range m.Blocked[y*m.Width:][:m.Width] {
				if !blocked {
					inRow++
				}
				m.openSums[(y+1)*stride+x+1] = m.openSums[y*stride+x+1] + inRow
			}
		}
	}
	before := func(x, y int) int32 { return m.openSums[y*stride+x] }
	return before(area.Max.X, area.Max.Y)-before(area.Min.X, area.Max.Y) > before(area.Max.X, area.Min.Y)-before(area.Min.X, area.Min.Y)
}

// object returns the first object of a name, in that letter case if there is one.
func (m *mapFile) object(name string) *world.Object {
	if m.named == nil {
		m.named = map[string]*world.Object{}
		for i, o := range slices.Backward(m.Objects) {
			m.named[text.Fold(o.Name)] = &m.Objects[i]
		}
		for i, o := range slices.Backward(m.Objects) {
			m.named[o.Name] = &m.Objects[i]
		}
	}
	return cmp.Or(m.named[name], m.named[text.Fold(name)])
}
