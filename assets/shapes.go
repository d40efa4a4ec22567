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
	polyline
)

// shape is an object's outline, measured in tiles from the map's top left. For a
// rectangle or an ellipse, the corners go clockwise from the object's top left.
type shape struct {
	kind    shapeKind
	corners []tiled.Point
}

// shapeOf places o on the map. It fails if a number is out of all range.
func (m *mapFile) shapeOf(o *tiled.Object, offset tiled.Point) (s shape, ok bool) {
	box := m.box(o)
	rotation := valueOf(o.Rotation)
	switch {
	case o.GID == 0 && len(o.Polygon) > 0:
		s = shape{polygon, slices.Clone(o.Polygon)}
	case o.GID == 0 && len(o.Polyline) > 0:
		s = shape{polyline, slices.Clone(o.Polyline)}
	case o.GID == 0 && bool(o.Ellipse):
		s = shape{ellipse, box}
	case math.Mod(rotation, 90) != 0:
		s = shape{polygon, box}
	default:
		s = shape{upright, box}
	}
	sin, cos := math.Sincos(rotation * math.Pi / 180)
	if math.Mod(rotation, 90) == 0 {
		sin, cos = math.Round(sin), math.Round(cos) // or an edge on a tile's centre could fall either way
	}
	for i, c := range s.corners {
		x, y := offset.X+o.X+c.X*cos-c.Y*sin, offset.Y+o.Y+c.X*sin+c.Y*cos
		if reach := math.Max(math.Abs(x), math.Abs(y)); math.IsNaN(reach) || reach > maxCoordinate {
			return s, false
		}
		s.corners[i] = tiled.Point{X: x/float64(m.TileSize.X) - float64(m.Origin.X), Y: y/float64(m.TileSize.Y) - float64(m.Origin.Y)}
	}
	return s, true
}

// box returns the corners of o's rectangle in pixels from its position, unrotated.
func (m *mapFile) box(o *tiled.Object) []tiled.Point {
	width, height := valueOf(o.Width), valueOf(o.Height)
	var left, top float64
	if o.GID != 0 {
		size, alignment := m.TileSize, ""
		if set, id := m.tileset(o.GID); set != nil {
			tile := set.Tiles[id]
			size = image.Pt(cmp.Or(tile.Width, tile.Image.Width, set.TileWidth), cmp.Or(tile.Height, tile.Image.Height, set.TileHeight))
			alignment = set.Alignment
		}
		width, height = cmp.Or(width, float64(size.X)), cmp.Or(height, float64(size.Y))
		anchor, ok := anchors[strings.ToLower(alignment)]
		if !ok {
			anchor = anchors["bottomleft"]
		}
		left, top = -anchor.X*width, -anchor.Y*height
	}
	return []tiled.Point{{X: left, Y: top}, {X: left + width, Y: top}, {X: left + width, Y: top + height}, {X: left, Y: top + height}}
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

// stencil gathers the tiles that shapes cover. It notes only where cover begins
// and ends, so a shape costs its outline and not its area.
type stencil struct {
	bounds    image.Rectangle
	steps     []int32 // summed from the top left, how many shapes cover each tile
	crossings int     // of rows by outlines; past maxCrossings the stencil is incomplete
}

func (st *stencil) add(s shape) {
	switch s.kind {
	case upright:
		st.addRectangle(s.covered())
	case ellipse:
		st.addEllipse(s)
	default:
		st.addPolygon(s)
	}
}

func (st *stencil) addRectangle(r image.Rectangle) {
	if r = r.Intersect(st.bounds); r.Empty() {
		return
	}
	stride := st.bounds.Dx() + 1
	if st.steps == nil {
		st.steps = make([]int32, stride*(st.bounds.Dy()+1))
	}
	st.steps[r.Min.Y*stride+r.Min.X]++
	st.steps[r.Min.Y*stride+r.Max.X]--
	st.steps[r.Max.Y*stride+r.Min.X]--
	st.steps[r.Max.Y*stride+r.Max.X]++
}

// rows returns the rows whose centres lie between two heights.
func (st *stencil) rows(a, b float64) (first, end int) {
	first = max(0, firstCentre(min(a, b)))
	return first, max(first, min(st.bounds.Dy(), firstCentre(max(a, b))))
}

// afford counts crossings, and reports whether all so far are within the limit.
func (st *stencil) afford(crossings int) bool {
	st.crossings += crossings
	return st.crossings <= maxCrossings
}

// addPolygon fills between every other pair of the points where edges cross a row.
func (st *stencil) addPolygon(s shape) {
	edgeEnd := func(i int) tiled.Point { return s.corners[(i+1)%len(s.corners)] }
	count := 0
	for i, from := range s.corners {
		first, end := st.rows(from.Y, edgeEnd(i).Y)
		count += end - first
	}
	if !st.afford(count) {
		return
	}
	crossings := make([]int64, 0, count) // the row in the high half and the column in the low, to sort fast
	for i, from := range s.corners {
		to := edgeEnd(i)
		for y, end := st.rows(from.Y, to.Y); y < end; y++ {
			x := firstCentre(from.X + (float64(y)+.5-from.Y)*(to.X-from.X)/(to.Y-from.Y))
			crossings = append(crossings, int64(y)<<32|int64(max(0, min(x, st.bounds.Dx()))))
		}
	}
	slices.Sort(crossings)
	for ; len(crossings) >= 2; crossings = crossings[2:] {
		y := int(crossings[0] >> 32)
		st.addRectangle(image.Rect(int(int32(crossings[0])), y, int(int32(crossings[1])), y+1))
	}
}

// addEllipse fills centre + u·cos t + v·sin t, where u and v are half of two
// sides of the box. A row cuts it in a chord whose middle moves linearly with the row.
func (st *stencil) addEllipse(s shape) {
	c := s.corners
	centre := tiled.Point{X: (c[0].X + c[2].X) / 2, Y: (c[0].Y + c[2].Y) / 2}
	u := tiled.Point{X: (c[1].X - c[0].X) / 2, Y: (c[1].Y - c[0].Y) / 2}
	v := tiled.Point{X: (c[3].X - c[0].X) / 2, Y: (c[3].Y - c[0].Y) / 2}
	reach := math.Hypot(u.Y, v.Y) // above and below the centre
	first, end := st.rows(centre.Y-reach, centre.Y+reach)
	if !st.afford(end - first) {
		return
	}
	for y := first; y < end; y++ {
		t := (float64(y) + .5 - centre.Y) / reach
		middle := centre.X + t*(u.X*u.Y+v.X*v.Y)/reach
		half := math.Abs(u.X*v.Y-u.Y*v.X) / reach * math.Sqrt(max(0, 1-t*t))
		st.addRectangle(image.Rect(firstCentre(middle-half), y, firstCentre(middle+half), y+1))
	}
}

// apply sets the covered tiles in blocked.
func (st *stencil) apply(blocked []bool) {
	if st.steps == nil {
		return
	}
	width := st.bounds.Dx()
	cover := make([]int32, width)
	for y := range st.bounds.Dy() {
		var step int32
		for x := range cover {
			step += st.steps[y*(width+1)+x]
			if cover[x] += step; cover[x] > 0 {
				blocked[y*width+x] = true
			}
		}
	}
}
