package rooms

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

// maxState is the bytes of a room's state, as JSON.
const maxState = 16 << 20

// saving is how a room differs from what the store has of it.
type saving struct {
	changedAt time.Time // of the first change that no save has, or zero
	urgent    bool      // that must not wait for a checkpoint
	underWay  bool
	state     []byte // as JSON, after the last handler of a room that saves every change

	sent  []storage.Letter
	read  []int64
	seats map[string]bool // by player: whether its seat lasts

	entry      *storage.Entry // the last that a save has had; nil if the store may have any
	clearSeats bool           // the store's are of a room that was lost
	clearState bool           // the store's must not come back after a crash
}

func (s *saving) noteChange(now time.Time) {
	if s.changedAt.IsZero() {
		s.changedAt = now
	}
}

func (s *saving) noteSeat(player string, lasting bool) {
	if s.seats == nil {
		s.seats = map[string]bool{}
	}
	s.seats[player] = lasting
}

// noteState sees whether a handler has changed the state.
func (r *Room) noteState() {
	if state := r.encodeState(); !bytes.Equal(state, r.saving.state) {
		r.saving.state = state
		r.saving.noteChange(r.now)
	}
}

func (r *Room) encodeState() []byte {
	state, err := json.Marshal(r.state)
	if len(state) > maxState {
		err = fmt.Errorf("it has over %d MiB", maxState>>20)
	}
	if err != nil {
		must(fmt.Errorf("the room's state cannot be stored: %w", err))
	}
	return state
}

// checkpointAt is when a change must be stored, or zero.
func (r *Room) checkpointAt() time.Time {
	switch s := &r.saving; {
	case s.changedAt.IsZero(), s.underWay, r.kind.saves != Checkpoints:
		return time.Time{}
	default:
		return s.changedAt.Add(runner.CheckpointEvery)
	}
}

// needsSave reports whether the room has anything that must be stored now.
func (r *Room) needsSave() bool {
	s := &r.saving
	if at := r.checkpointAt(); !at.IsZero() && !r.now.Before(at) || r.isGated() && !s.changedAt.IsZero() {
		return true
	}
	return s.urgent || s.clearState || len(s.sent) > 0 || len(s.read) > 0 || len(s.seats) > 0 || r.isEntryStale()
}

func (r *Room) entry() storage.Entry {
	if !r.ledger.Public { // so that its players cause no saves
		return storage.Entry{Locked: r.ledger.Locked}
	}
	return storage.Entry{Public: true, Locked: r.ledger.Locked, Labels: r.ledger.Labels, Players: len(r.seats.players), Size: r.kind.size}
}

func (r *Room) isEntryStale() bool {
	stored := r.saving.entry
	if stored == nil {
		return r.state != nil
	}
	now := r.entry()
	return now.Public != stored.Public || now.Locked != stored.Locked || now.Players != stored.Players || !maps.Equal(now.Labels, stored.Labels)
}

// releaseIfStored lets out what no change holds back.
func (r *Room) releaseIfStored() {
	if len(r.output.held) > 0 && !r.saving.underWay && !r.needsSave() {
		r.output.release(len(r.output.held))
	}
}

func (r opening) TakeSave(last bool) *storage.Save {
	if !last && !r.needsSave() {
		return nil
	}
	s := &r.saving
	named := &storage.NamedSave{ClearSeats: s.clearSeats || r.ledger.Closed}
	if r.isEntryStale() {
		named.Entry = new(r.entry())
		s.entry = named.Entry
	}
	for _, player := range slices.Sorted(maps.Keys(s.seats)) {
		if s.seats[player] && !r.ledger.Closed {
			named.Seated = append(named.Seated, player)
		} else {
			named.Unseated = append(named.Unseated, player)
		}
	}
	save := &storage.Save{Sent: s.sent, Read: s.read}
	if last {
		named.Parting = r.parting()
	}
	switch {
	case r.state == nil, last && named.Parting.Delete:
	case last, r.kind.saves != NoSaves:
		save.Checkpoint = r.snapshot()
	case s.clearState:
		save.Checkpoint = []byte{}
	}
	if last || named.ClearSeats || named.Entry != nil || len(s.seats) > 0 {
		save.Named = named
	}
	*s = saving{underWay: true, state: s.state, entry: s.entry}
	r.output.covered = len(r.output.held)
	return save
}

func (r *Room) parting() *storage.Parting {
	switch due := r.due(); {
	case len(r.ledger.Calls) > 0, r.isLive() && slices.ContainsFunc(r.seats.players, (*Player).Connected):
		return &storage.Parting{} // the next owner has work at once
	case r.state == nil, r.isOver():
		return &storage.Parting{Delete: true}
	default:
		return &storage.Parting{WakeIn: max(0, due.Sub(r.now))}
	}
}

func (r opening) Saved() {
	r.saving.underWay = false
	r.output.release(r.output.covered)
	r.output.covered = 0
	r.releaseIfStored()
}
