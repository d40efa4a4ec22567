package assets

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"net/url"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/tiled"
)

// tileset is a tileset as all the maps that use it see it.
type tileset struct {
	*tiled.Tileset
	span      uint32          // one more than its highest id; 0 if it does not say
	described []describedTile // by id
	frames    int             // of all its animations
	drawing   drawing
	warned    bool // of its properties
}

// describedTile is a tile that has a class, properties or shapes.
type describedTile struct {
	id         uint32
	class      string
	properties tiled.Properties
	verdict    verdict
	shapes     []tiled.Object // those that may block
}

// placedTileset is a tileset among the ids of one map.
type placedTileset struct {
	*tileset
	first uint32
}

// drawing is what a client needs to draw the tiles of a tileset.
type drawing struct {
	FirstGID uint32 `json:"firstgid"`
	Name     string `json:"name"`
	picture
	TileWidth  int           `json:"tilewidth"`
	TileHeight int           `json:"tileheight"`
	Columns    int           `json:"columns"`
	TileCount  int           `json:"tilecount"`
	Margin     int           `json:"margin"`
	Spacing    int           `json:"spacing"`
	TileOffset *tiled.Offset `json:"tileoffset,omitempty"`
	Tiles      []tileDrawing `json:"tiles,omitempty"`

	// Tiled has these in Tiles, but pages take whatever is listed there for a picture of its own.
	Animations map[uint32][]tiled.Frame `json:"animations,omitempty"`
}

// tileDrawing is a tile of an image collection.
type tileDrawing struct {
	ID uint32 `json:"id"`
	picture
	X      int `json:"x,omitempty"`
	Y      int `json:"y,omitempty"`
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
}

type picture struct {
	URL    string `json:"image,omitempty"`
	Width  int    `json:"imagewidth,omitempty"`
	Height int    `json:"imageheight,omitempty"`
}

// placeTilesets gives m its tilesets, and reports whether it has them all.
func (l *loader) placeTilesets(m *mapFile, entries []tiled.Tileset) (all bool) {
	if len(entries) > maxTilesets {
		m.at.fault("the map has more than the limit of %d tilesets", maxTilesets)
		return false
	}
	for i := range entries {
		entry := &entries[i]
		at := m.at.in("tileset %.200q", cmp.Or(entry.Source, entry.Name))
		var set *tileset
		switch {
		case entry.FirstGID < 1 || entry.FirstGID > tiled.IDMask:
			at.fault("firstgid must be from 1 to %d, not %d", tiled.IDMask, entry.FirstGID)
		case entry.Source != "":
			set = l.externalTileset(at, m.path, entry.Source)
		default:
			set = l.newTileset(at, m.path, entry)
		}
		if set != nil {
			m.tilesets = append(m.tilesets, placedTileset{set, entry.FirstGID})
		}
	}
	slices.SortStableFunc(m.tilesets, func(a, b placedTileset) int { return cmp.Compare(a.first, b.first) })
	return len(m.tilesets) == len(entries)
}

// externalTileset returns the tileset that the file from names, or nil after a fault.
func (l *loader) externalTileset(at place, from, ref string) *tileset {
	file, err := l.resolve(from, ref)
	if err != nil {
		at.fault("%w", err)
		return nil
	}
	set, seen := l.tilesets[file]
	if !seen {
		if source, err := parseFile(l.fsys, file, tiled.ParseTileset); err != nil {
			l.in(file).fault("%w", err)
		} else {
			set = l.newTileset(l.in(file), file, source)
		}
		l.tilesets[file] = set
	}
	return set
}

func (l *loader) newTileset(at place, file string, source *tiled.Tileset) *tileset {
	set := &tileset{Tileset: source, span: uint32(max(0, min(source.TileCount, tiled.IDMask)))}
	set.drawing = drawing{
		Name:       source.Name,
		picture:    l.picture(at, file, source.Image),
		TileWidth:  source.TileWidth,
		TileHeight: source.TileHeight,
		Columns:    source.Columns,
		TileCount:  source.TileCount,
		Margin:     source.Margin,
		Spacing:    source.Spacing,
		TileOffset: source.TileOffset,
	}
	for _, id := range slices.Sorted(maps.Keys(source.Tiles)) {
		tile := source.Tiles[id]
		shapes := slices.DeleteFunc(tile.Collision.Shapes, func(o tiled.Object) bool { return l.collision.judge(o.Properties.Text()) == passable })
		if class := cmp.Or(tile.Class, tile.Type); class != "" || len(tile.Properties) > 0 || len(shapes) > 0 {
			set.described = append(set.described, describedTile{id, class, tile.Properties, l.collision.judge(tile.Properties), shapes})
		}
		if tile.Image.Source != "" {
			set.span = max(set.span, id&tiled.IDMask+1)
			set.drawing.Tiles = append(set.drawing.Tiles,
				tileDrawing{id, l.picture(at, file, tile.Image), tile.X, tile.Y, tile.Width, tile.Height})
		}
	}
	set.animate(at)
	if source.Image.Source == "" && set.drawing.Tiles == nil {
		at.warn("the tileset names no image file, so clients cannot draw its tiles")
	}
	if source.TransparentColor != "" {
		at.warnOnce("clients draw its transparent colour as any other; give the image an alpha channel")
	}
	return set
}

// shapes returns those of a tile that may block.
func (set *tileset) shapes(id uint32) []tiled.Object {
	if i, found := slices.BinarySearchFunc(set.described, id, func(t describedTile, id uint32) int { return cmp.Compare(t.id, id) }); found {
		return set.described[i].shapes
	}
	return nil
}

// size returns that of a tile's picture, in pixels.
func (set *tileset) size(id uint32) tiled.Point {
	tile := set.Tiles[id]
	return tiled.Point{X: float64(cmp.Or(tile.Width, tile.Image.Width, set.TileWidth)), Y: float64(cmp.Or(tile.Height, tile.Image.Height, set.TileHeight))}
}

// animate gives the drawing those animations that can be played.
func (set *tileset) animate(at place) {
	unplayable := func(f tiled.Frame) bool {
		inSheet := set.Image.Source != "" && (set.span == 0 || f.TileID < set.span)
		return f.Duration < 0 || !inSheet && set.Tiles[f.TileID].Image.Source == ""
	}
	set.drawing.Animations = map[uint32][]tiled.Frame{}
	for _, id := range slices.Sorted(maps.Keys(set.Tiles)) {
		frames := set.Tiles[id].Animation
		if i := slices.IndexFunc(frames, unplayable); i >= 0 {
			at.warnOnce("tile %d is not animated: frame %d needs a tile of this tileset and a duration of 0 or more", id, i+1)
		} else if len(frames) > 0 {
			set.drawing.Animations[id] = frames
			set.frames += len(frames)
		}
	}
}

// imageEndings are all that is served, so that a map cannot publish another kind of file.
var imageEndings = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg"}

// picture gives an image a URL and, if it is there, lists it to be served.
func (l *loader) picture(at place, from string, image tiled.Image) picture {
	p := picture{Width: image.Width, Height: image.Height}
	if image.Source == "" {
		return p
	}
	at = at.in("image %.200q", image.Source)
	file, err := l.resolve(from, image.Source)
	if file == "" {
		l.inGame(at).fault("%w", err)
		return p
	}
	address := url.URL{Path: "/tilesets/" + file}
	p.URL = address.EscapedPath()
	if l.pictured[file] {
		return p
	}
	switch l.pictured[file] = true; {
	case err != nil:
		at.warn("%w, so clients cannot draw it", err)
	case !slices.Contains(imageEndings, strings.ToLower(path.Ext(file))):
		at.warn("not a kind of image that browsers draw, so it is not served; use PNG")
	default:
		l.images[address.Path] = file
	}
	return p
}

func (m *mapFile) describeTilesets() []byte {
	frames := 0
	for _, set := range m.tilesets {
		frames += set.frames
	}
	if frames > maxFrames {
		m.at.warn("no tile is animated: the tilesets have more than the limit of %d frames together", maxFrames)
	}
	list := make([]drawing, len(m.tilesets))
	for i, set := range m.tilesets {
		list[i] = set.drawing
		list[i].FirstGID = set.first
		if frames > maxFrames {
			list[i].Animations = nil
		}
	}
	data, _ := json.Marshal(list) // text and whole numbers always marshal
	return data
}

// tileset returns the tileset that holds a tile and its id there, or nil.
func (m *mapFile) tileset(gid uint32) (*tileset, uint32) {
	gid &= tiled.IDMask
	after := sort.Search(len(m.tilesets), func(i int) bool { return m.tilesets[i].first > gid })
	if after == 0 {
		return nil, 0
	}
	set := m.tilesets[after-1]
	if set.span != 0 && gid-set.first >= set.span {
		return nil, 0
	}
	return set.tileset, gid - set.first
}

// describedTiles yields those of all tilesets, with their ids in m.
func (m *mapFile) describedTiles() iter.Seq2[uint32, *describedTile] {
	return func(yield func(uint32, *describedTile) bool) {
		for i, set := range m.tilesets {
			end := uint32(tiled.IDMask)
			if i+1 < len(m.tilesets) {
				end = m.tilesets[i+1].first
			}
			for j := 0; j < len(set.described) && set.described[j].id < end-set.first; j++ {
				if !yield(set.first+set.described[j].id, &set.described[j]) {
					return
				}
			}
		}
	}
}

func (m *mapFile) checkDrawable(at place, gid uint32) {
	if set, _ := m.tileset(gid); set == nil && gid != 0 && !m.partial {
		at.warnOnce("tile %d is in no tileset, so clients cannot draw it", gid&tiled.IDMask)
	}
}

// firstID returns where a tileset starts in m, adding it if m lacks it. A map
// exported with its tilesets embedded has it only by name.
func (m *mapFile) firstID(set *tileset) uint32 {
	i := slices.IndexFunc(m.tilesets, func(p placedTileset) bool { return p.tileset == set })
	if i < 0 {
		i = slices.IndexFunc(m.tilesets, func(p placedTileset) bool { return p.Name == set.Name && p.span == set.span })
	}
	if i >= 0 {
		return m.tilesets[i].first
	}
	first := uint32(1)
	if n := len(m.tilesets); n > 0 {
		first = m.tilesets[n-1].first + max(1, m.tilesets[n-1].span)
	}
	m.tilesets = append(m.tilesets, placedTileset{set, first})
	return first
}
