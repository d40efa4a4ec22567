package assets

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/tiled"
)

type shapeKind int

const (
	upright shapeKind = iota // a rectangle along the grid, or a point
	polygon
	ellipse
	capsule
	polyline
)

// shape is an object's outline. For a rectangle, an ellipse or a capsule, the corners are
// those of its box, clockwise from the object's top left. On a map they are measured in tiles.
type shape struct {
	kind    shapeKind
	corners []tiled.Point
	ends    tiled.Point // how much of a capsule's width and height each of its circles takes
}

// outline returns the shape of o in pixels from its position, unrotated.
func (m *mapFile) outline(o *tiled.Object) shape {
	switch {
	case o.GID != 0:
		return shape{kind: upright, corners: corners(m.tileBox(o))}
	case len(o.Polygon) > 0:
		return shape{kind: polygon, corners: slices.Clone(o.Polygon)}
	case len(o.Polyline) > 0:
		return shape{kind: polyline, corners: slices.Clone(o.Polyline)}
	}
	size := tiled.Point{X: valueOf(o.Width), Y: valueOf(o.Height)}
	s := shape{kind: upright, corners: corners(tiled.Point{}, size)}
	if diameter := min(size.X, size.Y); o.Ellipse {
		s.kind = ellipse
	} else if o.Capsule && diameter > 0 {
		s.kind, s.ends = capsule, tiled.Point{X: diameter / size.X, Y: diameter / size.Y}
	}
	return s
}

func corners(topLeft, size tiled.Point) []tiled.Point {
	right, bottom := topLeft.X+size.X, topLeft.Y+size.Y
	return []tiled.Point{topLeft, {X: right, Y: topLeft.Y}, {X: right, Y: bottom}, {X: topLeft.X, Y: bottom}}
}

// follow turns and moves s as o is, on a layer with an offset.
func (s *shape) follow(o *tiled.Object, offset tiled.Point) {
	rotation := valueOf(o.Rotation)
	sin, cos := math.Sincos(rotation * math.Pi / 180)
	if math.Mod(rotation, 90) == 0 {
		sin, cos = math.Round(sin), math.Round(cos) // or an edge on a tile's centre could fall either way
	} else if s.kind == upright {
		s.kind = polygon
	}
	for i, c := range s.corners {
		s.corners[i] = tiled.Point{X: offset.X + o.X + c.X*cos - c.Y*sin, Y: offset.Y + o.Y + c.X*sin + c.Y*cos}
	}
}

// toTiles measures s in tiles from origin. It fails if a number is out of all range.
func (s *shape) toTiles(tileSize, origin image.Point) (ok bool) {
	for i, c := range s.corners {
		if reach := math.Max(math.Abs(c.X), math.Abs(c.Y)); math.IsNaN(reach) || reach > maxCoordinate {
			return false
		}
		s.corners[i] = tiled.Point{X: c.X/float64(tileSize.X) - float64(origin.X), Y: c.Y/float64(tileSize.Y) - float64(origin.Y)}
	}
	return true
}

// tileBox returns the rectangle of a tile object in pixels from its position, unrotated.
func (m *mapFile) tileBox(o *tiled.Object) (topLeft, size tiled.Point) {
	size, alignment := m.gridSize(), ""
	if set, id := m.tileset(o.GID); set != nil {
		size, alignment = set.size(id), set.Alignment
	}
	size = tiled.Point{X: cmp.Or(valueOf(o.Width), size.X), Y: cmp.Or(valueOf(o.Height), size.Y)}
	anchor, ok := anchors[strings.ToLower(alignment)]
	if !ok {
		anchor = anchors["bottomleft"]
	}
	return tiled.Point{X: -anchor.X * size.X, Y: -anchor.Y * size.Y}, size
}

func (m *mapFile) gridSize() tiled.Point {
	return tiled.Point{X: float64(m.TileSize.X), Y: float64(m.TileSize.Y)}
}

// part returns a shape whose box is a part of that of s, given in fractions of its sides.
func (s shape) part(kind shapeKind, topLeft, size tiled.Point) shape {
	c, part := s.corners, shape{kind: kind, corners: corners(topLeft, size)}
	for i, p := range part.corners {
		part.corners[i] = tiled.Point{
			X: c[0].X + p.X*(c[1].X-c[0].X) + p.Y*(c[3].X-c[0].X),
			Y: c[0].Y + p.X*(c[1].Y-c[0].Y) + p.Y*(c[3].Y-c[0].Y),
		}
	}
	return part
}

// anchors say where in its picture a tile object's position is.
var anchors = map[string]tiled.Point{
	"topleft": {X: 0, Y: 0}, "top": {X: .5, Y: 0}, "topright": {X: 1, Y: 0},
	"left": {X: 0, Y: .5}, "center": {X: .5, Y: .5}, "right": {X: 1, Y: .5},
	"bottomleft": {X: 0, Y: 1}, "bottom": {X: .5, Y: 1}, "bottomright": {X: 1, Y: 1},
}

// firstCentre returns the first tile whose centre is at or after v.
func firstCentre(v float64) int { return int(math.Ceil(v - .5)) }

func (s shape) extent() (low, high tiled.Point) {
	low, high = s.corners[0], s.corners[0]
	for _, c := range s.corners {
		low = tiled.Point{X: min(low.X, c.X), Y: min(low.Y, c.Y)}
		high = tiled.Point{X: max(high.X, c.X), Y: max(high.Y, c.Y)}
	}
	return low, high
}

// covered returns the tiles whose centres lie in the box around s.
func (s shape) covered() image.Rectangle {
	low, high := s.extent()
	return image.Rect(firstCentre(low.X), firstCentre(low.Y), firstCentre(high.X), firstCentre(high.Y))
}

// area is like covered, but where s passes between centres it has the tile that holds s.
func (s shape) area() image.Rectangle {
	r := s.covered()
	low, high := s.extent()
	if r.Dx() == 0 {
		r.Min.X = int(math.Floor((low.X + high.X) / 2))
		r.Max.X = r.Min.X + 1
	}
	if r.Dy() == 0 {
		r.Min.Y = int(math.Floor((low.Y + high.Y) / 2))
		r.Max.Y = r.Min.Y + 1
	}
	return r
}
