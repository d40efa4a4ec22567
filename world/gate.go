package world

import (
	"encoding/json"
	"slices"
)

// gate keeps from clients what a crash could still take from a player.
type gate struct {
	earned  bool // something of that kind waits for the next Save
	earning bool // something is in the Save that is being stored

	shown     Vars     // for each Var that an unstored exchange has set, the value from before
	exchanged []string // those of them that wait for the next Save
	messages  int      // how many wait behind the gate
}

// earn puts a player in the next Save, and holds what it is told until that is stored.
func (e *Entity) earn() {
	e.mustSave()
	e.world.tracker.changed(e, staleBelongings)
	e.player.gate.earned = !e.world.config.Unwatched
}

// holdVar is called before an exchange sets a Var.
func (e *Entity) holdVar(name string) {
	g := &e.player.gate
	if e.world.config.Unwatched || slices.Contains(g.exchanged, name) {
		return
	}
	g.exchanged = append(g.exchanged, name)
	if _, held := g.shown[name]; !held {
		if g.shown == nil {
			g.shown = Vars{}
		}
		g.shown[name] = slices.Clone(e.getVar(name))
	}
}

func (g *gate) saveTaken() { g.earning, g.earned, g.exchanged = g.earned, false, nil }

// saved is given the Vars that were stored.
func (g *gate) saved(stored Vars) {
	g.earning = false
	for name := range g.shown {
		if slices.Contains(g.exchanged, name) {
			g.shown[name] = stored[name]
		} else {
			delete(g.shown, name)
		}
	}
}

func (e *Entity) unsaved() bool {
	return e.player != nil && (e.player.gate.earned || e.player.gate.earning)
}

// shownVar returns a Var as it was before any exchange that is not stored yet.
func (e *Entity) shownVar(name string) json.RawMessage {
	if e.player != nil {
		if value, held := e.player.gate.shown[name]; held {
			return value
		}
	}
	return e.getVar(name)
}
