// Package tally is the smallest game that uses the whole seam between a room type and the
// runtime: players add points to their room's total. It has no map, no entities and no items.
//
// Its inputs are "add" with a number, and "go" with the name of a room. Any other is only answered.
package tally

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

// Game is a hub.Game.
type Game struct {
	Version string   // of its protocol
	Names   []string // of its rooms; the first is the start
	// Hook, if it is set, is told of each call by the method's name, and of each input by its action.
	Hook func(room storage.RoomID, what string)
	// Edition outdates the open rooms when it changes.
	Edition atomic.Int64
}

func (g *Game) tell(room storage.RoomID, what string) {
	if g.Hook != nil {
		g.Hook(room, what)
	}
}

// Check implements runner.Type. A character's Traits are its points.
func (g *Game) Check(c storage.Character) error {
	g.tell(storage.RoomID{}, "Check")
	if _, err := strconv.Atoi(string(c.Traits)); err != nil {
		return &storage.RowError{Row: fmt.Sprint("characters id=", c.ID), Character: c.ID, Err: err}
	}
	return nil
}

// Open implements runner.Type.
func (g *Game) Open(id storage.RoomID, state storage.State, out runner.Output) (runner.Room, error) {
	g.tell(id, "Open")
	r := &room{game: g, id: id, out: out, edition: g.Edition.Load(), players: map[int64]*player{}}
	if state.Checkpoint != nil {
		if err := json.Unmarshal(state.Checkpoint, &r.Checkpoint); err != nil {
			return nil, &storage.RowError{Row: "rooms name=" + id.String(), Err: err}
		}
	}
	r.storedTotal = r.Total
	r.join(state.Characters)
	return r, nil
}

// Checkpoint is what a room stores of itself.
type Checkpoint struct {
	Total int
	Time  time.Time
}

type room struct {
	Checkpoint
	game    *Game
	id      storage.RoomID
	out     runner.Output
	edition int64
	tick    int
	players map[int64]*player

	unsaved     bool
	storedTotal int
	whenSaved   func()
	lastShared  []byte
}

type player struct {
	points              int
	place               []byte
	connected, departed bool
	owedWhole           bool
	own, told           Own
}

func (r *room) join(characters []storage.Character) {
	for _, c := range characters {
		points, _ := strconv.Atoi(string(c.Traits)) // Check has passed it
		r.players[c.ID] = &player{points: points, place: c.Place, own: Own{Points: points}}
	}
}

func (r *room) Step(turn *runner.Turn) {
	r.game.tell(r.id, "Step")
	r.tick, r.Time = r.tick+1, turn.Now
	r.join(turn.Joins)
	for _, c := range turn.Connects {
		p := r.players[c.Character]
		p.connected, p.owedWhole, p.own.Token, p.own.Resumed = true, true, c.Token, c.Resumed
	}
	for _, in := range turn.Inputs {
		p := r.players[in.Character]
		p.own.Sequence, p.own.Refusal = in.Sequence, r.handle(p, in, turn.CannotSave)
	}
	for _, character := range turn.Drops {
		r.players[character].connected = false
	}
	for _, character := range turn.Leaves {
		r.players[character].departed, r.unsaved = true, true
	}
	r.broadcast()
}

func (r *room) handle(p *player, in runner.Input, cannotSave bool) (refusal string) {
	if in.Refusal != "" {
		return string(in.Refusal)
	}
	r.game.tell(r.id, in.Action)
	switch {
	case in.Action != "add" && in.Action != "go":
	case cannotSave:
		return "unavailable"
	case in.Action == "add":
		n, _ := strconv.Atoi(string(in.Value))
		p.points, r.Total, r.unsaved = p.points+n, r.Total+n, true
	default:
		p.place, p.departed, r.unsaved = fmt.Appendf(nil, `{"map":%q}`, in.Value), true, true
		r.out.Depart(in.Character)
	}
	return ""
}

func (r *room) broadcast() {
	board := Board{Room: r.id.String(), Total: r.storedTotal}
	for _, character := range slices.Sorted(maps.Keys(r.players)) {
		if p := r.players[character]; p.departed {
			continue
		} else if p.connected {
			board.Here = append(board.Here, character)
		} else {
			board.Away = append(board.Away, character)
		}
	}
	shared := fmt.Appendf(nil, `["tally",%s,`, encode(board))
	for character, p := range r.players {
		if p.connected && (p.owedWhole || p.own != p.told || !bytes.Equal(shared, r.lastShared)) {
			r.out.Send(character, link.Frame{Data: slices.Concat(shared, encode(p.own), []byte("]")), Shared: shared, Whole: p.owedWhole, Tick: r.tick})
			p.owedWhole, p.told = false, p.own
		}
	}
	r.lastShared = shared
}

func (r *room) TakeSave(checkpoint bool) *storage.Save {
	r.game.tell(r.id, "TakeSave")
	if !r.unsaved && !checkpoint {
		return nil
	}
	save, total, saved := &storage.Save{Checkpoint: encode(r.Checkpoint)}, r.Total, map[int64]player{}
	for character, p := range r.players {
		saved[character] = *p
		save.Characters = append(save.Characters, storage.Character{ID: character, Place: p.place, Traits: encode(p.points), Medals: []byte("[]")})
	}
	r.unsaved, r.whenSaved = false, func() {
		r.storedTotal = total
		for character, p := range saved {
			if r.players[character].own.Points = p.points; p.departed {
				delete(r.players, character)
			}
		}
	}
	return save
}

func (r *room) Saved() {
	r.game.tell(r.id, "Saved")
	r.whenSaved()
}

func (r *room) LastRan() time.Time { return r.Time }

func (r *room) Outdated() bool {
	r.game.tell(r.id, "Outdated")
	return r.edition != r.game.Edition.Load()
}

func (r *room) Draw(picture *inspect.Picture, _ bool) {
	r.game.tell(r.id, "Draw")
	for _, character := range slices.Sorted(maps.Keys(r.players)) {
		picture.Entities = append(picture.Entities, inspect.Marker{Character: character})
	}
}

func (r *room) Close() { r.game.tell(r.id, "Close") }

func encode(value any) []byte {
	text, _ := json.Marshal(value) // nothing in this package can fail
	return text
}
