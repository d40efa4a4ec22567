package world

import (
	"fmt"
	"time"
)

// Origin names a place that a map object fills: with its usable, an item or a
// monster. Index tells apart several of one object; a usable's is 0. An origin
// holds one entity at a time and, while it is spent, no item or monster.
type Origin struct {
	Object int `json:"object"`
	Index  int `json:"index,omitempty"`
}

// Placed returns the entity that came from an origin, or nil.
func (w *World) Placed(origin Origin) *Entity { return w.byOrigin[origin] }

// Spend records that an origin has given what it had, and removes its item or
// monster. That is saved together with whatever else changes in this tick, so
// no crash can make it give again. A duration of 0 means for good.
func (w *World) Spend(origin Origin, d time.Duration) {
	w.mustExist(origin)
	until := never
	if d != 0 {
		until = w.core.Time.add(d)
	}
	w.setMark(origin, until)
	switch e := w.byOrigin[origin]; {
	case e == nil:
	case e.Type() == TypeUsable:
		e.mustSave()
	default:
		w.Remove(e)
	}
}

func (w *World) setMark(origin Origin, until moment) {
	w.tracker.settingMark(origin, until)
	w.marks[origin] = until
	if !w.config.Unwatched {
		w.unsaved.marks = append(w.unsaved.marks, origin)
	}
}

// Spent reports whether an origin has nothing to give now.
func (w *World) Spent(origin Origin) bool { return w.core.Time < w.marks[origin] }

func (w *World) mustExist(origin Origin) {
	if m := w.config.Map; m.surveyed().byID[origin.Object] == nil {
		panic(fmt.Sprintf("world: the map %s has no object %d", m.Name, origin.Object))
	}
}

func (w *World) mustBeFree(origin Origin, t Type) {
	w.mustExist(origin)
	if w.byOrigin[origin] != nil || t != TypeUsable && w.Spent(origin) {
		panic(fmt.Sprintf("world: the origin %+v is filled or spent", origin))
	}
}
