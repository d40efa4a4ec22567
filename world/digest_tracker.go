package world

import "bytes"

// digestTracker keeps the digests of a world's parts, and works out again only those that it is told have changed.
// A replay reads the whole state, so a change that the tracker is not told of shows as a tick that differs.
// The methods that tell it do nothing on nil, which is what a world has unless it is recorded.
type digestTracker struct {
	world    *World
	sum      uint64 // of the marks, the world's Vars and all that entities holds
	entities map[*Entity]*entityDigest
	stale    []*entityDigest
}

type entityDigest struct {
	entity                 *Entity
	body, vars, belongings uint64
	stale                  staleParts
}

type staleParts uint8

const (
	staleBody staleParts = 1 << iota
	staleBelongings
	staleVars // only of a new entity; after that, each Var is replaced as it is set
)

func (w *World) track() *digestTracker {
	t := &digestTracker{world: w, sum: w.digestMarks() + w.core.Vars.digest(worldsOwn), entities: map[*Entity]*entityDigest{}}
	for _, e := range w.byID {
		t.added(e)
	}
	w.tracker = t
	return t
}

func (t *digestTracker) Stop() {
	if t.world.tracker == t {
		t.world.tracker = nil
	}
}

func (t *digestTracker) Sum() uint64 {
	for _, d := range t.stale {
		t.sum -= d.sum()
		if d.entity.gone {
			delete(t.entities, d.entity)
		} else {
			d.refresh()
			t.sum += d.sum()
		}
	}
	clear(t.stale)
	t.stale = t.stale[:0]
	return t.sum + t.world.digestRestless()
}

func (d *entityDigest) sum() uint64 { return d.body + d.vars + d.belongings }

func (d *entityDigest) refresh() {
	e := d.entity
	if d.stale&staleBody != 0 {
		d.body = e.body.digest()
	}
	if d.stale&staleBelongings != 0 {
		d.belongings = e.digestBelongings()
	}
	if d.stale&staleVars != 0 {
		d.vars = e.body.Traits.Vars.digest(e.ID())
	}
	d.stale = 0
}

func (t *digestTracker) added(e *Entity) {
	if t != nil {
		t.entities[e] = &entityDigest{entity: e}
		t.changed(e, staleBody|staleBelongings|staleVars)
	}
}

// changed also serves for an entity that is removed.
func (t *digestTracker) changed(e *Entity, parts staleParts) {
	if t != nil {
		t.markStale(t.entities[e], parts)
	}
}

func (t *digestTracker) markStale(d *entityDigest, parts staleParts) {
	if d == nil { // a rule has kept an entity that is gone
		return
	}
	if d.stale == 0 {
		t.stale = append(t.stale, d)
	}
	d.stale |= parts
}

// settingVar must come before the change, as must settingWorldVar and settingMark.
func (t *digestTracker) settingVar(e *Entity, name string, value []byte) {
	if t == nil {
		return
	}
	if d := t.entities[e]; d != nil {
		change := e.body.Traits.Vars.digestChange(e.ID(), name, value)
		d.vars += change
		t.sum += change
	}
}

func (t *digestTracker) settingWorldVar(name string, value []byte) {
	if t != nil {
		t.sum += t.world.core.Vars.digestChange(worldsOwn, name, value)
	}
}

// digestChange returns what setting a Var would add to the digest.
func (v Vars) digestChange(owner int, name string, value []byte) uint64 {
	switch old, had := v[name]; {
	case bytes.Equal(old, value):
		return 0
	case had:
		return digestVar(owner, name, value) - digestVar(owner, name, old)
	}
	return digestVar(owner, name, value)
}

func (t *digestTracker) settingMark(origin Origin, until moment) {
	if t == nil {
		return
	}
	if old, had := t.world.marks[origin]; had {
		t.sum -= digestMark(origin, old)
	}
	t.sum += digestMark(origin, until)
}
