package rooms

import (
	"github.com/tilewire/tilewire/packets"
)

// sight is what one client holds of a scene.
type sight struct {
	centre     *segment         // nil before its map init
	hasStatic  []uint64         // a bit for each segment
	restricted map[*figure]bool // those that it knows of
}

// describeAll lists the segments of a map init, which replaces all that the client held.
func (sc *scene) describeAll(dst packets.List, v *sight, centre *segment) packets.List {
	*v = sight{centre: centre, hasStatic: make([]uint64, (len(sc.segments)+63)/64)}
	for _, s := range sc.view(centre) {
		dst = sc.appendSegment(dst, v, s, sc.completeRows(s))
	}
	return dst
}

func (sc *scene) appendSegment(dst packets.List, v *sight, s *segment, rows packets.List) packets.List {
	var static []byte
	if i := sc.terrain.index(s.at); v.hasStatic[i/64]&(1<<(i%64)) == 0 {
		v.hasStatic[i/64] |= 1 << (i % 64)
		static = sc.terrain.static(s.at)
	}
	return sc.terrain.dictionary.AppendSegment(dst, s.at.X, s.at.Y, static, rows)
}

// describeStay fills in what all players who stayed in a segment are told.
func (sc *scene) describeStay(s *segment, tick int) {
	if !sc.touch(s).described {
		s.described = true
		sc.describeMove(&s.shared, &sight{centre: s}, s)
		s.frame = sc.terrain.dictionary.AppendGame(s.frame[:0], tick, &s.shared, nil)
	}
}

// describeMove fills g with the public changes for a client whose centre moves, or stays.
// A figure that it sees before and after gets a delta, wherever either of them went.
func (sc *scene) describeMove(g *packets.Game, v *sight, centre *segment) {
	g.Reset()
	before := v.centre
	v.centre = centre
	for _, s := range sc.view(centre) {
		g.Events = g.Events.Splice(s.events)
		if !before.sees(s) {
			sc.describeNew(g, v, before, s)
			continue
		}
		g.Entities = g.Entities.Splice(s.rows)
		for _, f := range s.arrivals {
			if before.sees(f.from) {
				g.Entities = f.row.AppendDelta(g.Entities, f.entity.ID())
			} else {
				g.Entities = f.row.AppendComplete(g.Entities, f.entity.ID())
			}
		}
	}
	for _, s := range sc.view(before) {
		for _, f := range s.departures {
			if !centre.sees(f.segment) {
				g.Removed = g.Removed.Int(f.entity.ID())
			}
		}
		if centre.sees(s) {
			continue
		}
		for _, f := range s.public {
			if !f.arrived {
				g.Removed = g.Removed.Int(f.entity.ID())
			}
		}
	}
}

// describeNew adds a segment that has come into view.
func (sc *scene) describeNew(g *packets.Game, v *sight, before, s *segment) {
	rows := sc.scratch[:0]
	for _, f := range s.public {
		if before.sees(f.from) {
			g.Entities = f.row.AppendDelta(g.Entities, f.entity.ID())
		} else {
			rows = f.row.AppendComplete(rows, f.entity.ID())
		}
	}
	g.Segments, sc.scratch = sc.appendSegment(g.Segments, v, s, rows), rows
}

// describeRestricted adds the figures that only some may see to a player's private part.
func (sc *scene) describeRestricted(p *packets.Private, v *sight, character int64) {
	for f := range v.restricted {
		if !v.centre.sees(f.segment) {
			p.Removed = p.Removed.Int(f.entity.ID())
			delete(v.restricted, f)
		}
	}
	for _, s := range sc.view(v.centre) {
		for _, f := range s.restricted {
			switch {
			case v.restricted[f] && f.changed:
				p.Entities = f.row.AppendDelta(p.Entities, f.entity.ID())
			case !v.restricted[f] && f.shown.VisibleTo(character):
				p.Entities = f.row.AppendComplete(p.Entities, f.entity.ID())
				if v.restricted == nil {
					v.restricted = map[*figure]bool{}
				}
				v.restricted[f] = true
			}
			if f.turningPublic {
				delete(v.restricted, f)
			}
		}
	}
}
