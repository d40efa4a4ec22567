package world

import (
	"image"
	"math"
)

var steps = [4]image.Point{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}

// pathfinder searches breadth-first by the number of steps that lead away from
// the goal (Hadlock's algorithm). That finds a shortest path, as plain breadth
// does, but on open ground it visits little more than the path itself.
type pathfinder struct {
	ground *Map
	// A cell is wall, or stamp plus the direction of arrival if this search
	// has been there. So no search needs to clear the cells.
	cells       []uint16
	stamp       uint16
	solids      map[int]int // how many usables block a tile
	near, later []visit
}

type visit struct {
	x, y      int32
	direction uint8
}

const wall = math.MaxUint16

func newPathfinder(m *Map) pathfinder {
	p := pathfinder{ground: m, cells: make([]uint16, len(m.Blocked)), solids: map[int]int{}}
	for i, blocked := range m.Blocked {
		if blocked {
			p.cells[i] = wall
		}
	}
	return p
}

func (p *pathfinder) open(tile image.Point) bool {
	return tile.In(p.ground.Bounds()) && p.cells[p.ground.index(tile)] != wall
}

func (p *pathfinder) block(area image.Rectangle, change int) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			i := p.ground.index(image.Pt(x, y))
			p.solids[i] += change
			p.cells[i] = 0
			if p.solids[i] > 0 || p.ground.Blocked[i] {
				p.cells[i] = wall
			}
		}
	}
}

func (p *pathfinder) nextStamp() {
	if p.stamp += 4; p.stamp < wall-4 {
		return
	}
	for i, cell := range p.cells {
		if cell != wall {
			p.cells[i] = 0
		}
	}
	p.stamp = 4
}

// search visits at most limit tiles. On success it overwrites path with the
// directions from start to goal, last first. Past the limit it gives OutOfRange.
func (p *pathfinder) search(path []byte, start, goal image.Point, limit int) (_ []byte, visited int, _ Refusal) {
	p.nextStamp()
	p.near, p.later = p.near[:0], p.later[:0]
	bounds := p.ground.Bounds()
	tile, heading := start, uint8(0)
	for ; tile != goal; visited++ {
		if visited == limit {
			return path, visited, OutOfRange
		}
		// Straight on is pushed last and so tried first: fewer turns are fewer bytes.
		for turn := uint8(1); turn <= 4; turn++ {
			direction := (heading + turn) & 3
			next := tile.Add(steps[direction])
			if !next.In(bounds) || p.cells[p.ground.index(next)] >= p.stamp {
				continue
			}
			if v := (visit{int32(next.X), int32(next.Y), direction}); distance(next, goal) < distance(tile, goal) {
				p.near = append(p.near, v)
			} else {
				p.later = append(p.later, v)
			}
		}
		var found bool
		if tile, heading, found = p.pop(); !found {
			return path, visited, Unreachable
		}
	}
	for path = path[:0]; tile != start; {
		direction := byte(p.cells[p.ground.index(tile)] & 3)
		path, tile = append(path, direction), tile.Sub(steps[direction])
	}
	return path, visited, OK
}

// pop visits the next tile that this search has not been to.
func (p *pathfinder) pop() (tile image.Point, heading uint8, found bool) {
	for len(p.near)+len(p.later) > 0 {
		if len(p.near) == 0 {
			p.near, p.later = p.later, p.near
		}
		v := p.near[len(p.near)-1]
		p.near = p.near[:len(p.near)-1]
		tile = image.Pt(int(v.x), int(v.y))
		if cell := &p.cells[p.ground.index(tile)]; *cell < p.stamp {
			*cell = p.stamp + uint16(v.direction)
			return tile, v.direction, true
		}
	}
	return tile, 0, false
}
