package rooms

import (
	"image"
	"slices"

	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// scene sorts a tick's changes into segments and encodes each segment once.
// Each tick is show and announce, then any number of reads, then settle.
type scene struct {
	terrain  *terrain
	table    *packets.Table[*figure]
	figures  map[int]*figure
	segments []*segment // made when first needed
	scratch  packets.List

	// These hold for one tick.
	touched           []*segment
	changed           []*figure
	restrictedChanged bool
}

type segment struct {
	at                 image.Point
	around             []*segment // itself and its neighbours: the view from here
	public, restricted []*figure

	// These hold for one tick, and are about public figures.
	touched              bool
	rows, events         packets.List // rows of those who stayed here
	arrivals, departures []*figure
	complete             packets.List // the complete rows of all who are here, once someone needs them
	described            bool
	shared               packets.Game // what players who stayed here are told, once described
	frame                []byte       // and that as a whole event
}

func newScene(t *terrain, fields []packets.Field[*figure]) *scene {
	return &scene{terrain: t, table: packets.NewTable(fields...), figures: map[int]*figure{}, segments: make([]*segment, len(t.statics))}
}

func (sc *scene) segmentAt(at image.Point) *segment {
	s := &sc.segments[sc.terrain.index(at)]
	if *s == nil {
		*s = &segment{at: at}
	}
	return *s
}

// view lists the segments that can be seen from s.
func (sc *scene) view(s *segment) []*segment {
	if s.around == nil {
		area := image.Rect(s.at.X-1, s.at.Y-1, s.at.X+2, s.at.Y+2).Intersect(image.Rectangle{Max: sc.terrain.size})
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				s.around = append(s.around, sc.segmentAt(image.Pt(x, y)))
			}
		}
	}
	return s.around
}

// sees is false if either is nil.
func (s *segment) sees(other *segment) bool {
	return s != nil && other != nil && s.at.Sub(other.at).In(image.Rect(-1, -1, 2, 2))
}

func (sc *scene) touch(s *segment) *segment {
	if !s.touched {
		s.touched = true
		sc.touched = append(sc.touched, s)
	}
	return s
}

// show takes in an entity that appeared, changed or went.
func (sc *scene) show(e *world.Entity, worn *[world.EquipmentSlots]int) {
	f := sc.figures[e.ID()]
	if f == nil {
		if e.Gone() {
			return
		}
		f = &figure{entity: e, worn: worn, restricted: !e.Public()}
		sc.figures[e.ID()] = f
	}
	from, to := f.segment, (*segment)(nil)
	if e.Gone() {
		delete(sc.figures, e.ID())
	} else {
		to = sc.segmentAt(sc.terrain.segmentOf(e.Tile()))
		if f.changed = sc.table.Update(&f.row, f); !f.changed && from == to && !f.restricted {
			return
		}
	}
	sc.changed = append(sc.changed, f)
	if from != to {
		f.moveTo(to)
		f.from, f.arrived = from, true
	}
	switch {
	case f.restricted:
		sc.restrictedChanged, f.turningPublic, f.shown = true, e.Public(), new(*e)
	case from == to:
		sc.touch(to).rows = f.row.AppendDelta(to.rows, e.ID())
	default:
		if from != nil {
			sc.touch(from)
			from.departures = append(from.departures, f)
		}
		if to != nil {
			sc.touch(to)
			to.arrivals = append(to.arrivals, f)
		}
	}
}

func (f *figure) list() *[]*figure {
	if f.restricted {
		return &f.segment.restricted
	}
	return &f.segment.public
}

func (f *figure) moveTo(to *segment) {
	if f.segment != nil {
		list := f.list()
		last := len(*list) - 1
		(*list)[f.slot] = (*list)[last]
		(*list)[f.slot].slot = f.slot
		*list = slices.Delete(*list, last, last+1)
	}
	if f.segment = to; to != nil {
		list := f.list()
		f.slot, *list = len(*list), append(*list, f)
	}
}

// announce reports false for a kind that the dictionary lacks.
func (sc *scene) announce(e world.Event) (known bool) {
	s := sc.touch(sc.segmentAt(sc.terrain.segmentOf(e.Tile)))
	s.events, known = sc.terrain.dictionary.AppendEvent(s.events, packets.Event{
		Kind: e.Kind, Source: e.Source, Target: e.Target, Damage: e.Damage, Resource: e.Resource, Critical: e.Critical, Text: e.Text,
	})
	return known
}

func (sc *scene) completeRows(s *segment) packets.List {
	if len(sc.touch(s).complete) == 0 {
		for _, f := range s.public {
			s.complete = f.row.AppendComplete(s.complete, f.entity.ID())
		}
	}
	return s.complete
}

// settle forgets the tick.
func (sc *scene) settle() {
	for _, f := range sc.changed {
		if s := f.segment; f.turningPublic {
			f.moveTo(nil)
			f.restricted, f.shown = false, nil
			f.moveTo(s)
		}
		f.changed, f.turningPublic, f.arrived, f.from = false, false, false, nil
	}
	for _, s := range sc.touched {
		s.touched, s.described = false, false
		s.rows, s.events, s.complete = s.rows[:0], s.events[:0], s.complete[:0]
		s.arrivals, s.departures = s.arrivals[:0], s.departures[:0]
	}
	sc.changed, sc.touched, sc.restrictedChanged = sc.changed[:0], sc.touched[:0], false
}
