package tileroom

import (
	"image"
	"slices"

	"github.com/tilewire/tilewire/internal/packed"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// replica is an entity as clients know it. Every row comes from here and not
// from the entity, so all players agree even while a change waits to be stored.
type replica struct {
	entity *world.Entity
	stored *belongings // nil unless it is a player
	row    packets.Row
	pose   pose
	move   packed.Move // that led to pose

	segment    *segment // nil once the entity is gone
	slot       int      // its index in that segment's list
	restricted bool     // not everyone may see it
	// shown is a copy of a restricted entity as last replicated. It says who may
	// see the entity, since the entity's own answer may not be stored yet.
	shown *world.Entity

	// What happened in this tick.
	changed       bool     // its row differs from the last tick's
	turningPublic bool     // it is still restricted, but everyone is being told of it
	arrived       bool     // it appeared, went, or changed segments
	from          *segment // the segment that it left, if any
}

// segment is a square of the map, and the unit of what a player sees.
type segment struct {
	at                 image.Point // counted in segments
	neighbourhood      []*segment  // itself and its neighbours, once they are needed
	public, restricted []*replica

	// What happened to its public replicas in this tick.
	touched              bool
	rows, events         packets.List // the rows are the deltas of the replicas that stayed
	arrivals, departures []*replica
	complete             packets.List // the complete rows of all its replicas, once they are needed
	described            bool         // shared and frame are of this tick
	shared               packets.Game // what the players who stayed here are told
	frame                []byte       // shared, encoded as a whole event
	packed               []byte       // frame in its packed form, once that is needed
}

// sees reports whether two segments are neighbours or the same. It is false if either is nil.
func (s *segment) sees(other *segment) bool {
	return s != nil && other != nil && s.at.Sub(other.at).In(image.Rect(-1, -1, 2, 2))
}

func (r *replica) moveTo(to *segment) {
	if r.segment != nil {
		list := r.list()
		last := len(*list) - 1
		(*list)[r.slot] = (*list)[last]
		(*list)[r.slot].slot = r.slot
		*list = slices.Delete(*list, last, last+1)
	}
	if r.segment = to; to != nil {
		list := r.list()
		r.slot, *list = len(*list), append(*list, r)
	}
}

// restrict moves the replica between its segment's two lists.
func (r *replica) restrict(restricted bool) {
	s := r.segment
	r.moveTo(nil)
	r.restricted, r.shown = restricted, nil
	r.moveTo(s)
}

func (r *replica) list() *[]*replica {
	if r.restricted {
		return &r.segment.restricted
	}
	return &r.segment.public
}
