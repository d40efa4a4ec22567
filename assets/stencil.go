package assets

import (
	"image"
	"math"
	"slices"

	"github.com/tilewire/tilewire/assets/internal/tiled"
)

// tracer cuts shapes into the rectangles of tiles whose centres they cover.
type tracer struct {
	crossings int // of rows by outlines; past maxCrossings, traces are incomplete
}

// trace returns what s covers within bounds.
func (t *tracer) trace(s shape, bounds image.Rectangle) (cover []image.Rectangle) {
	switch s.kind {
	case upright:
		cover = []image.Rectangle{s.covered()}
	case polygon:
		cover = t.tracePolygon(s, bounds)
	case ellipse:
		cover = t.traceEllipse(s, bounds)
	case capsule:
		cover = t.traceCapsule(s, bounds)
	case polyline:
	}
	for i, r := range cover {
		cover[i] = r.Intersect(bounds)
	}
	return slices.DeleteFunc(cover, image.Rectangle.Empty)
}

// rows returns those within bounds whose centres lie between two heights.
func rows(a, b float64, bounds image.Rectangle) (first, end int) {
	first = max(bounds.Min.Y, firstCentre(min(a, b)))
	return first, max(first, min(bounds.Max.Y, firstCentre(max(a, b))))
}

// afford counts crossings, and reports whether all so far are within the limit.
func (t *tracer) afford(crossings int) bool {
	t.crossings += crossings
	return t.crossings <= maxCrossings
}

// tracePolygon fills between every other pair of the points where edges cross a row.
func (t *tracer) tracePolygon(s shape, bounds image.Rectangle) (cover []image.Rectangle) {
	edgeEnd := func(i int) tiled.Point { return s.corners[(i+1)%len(s.corners)] }
	count := 0
	for i, from := range s.corners {
		first, end := rows(from.Y, edgeEnd(i).Y, bounds)
		count += end - first
	}
	if !t.afford(count) {
		return nil
	}
	crossings := make([]int64, 0, count) // the row in the high half and the column in the low, to sort fast
	for i, from := range s.corners {
		to := edgeEnd(i)
		for y, end := rows(from.Y, to.Y, bounds); y < end; y++ {
			x := firstCentre(from.X + (float64(y)+.5-from.Y)*(to.X-from.X)/(to.Y-from.Y))
			crossings = append(crossings, int64(y)<<32|int64(max(0, min(x-bounds.Min.X, bounds.Dx()))))
		}
	}
	slices.Sort(crossings)
	for ; len(crossings) >= 2; crossings = crossings[2:] {
		y := int(crossings[0] >> 32)
		cover = append(cover, image.Rect(bounds.Min.X+int(int32(crossings[0])), y, bounds.Min.X+int(int32(crossings[1])), y+1))
	}
	return cover
}

// traceEllipse fills centre + u·cos a + v·sin a, where u and v are half of two
// sides of the box. A row cuts it in a chord whose middle moves linearly with the row.
func (t *tracer) traceEllipse(s shape, bounds image.Rectangle) (cover []image.Rectangle) {
	c := s.corners
	centre := tiled.Point{X: (c[0].X + c[2].X) / 2, Y: (c[0].Y + c[2].Y) / 2}
	u := tiled.Point{X: (c[1].X - c[0].X) / 2, Y: (c[1].Y - c[0].Y) / 2}
	v := tiled.Point{X: (c[3].X - c[0].X) / 2, Y: (c[3].Y - c[0].Y) / 2}
	reach := math.Hypot(u.Y, v.Y) // above and below the centre
	first, end := rows(centre.Y-reach, centre.Y+reach, bounds)
	if !t.afford(end - first) {
		return nil
	}
	for y := first; y < end; y++ {
		height := (float64(y) + .5 - centre.Y) / reach
		middle := centre.X + height*(u.X*u.Y+v.X*v.Y)/reach
		half := math.Abs(u.X*v.Y-u.Y*v.X) / reach * math.Sqrt(max(0, 1-height*height))
		cover = append(cover, image.Rect(firstCentre(middle-half), y, firstCentre(middle+half), y+1))
	}
	return cover
}

// traceCapsule fills a circle at each end, and the box between their centres.
func (t *tracer) traceCapsule(s shape, bounds image.Rectangle) []image.Rectangle {
	rest := tiled.Point{X: 1 - s.ends.X, Y: 1 - s.ends.Y}
	between := s.part(polygon, tiled.Point{X: s.ends.X / 2}, tiled.Point{X: rest.X, Y: 1})
	if rest.Y > 0 {
		between = s.part(polygon, tiled.Point{Y: s.ends.Y / 2}, tiled.Point{X: 1, Y: rest.Y})
	}
	return slices.Concat(
		t.traceEllipse(s.part(ellipse, tiled.Point{}, s.ends), bounds),
		t.tracePolygon(between, bounds),
		t.traceEllipse(s.part(ellipse, rest, s.ends), bounds),
	)
}

// stencil gathers rectangles of tiles. It notes only where cover begins
// and ends, so a shape costs its outline and not its area.
type stencil struct {
	bounds image.Rectangle
	steps  []int32 // summed from the top left, how many rectangles cover each tile
}

func (st *stencil) add(r image.Rectangle) {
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
