package tileroom

import (
	"image"

	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// interestGrid sorts a tick's changes into segments, so that each is encoded once for all who
// see it. In each tick, call replicate and announce, then describe the views, then endTick.
type interestGrid struct {
	terrain  *terrain
	table    *packets.Table[*replica]
	replicas map[int]*replica // by entity id
	segments []*segment       // row by row; each is made when first needed
	scratch  packets.List

	// What happened in this tick.
	touched           []*segment
	changed           []*replica
	restrictedChanged bool
	turnedRestricted  []turnedRestricted
	secrets           []secret
}

func newInterestGrid(t *terrain, fields []packets.Field[*replica]) *interestGrid {
	return &interestGrid{terrain: t, table: packets.NewTable(fields...), replicas: map[int]*replica{}, segments: make([]*segment, len(t.statics))}
}

func (grid *interestGrid) segmentAt(at image.Point) *segment {
	s := &grid.segments[grid.terrain.index(at)]
	if *s == nil {
		*s = &segment{at: at}
	}
	return *s
}

// around lists the segments that can be seen from s: itself and its neighbours.
func (grid *interestGrid) around(s *segment) []*segment {
	if s.neighbourhood == nil {
		area := image.Rect(s.at.X-1, s.at.Y-1, s.at.X+2, s.at.Y+2).Intersect(image.Rectangle{Max: grid.terrain.size})
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				s.neighbourhood = append(s.neighbourhood, grid.segmentAt(image.Pt(x, y)))
			}
		}
	}
	return s.neighbourhood
}

// touch marks a segment as one that endTick has to clear.
func (grid *interestGrid) touch(s *segment) *segment {
	if !s.touched {
		s.touched = true
		grid.touched = append(grid.touched, s)
	}
	return s
}

// replicate updates the replica of an entity that appeared, changed or went. stored is nil unless it is a player.
func (grid *interestGrid) replicate(e *world.Entity, stored *belongings) {
	r := grid.replicas[e.ID()]
	if r == nil {
		if e.Gone() {
			return
		}
		r = &replica{entity: e, stored: stored, restricted: !e.Public()}
		grid.replicas[e.ID()] = r
	}
	from, to := r.segment, (*segment)(nil)
	if e.Gone() {
		delete(grid.replicas, e.ID())
	} else {
		if !r.restricted && !e.Public() {
			r.restrict(true)
			grid.turnedRestricted = append(grid.turnedRestricted, turnedRestricted{r, from})
		}
		to = grid.segmentAt(grid.terrain.segmentOf(e.Tile()))
		now := pose{e.Tile(), e.Direction()}
		r.move, r.pose = r.pose.moveTo(now), now
		if r.changed = grid.table.Update(&r.row, r); !r.changed && from == to && !r.restricted {
			return
		}
	}
	grid.changed = append(grid.changed, r)
	if from != to {
		r.moveTo(to)
		r.from, r.arrived = from, true
	}
	switch {
	case r.restricted:
		if r.shown == nil {
			r.shown = new(world.Entity)
		}
		grid.restrictedChanged, r.turningPublic, *r.shown = true, e.Public(), *e
	case from == to:
		grid.touch(to).rows = r.row.AppendDelta(to.rows, e.ID())
	default:
		if from != nil {
			grid.touch(from)
			from.departures = append(from.departures, r)
		}
		if to != nil {
			grid.touch(to)
			to.arrivals = append(to.arrivals, r)
		}
	}
}

// announce adds an event to the segment of its tile. It reports false for a kind that the dictionary lacks.
func (grid *interestGrid) announce(e world.Event, named cast) (known bool) {
	s := grid.touch(grid.segmentAt(grid.terrain.segmentOf(e.Tile)))
	list := &s.events
	if named.hidden() {
		grid.restrictedChanged, grid.secrets = true, append(grid.secrets, secret{segment: s, cast: named})
		list = &grid.secrets[len(grid.secrets)-1].event
	}
	*list, known = grid.terrain.dictionary.AppendEvent(*list, packets.Event{
		Kind: e.Kind, Source: e.Source, Target: e.Target, Damage: e.Damage, Resource: e.Resource, Critical: e.Critical, Text: e.Text,
	})
	return known
}

// completeRows encodes a segment's public replicas for a client that knows none of them.
func (grid *interestGrid) completeRows(s *segment) packets.List {
	if len(grid.touch(s).complete) == 0 {
		for _, r := range s.public {
			s.complete = r.row.AppendComplete(s.complete, r.entity.ID())
		}
	}
	return s.complete
}

// endTick forgets the tick's changes, and keeps their memory for the next.
func (grid *interestGrid) endTick() {
	for _, r := range grid.changed {
		if r.turningPublic {
			r.restrict(false)
		}
		r.changed, r.turningPublic, r.arrived, r.from = false, false, false, nil
	}
	for _, s := range grid.touched {
		s.touched, s.described = false, false
		s.rows, s.events, s.complete, s.packed = s.rows[:0], s.events[:0], s.complete[:0], s.packed[:0]
		s.arrivals, s.departures = s.arrivals[:0], s.departures[:0]
	}
	grid.changed, grid.touched, grid.restrictedChanged = grid.changed[:0], grid.touched[:0], false
	grid.turnedRestricted, grid.secrets = nil, nil
}
