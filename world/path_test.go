package world

import (
	"image"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// breadthFirst returns the length of a shortest path, or -1.
func breadthFirst(m *Map, start, goal image.Point) int {
	lengths := map[image.Point]int{start: 0}
	for queue := []image.Point{start}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == goal {
			return lengths[goal]
		}
		for _, step := range steps {
			next := queue[0].Add(step)
			if _, seen := lengths[next]; !seen && m.Open(next) {
				lengths[next], queue = lengths[queue[0]]+1, append(queue, next)
			}
		}
	}
	return -1
}

func TestPathsAreAsShortAsBreadthFirstSearchFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := field(rapid.IntRange(1, 14).Draw(t, "width"), rapid.IntRange(1, 14).Draw(t, "height"))
		open := []image.Point{{}}
		for i := 1; i < len(m.Blocked); i++ {
			if m.Blocked[i] = rapid.SampledFrom([]bool{false, false, true}).Draw(t, "wall"); !m.Blocked[i] {
				open = append(open, pt(i%m.Width, i/m.Width))
			}
		}
		p := newPathfinder(m)
		p.stamp = wall - 23 // so that it wraps on the way
		for range 12 {
			tile, goal := rapid.SampledFrom(open).Draw(t, "start"), rapid.SampledFrom(open).Draw(t, "goal")
			want := breadthFirst(m, tile, goal)
			equal(t, m.connected(tile, goal), want >= 0)
			path, _, reason := p.search(nil, tile, goal, longSearch)
			if want < 0 {
				equal(t, reason, Unreachable)
				continue
			}
			equal(t, len(path), want)
			for _, direction := range slices.Backward(path) {
				tile = tile.Add(steps[direction])
				equal(t, m.Open(tile), true)
			}
			equal(t, tile, goal)
		}
	})
}

func TestOpenGroundCostsOnlyThePath(t *testing.T) {
	p := newPathfinder(field(200, 200))
	_, visited, reason := p.search(nil, pt(0, 0), pt(199, 199), shortSearch)
	equal(t, reason, OK)
	equal(t, visited, 398)
}

// corridor is one passage that winds over the whole map, from the top left to the last row.
func corridor(width, height int) *Map {
	m := field(width, height)
	for y := 1; y < height; y += 2 {
		for x := range width {
			m.Blocked[y*width+x] = x != (width-1)*(1-y/2%2)
		}
	}
	return m
}

func walking(r *rig) (characters []int64) {
	for e := range r.Entities(TypePlayer) {
		if _, going := e.Destination(); going {
			characters = append(characters, e.Character())
		}
	}
	return characters
}

func TestLongSearchesTakeTurns(t *testing.T) {
	// Each path is over half of what a tick may search, so two fit.
	r := start(t, corridor(300, 241), walkingRules(), make([]image.Point, 6)...)
	far := pt(0, 240)
	r.tick(moveTo(2, 1, far), moveTo(3, 1, far), moveTo(4, 1, far), moveTo(5, 1, far), moveTo(6, 1, pt(9, 0)))
	equal(t, walking(r), []int64{2, 3, 6}) // a short search never waits

	r.tick(moveTo(1, 1, far), moveTo(5, 2, far))
	equal(t, walking(r), []int64{2, 3, 4, 5, 6}) // those who asked first, though one has repeated itself
	r.tick()
	equal(t, walking(r), []int64{1, 2, 3, 4, 5, 6})
}

func TestAWalkerRestsAfterALongSearch(t *testing.T) {
	r := start(t, corridor(300, 241), walkingRules(), pt(0, 0))
	searches, last := 0, image.Point{}
	for i := range int(time.Second / tickTime) {
		r.tick(moveTo(1, i, pt(i, 240)))
		if destination, _ := r.Player(1).Destination(); destination != last {
			searches, last = searches+1, destination
		}
	}
	equal(t, searches, 3) // of 36,000 tiles each
}

func TestASearchPastTheLimitIsRefusedOnce(t *testing.T) {
	r := start(t, corridor(1000, 531), walkingRules(), pt(0, 0))
	equal(t, r.tick(moveTo(1, 7, pt(0, 530))).Refused, []Refused{{1, 7, OutOfRange}})
	equal(t, r.wait(5*time.Second), nil)
}
