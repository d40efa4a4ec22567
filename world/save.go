package world

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Save is what must be stored, all or nothing. Its values are absolute, so storing it twice does no harm.
type Save struct {
	State
	Taken []int   // the ids of ground items that are gone
	Left  []int64 // those of State.Characters that have left the room

	entities []*Entity
}

// unsaved is what will go into the next Save.
type unsaved struct {
	entities []*Entity
	marks    []Origin
	// needsCheckpoint is true if the last checkpoint does not fit what is unsaved, as when it
	// would bring back a monster that is gone. The next Save then has a new one.
	needsCheckpoint bool
}

// mustSave puts the entity in the next Save.
func (e *Entity) mustSave() {
	if w := e.world; !e.waiting && !w.config.Unwatched {
		e.waiting = true
		w.unsaved.entities = append(w.unsaved.entities, e)
	}
}

func (e *Entity) saveRemoval() {
	if e.player != nil || e.Type() == TypeItem {
		e.mustSave()
	}
	if w := e.world; e.player == nil && !e.stored() && !w.Spent(e.Origin()) {
		w.unsaved.needsCheckpoint = true
	}
}

// saveKill puts both sides of a kill in the next Save. Of the two, one that is gone was seen to when it was removed.
func (w *World) saveKill(victim, killer *Entity) {
	if !killer.gone {
		killer.mustSave()
	}
	switch {
	case victim.gone:
	case victim.player != nil:
		victim.mustSave()
	default:
		w.unsaved.needsCheckpoint = true // only a checkpoint has its health
	}
}

// held keeps from clients a change that a crash could still undo. Players are
// not held, as they must go on walking: their items are told from the Save.
func (e *Entity) held() bool { return e.player == nil && (e.waiting || e.saving) }

// TakeSave returns what has to be stored now, or nil: items, medals, kills and
// players who left. With checkpoint, it adds all else and is never nil.
//
// The caller must store one Save, and call Saved, before it takes the next.
// Meanwhile the world goes on, and its changes merge into that next one.
func (w *World) TakeSave(checkpoint bool) *Save {
	w.mustBeOutsideRules("TakeSave")
	u := &w.unsaved
	if !checkpoint && len(u.entities)+len(u.marks) == 0 {
		return nil
	}
	s := new(Save)
	if checkpoint || u.needsCheckpoint {
		s.Checkpoint = w.checkpoint()
		for e := range w.Entities(TypePlayer) {
			if e.player.traitsUnsaved {
				e.mustSave()
			}
		}
	}
	for _, e := range u.entities {
		e.waiting, e.saving = false, true
		switch {
		case e.player != nil:
			e.player.traitsUnsaved = false
			s.Characters = append(s.Characters, e.character())
			if e.gone {
				s.Left = append(s.Left, e.Character())
			}
		case e.stored() && e.gone:
			s.Taken = append(s.Taken, e.ID())
		case e.stored():
			s.Ground = append(s.Ground, e.groundItem())
		}
	}
	s.Marks = w.listMarks(u.marks)
	s.entities, *u = u.entities, unsaved{}
	return s
}

// Saved tells the world that s is stored, which lets its changes out.
func (w *World) Saved(s *Save) {
	w.mustBeOutsideRules("Saved")
	for _, e := range s.entities {
		// A player's leaving was not held, so it has been told already.
		if e.saving = false; e.player == nil || !e.gone {
			e.note()
		}
	}
}

// stored reports whether the entity has a row of its own, outside the checkpoint.
func (e *Entity) stored() bool { return e.Type() == TypeItem && e.Origin() == Origin{} }

func (e *Entity) groundItem() GroundItem {
	detail, _ := json.Marshal(new(e.body.shifted(e.world.config.Map.Origin))) // a body holds nothing that can fail
	return GroundItem{ID: e.ID(), Stack: e.Stack(), Detail: detail}
}

func (w *World) listMarks(origins []Origin) (marks []Mark) {
	slices.SortFunc(origins, func(a, b Origin) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Index, b.Index))
	})
	for _, origin := range slices.Compact(origins) {
		marks = append(marks, Mark{origin, int64(w.marks[origin])})
	}
	return marks
}
