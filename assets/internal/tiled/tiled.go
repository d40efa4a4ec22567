// Package tiled parses the files of the Tiled map editor. XML and JSON, in old
// layouts and new, all come out as the same types. It follows no references.
package tiled

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"

	"github.com/tilewire/tilewire/assets/internal/text"
)

// IDMask clears the four bits that flip and rotate a tile id.
const IDMask = 1<<28 - 1

// The flips of a tile. The diagonal one comes first.
const (
	FlipX        = 1 << 31
	FlipY        = 1 << 30
	FlipDiagonal = 1 << 29
)

// maxElements bounds what a parse allocates, since an element of three bytes
// becomes a struct of hundreds.
const maxElements = 2_000_000

// ErrNotMap is ParseMap's answer to a tileset or a template.
var ErrNotMap = errors.New("this is a tileset or a template, not a map")

// Map is a map file.
type Map struct {
	Orientation string    `json:"orientation" xml:"orientation,attr"`
	Width       int       `json:"width" xml:"width,attr"`
	Height      int       `json:"height" xml:"height,attr"`
	TileWidth   int       `json:"tilewidth" xml:"tilewidth,attr"`
	TileHeight  int       `json:"tileheight" xml:"tileheight,attr"`
	Infinite    bool      `json:"infinite" xml:"infinite,attr"`
	Tilesets    []Tileset `json:"tilesets" xml:"tileset"`
	Layers      []Layer   `json:"layers" xml:",any"`

	Class           string       `json:"class" xml:"class,attr"`
	BackgroundColor string       `json:"backgroundcolor" xml:"backgroundcolor,attr"`
	ParallaxOriginX float64      `json:"parallaxoriginx" xml:"parallaxoriginx,attr"`
	ParallaxOriginY float64      `json:"parallaxoriginy" xml:"parallaxoriginy,attr"`
	Properties      PropertyList `json:"properties" xml:"properties"`

	// Unknown names the XML elements among the layers and objects that Tiled's reference does not have.
	Unknown []string `json:"-" xml:"-"`

	// These tell an old JSON file, which states no type, from a map.

	Image  Flag `json:"image" xml:"-"`
	Tiles  Flag `json:"tiles" xml:"-"`
	Object Flag `json:"object" xml:"-"`
}

// The kinds of layer.
const (
	TileLayer   = "tilelayer"
	ObjectLayer = "objectgroup"
	ImageLayer  = "imagelayer"
	Group       = "group"
)

// Layer is a layer of any kind.
type Layer struct {
	Kind       string       `json:"type" xml:"-"`
	XMLName    xml.Name     `json:"-"`
	Name       string       `json:"name" xml:"name,attr"`
	Visible    *bool        `json:"visible" xml:"visible,attr"`
	X          float64      `json:"x" xml:"x,attr"` // in tiles; only early versions of Tiled could set it
	Y          float64      `json:"y" xml:"y,attr"`
	OffsetX    float64      `json:"offsetx" xml:"offsetx,attr"`
	OffsetY    float64      `json:"offsety" xml:"offsety,attr"`
	Properties PropertyList `json:"properties" xml:"properties"`

	Class     string   `json:"class" xml:"class,attr"`
	Opacity   *float64 `json:"opacity" xml:"opacity,attr"`
	TintColor string   `json:"tintcolor" xml:"tintcolor,attr"`
	ParallaxX *float64 `json:"parallaxx" xml:"parallaxx,attr"`
	ParallaxY *float64 `json:"parallaxy" xml:"parallaxy,attr"`
	Mode      string   `json:"mode" xml:"mode,attr"` // of blending
	DrawOrder string   `json:"draworder" xml:"draworder,attr"`

	Width       int     `json:"width" xml:"width,attr"`
	Height      int     `json:"height" xml:"height,attr"`
	Encoding    string  `json:"encoding" xml:"-"`
	Compression string  `json:"compression" xml:"-"`
	Data        Data    `json:"data" xml:"data"`
	Chunks      []Chunk `json:"chunks" xml:"-"`

	Objects []Object `json:"objects" xml:"object"`
	Layers  []Layer  `json:"layers" xml:",any"`
}

// Chunk is a rectangle of a tile layer.
type Chunk struct {
	X      int  `json:"x"`
	Y      int  `json:"y"`
	Width  int  `json:"width"`
	Height int  `json:"height"`
	Data   Data `json:"data"`
}

// Object is an object as saved: what is nil or empty may come from its template.
type Object struct {
	ID         int          `json:"id" xml:"id,attr"`
	Template   string       `json:"template" xml:"template,attr"`
	Name       *string      `json:"name" xml:"name,attr"`
	Class      string       `json:"class" xml:"class,attr"`
	Type       string       `json:"type" xml:"type,attr"`
	GID        uint32       `json:"gid" xml:"gid,attr"`
	X          float64      `json:"x" xml:"x,attr"`
	Y          float64      `json:"y" xml:"y,attr"`
	Width      *float64     `json:"width" xml:"width,attr"`
	Height     *float64     `json:"height" xml:"height,attr"`
	Rotation   *float64     `json:"rotation" xml:"rotation,attr"` // degrees clockwise about X, Y
	Visible    *bool        `json:"visible" xml:"visible,attr"`
	Opacity    *float64     `json:"opacity" xml:"opacity,attr"`
	Text       Text         `json:"text" xml:"text"`
	Capsule    Flag         `json:"capsule" xml:"capsule"`
	Ellipse    Flag         `json:"ellipse" xml:"ellipse"`
	Polygon    Points       `json:"polygon" xml:"polygon"`
	Polyline   Points       `json:"polyline" xml:"polyline"`
	Properties PropertyList `json:"properties" xml:"properties"`
	Others     []xml.Name   `json:"-" xml:",any"`
}

// Text is what a text object says.
type Text string

// Point is a position in pixels.
type Point struct{ X, Y float64 }

// Points are the corners of a shape, from its object's position.
type Points []Point

// Flag is set by an XML element or a JSON key that is there and not false.
type Flag bool

// Template is an object template file. Its object's GID counts from Tileset.
type Template struct {
	Tileset Tileset `json:"tileset" xml:"tileset"`
	Object  *Object `json:"object" xml:"object"`
}

// Tileset is a tileset file or an entry in a map, which may only name a Source.
type Tileset struct {
	FirstGID    uint32  `json:"firstgid" xml:"firstgid,attr"`
	Source      string  `json:"source" xml:"source,attr"`
	Name        string  `json:"name" xml:"name,attr"`
	TileWidth   int     `json:"tilewidth" xml:"tilewidth,attr"`
	TileHeight  int     `json:"tileheight" xml:"tileheight,attr"`
	Columns     int     `json:"columns" xml:"columns,attr"`
	TileCount   int     `json:"tilecount" xml:"tilecount,attr"`
	Margin      int     `json:"margin" xml:"margin,attr"`
	Spacing     int     `json:"spacing" xml:"spacing,attr"`
	Alignment   string  `json:"objectalignment" xml:"objectalignment,attr"`
	TileOffset  *Offset `json:"tileoffset" xml:"tileoffset"`
	Image       Image   `json:"image" xml:"image"`
	ImageWidth  int     `json:"imagewidth" xml:"-"`
	ImageHeight int     `json:"imageheight" xml:"-"`
	Tiles       Tiles   `json:"tiles" xml:"tile"`

	RenderSize       string     `json:"tilerendersize" xml:"tilerendersize,attr"`
	FillMode         string     `json:"fillmode" xml:"fillmode,attr"`
	TransparentColor string     `json:"transparentcolor" xml:"-"`
	Properties       Properties `json:"properties" xml:"properties"`

	// OldProperties is where JSON before Tiled 1.2 keeps those of Tiles.
	OldProperties map[uint32]Properties `json:"tileproperties" xml:"-"`
}

// Offset shifts the tiles of a tileset when they are drawn.
type Offset struct {
	X int `json:"x" xml:"x,attr"`
	Y int `json:"y" xml:"y,attr"`
}

// Image is a reference to a picture.
type Image struct {
	Source           string
	Width, Height    int
	transparentColor string // XML keeps it here, and JSON in the tileset
}

// Tiles are the tiles that a tileset says more about, by their ids within it.
type Tiles map[uint32]Tile

// Tile is one of Tiles. X, Y, Width and Height, if set, cut it out of its Image.
type Tile struct {
	ID          uint32     `json:"id" xml:"id,attr"`
	Class       string     `json:"class" xml:"class,attr"`
	Type        string     `json:"type" xml:"type,attr"`
	Properties  Properties `json:"properties" xml:"properties"`
	Image       Image      `json:"image" xml:"image"`
	ImageWidth  int        `json:"imagewidth" xml:"-"`
	ImageHeight int        `json:"imageheight" xml:"-"`
	X           int        `json:"x" xml:"x,attr"`
	Y           int        `json:"y" xml:"y,attr"`
	Width       int        `json:"width" xml:"width,attr"`
	Height      int        `json:"height" xml:"height,attr"`
	Animation   []Frame    `json:"animation" xml:"animation>frame"`
	Collision   struct {
		Shapes []Object `json:"objects" xml:"object"`
	} `json:"objectgroup" xml:"objectgroup"`
}

// Frame shows a tile of the same tileset for some milliseconds.
type Frame struct {
	TileID   uint32 `json:"tileid" xml:"tileid,attr"`
	Duration int    `json:"duration" xml:"duration,attr"`
}

// ParseMap parses a map file.
func ParseMap(data []byte) (*Map, error) {
	var m Map
	if err := parse(data, "map", &m); err != nil {
		return nil, err
	}
	if m.Layers == nil && (m.Image || m.Tiles || m.Object) {
		return nil, ErrNotMap
	}
	if isXML(data) {
		m.Layers = m.layersFromXML(m.Layers)
	} else if m.Layers == nil {
		return nil, errors.New(`not a Tiled map: it has no "layers"`)
	}
	for i := range m.Tilesets {
		m.Tilesets[i].complete()
	}
	return &m, nil
}

// ParseTileset parses a tileset file.
func ParseTileset(data []byte) (*Tileset, error) {
	var t Tileset
	if err := parse(data, "tileset", &t); err != nil {
		return nil, err
	}
	if t.TileWidth == 0 && t.Image.Source == "" && t.Tiles == nil {
		return nil, errors.New("not a Tiled tileset: it has no tiles")
	}
	t.complete()
	return &t, nil
}

// ParseTemplate parses an object template file.
func ParseTemplate(data []byte) (*Template, error) {
	var t Template
	if err := parse(data, "template", &t); err != nil {
		return nil, err
	}
	if t.Object == nil {
		return nil, errors.New("not a Tiled template: it has no object")
	}
	return &t, nil
}

func isXML(data []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) }

func parse(data []byte, root string, v any) error {
	count := func(s string) int { return bytes.Count(data, []byte(s)) }
	errTooMany := fmt.Errorf("the file has more than the limit of %d elements", maxElements)
	if isXML(data) {
		if count("<")-count("</")-count("<tile gid")-count("<tile/")-count("<tile /") > maxElements {
			return errTooMany
		}
		return unmarshalXML(data, root, v)
	}
	if count("{") > maxElements {
		return errTooMany
	}
	return text.UnmarshalJSON(data, v)
}

// complete gathers what the layouts keep in different places, and works out
// what the old ones leave out.
func (t *Tileset) complete() {
	if t.Tiles == nil {
		t.Tiles = Tiles{}
	}
	for id, properties := range t.OldProperties {
		tile := t.Tiles[id]
		tile.Properties = properties
		t.Tiles[id] = tile
	}
	for id, tile := range t.Tiles {
		tile.Image.complete(tile.ImageWidth, tile.ImageHeight)
		t.Tiles[id] = tile
	}
	t.Image.complete(t.ImageWidth, t.ImageHeight)
	t.TransparentColor = cmp.Or(t.TransparentColor, t.Image.transparentColor)
	fit := func(image, tile int) int { return max(0, (image-t.Margin+t.Spacing)/max(1, tile+t.Spacing)) }
	if t.Columns == 0 {
		t.Columns = fit(t.Image.Width, t.TileWidth)
	}
	if t.TileCount == 0 {
		t.TileCount = t.Columns * fit(t.Image.Height, t.TileHeight)
	}
}

func (i *Image) complete(width, height int) {
	i.Width, i.Height = max(i.Width, width), max(i.Height, height)
}
