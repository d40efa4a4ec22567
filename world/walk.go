package world

import (
	"cmp"
	"image"
	"slices"
	"time"
)

// What searches may cost, in tiles visited. A walker gets one short search a
// tick. If that is not enough, it queues for a long one, of which a room runs
// only so many a tick, and then waits in proportion before its next.
const (
	shortSearch     = 1 << 10
	longSearch      = 1 << 18
	longSearchesCap = 1 << 16
	waitPerTile     = 10 * time.Microsecond
)

// The bounds of a speed other than 0, in tiles a second.
const slowest, fastest = 0.001, 1000

type walk struct {
	Going       bool        `json:"going,omitempty"`
	Destination image.Point `json:"destination,omitzero"`
	Path        []byte      `json:"path,omitempty"`     // directions, last first
	Arrives     moment      `json:"arrives,omitempty"`  // when the step under way ends; 0 if there is none
	Sequence    int         `json:"sequence,omitempty"` // the sequence number of the input that began the walk
	Wish        wish        `json:"wish,omitzero"`
	RestUntil   moment      `json:"restUntil,omitempty"` // no long search before then
}

// wish is a destination that has no path yet.
type wish struct {
	Made     moment      `json:"made"`
	Goal     image.Point `json:"goal"`
	Sequence int         `json:"sequence,omitempty"` // the sequence number of the input that made the wish
	Long     bool        `json:"long,omitempty"`     // a short search was not enough
}

// IsZero keeps an empty path that still has memory from showing in a checkpoint.
func (k *walk) IsZero() bool { return !k.Going && k.Wish.Made == 0 && k.RestUntil == 0 }

func (k *walk) halt() { *k = walk{Path: k.Path[:0], RestUntil: k.RestUntil} }

// Destination returns where the entity is walking to, if it is.
func (e *Entity) Destination() (tile image.Point, walking bool) {
	return e.body.Walk.Destination, e.body.Walk.Going
}

// NextTile returns where the step under way ends, or the entity's tile if there is none.
func (e *Entity) NextTile() image.Point {
	if e.body.Walk.Arrives == 0 {
		return e.Tile()
	}
	return e.Tile().Add(steps[e.Direction()])
}

// WalkTo sends a player or a monster along a shortest path, once the step under
// way has ended. The search runs later in the tick or, if it is long, in a
// later one; should it fail, a player is refused then. It ends steering.
func (e *Entity) WalkTo(goal image.Point) Refusal {
	w, k := e.world, &e.body.Walk
	if reason := e.canReach(goal); reason != OK {
		return reason
	}
	e.body.Key = heldKey{}
	sequence := 0
	if w.input != nil && w.input.Character == e.Character() {
		sequence = w.input.Sequence
	}
	switch {
	case k.Going && k.Destination == goal:
		k.Wish, k.Sequence = wish{}, sequence
	case k.Wish.Made != 0 && k.Wish.Goal == goal:
		k.Wish.Sequence = sequence // the wish keeps its place in the queue
	default:
		k.Wish = wish{Made: max(1, w.core.Time), Goal: goal, Sequence: sequence}
	}
	return OK
}

// Approach sends a player or a monster to a tile next to a goal nearby. It
// searches at once and never far, so it suits a chase.
func (e *Entity) Approach(goal image.Point) Refusal {
	_, reason := e.findPath(wish{Goal: goal}, shortSearch)
	if k := &e.body.Walk; reason == OK && len(k.Path) > 0 {
		k.Destination = goal.Sub(steps[k.Path[0]])
		k.Path = slices.Delete(k.Path, 0, 1)
	}
	return reason
}

// Stop ends steering, and a walk once the step under way has ended.
func (e *Entity) Stop() {
	k := &e.body.Walk
	e.body.Key = heldKey{}
	if k.Wish = (wish{}); k.Going {
		k.Path, k.Destination = k.Path[:0], e.NextTile()
		e.note()
	}
}

// Teleport puts a player or a monster on a tile, or the nearest that is no wall, and ends its walk.
// A player who steers goes on from there.
func (e *Entity) Teleport(tile image.Point) {
	if e.walks() {
		e.body.Walk.halt()
		e.body.Key.Fresh, e.body.Key.Steps = false, 0
		e.setTile(e.world.config.Map.nearestOpen(tile))
	}
}

func (e *Entity) walks() bool { return !e.gone && (e.Type() == TypePlayer || e.Type() == TypeMonster) }

func (e *Entity) setTile(tile image.Point) {
	if e.Tile().Div(crowdSide) != tile.Div(crowdSide) {
		e.vacate()
		defer e.occupy()
	}
	e.body.Tile = tile
	e.note()
}

func (e *Entity) canReach(goal image.Point) Refusal {
	m := e.world.config.Map
	switch {
	case !e.walks():
		return Invalid
	case !goal.In(m.Bounds()):
		return OutOfRange
	case !e.world.Open(goal) || e.Pace() == 0:
		return Blocked
	case !m.connected(e.NextTile(), goal):
		return Unreachable
	}
	return OK
}

// Open reports whether a tile can be walked on now.
func (w *World) Open(tile image.Point) bool { return w.paths.open(tile) }

func (e *Entity) findPath(to wish, limit int) (visited int, reason Refusal) {
	// A door may have shut on the goal since the wish, and a search for that would flood the map.
	if reason = e.canReach(to.Goal); reason != OK {
		return 0, reason
	}
	k := &e.body.Walk
	if k.Path, visited, reason = e.world.paths.search(k.Path, e.NextTile(), to.Goal, limit); reason == OK {
		k.Going, k.Destination, k.Sequence, k.Wish = true, to.Goal, to.Sequence, wish{}
		e.body.Key = heldKey{}
		e.note()
	}
	return visited, reason
}

// route finds paths for the wishes, within the limits.
func (w *World) route() {
	var queue []*Entity
	for _, walkers := range [...]Type{TypePlayer, TypeMonster} {
		for e := range w.Entities(walkers) {
			e.routeNearby()
			if k := &e.body.Walk; k.Wish.Long && w.core.Time >= k.RestUntil {
				queue = append(queue, e)
			}
		}
	}
	slices.SortStableFunc(queue, func(a, b *Entity) int {
		return cmp.Or(cmp.Compare(a.Type(), b.Type()), cmp.Compare(a.body.Walk.Wish.Made, b.body.Walk.Wish.Made))
	})
	for spent := 0; len(queue) > 0 && spent < longSearchesCap; queue = queue[1:] {
		e := queue[0]
		visited, reason := e.findPath(e.body.Walk.Wish, longSearch)
		spent += visited
		e.body.Walk.RestUntil = w.core.Time.add(time.Duration(visited) * waitPerTile)
		e.settleWish(reason)
	}
}

// routeNearby gives a new wish its short search.
func (e *Entity) routeNearby() {
	k := &e.body.Walk
	if k.Wish.Made == 0 || k.Wish.Long {
		return
	}
	if visited, reason := e.findPath(k.Wish, shortSearch); visited > 0 && reason == OutOfRange {
		k.Wish.Long = true
	} else {
		e.settleWish(reason)
	}
}

func (e *Entity) settleWish(reason Refusal) {
	e.world.refuse(e, e.body.Walk.Wish.Sequence, reason)
	e.body.Walk.Wish = wish{}
}

// advance ends the step under way if it is due, and begins the next.
func (e *Entity) advance(previousTick moment) {
	w, k := e.world, &e.body.Walk
	began := w.core.Time
	if k.Going && k.Arrives != 0 && k.Arrives <= w.core.Time {
		// The next step began when this one ended, so speed is exact between ticks. Lost time is not made up.
		if k.Arrives > previousTick && w.core.Time-k.Arrives < e.stepTime() {
			began = k.Arrives
		}
		tile := e.NextTile()
		k.Arrives = 0
		e.setTile(tile)
		for hook := range w.config.Rules.onArrive.all {
			if !e.gone {
				w.guard(func() { hook(w, e) })
			}
		}
	}
	if e.guided() {
		e.guide()
	}
	if !k.Going || k.Arrives != 0 {
		return
	}
	e.note()
	if len(k.Path) > 0 && e.Pace() > 0 {
		direction := k.Path[len(k.Path)-1]
		if w.Open(e.Tile().Add(steps[direction])) {
			e.body.Direction, k.Path, k.Arrives = int(direction), k.Path[:len(k.Path)-1], began+e.stepTime()
			if e.body.Key.Held {
				e.body.Key.Steps++
			}
			return
		}
		if k.Wish.Made == 0 { // a door has shut: look for another way
			k.Wish = wish{Made: w.core.Time, Goal: k.Destination, Sequence: k.Sequence}
		}
	}
	*k = walk{Path: k.Path[:0], Wish: k.Wish, RestUntil: k.RestUntil}
}

func (e *Entity) stepTime() moment { return moment(1e6 / max(e.Pace(), slowest)) }
