package rooms

import (
	"crypto/rand"
	"encoding/json"
	"hash/crc32"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/recording"
	"github.com/tilewire/tilewire/internal/runner"
)

// recordedRoom is how a recording starts: a room between two steps, with what a save leaves out and a step depends on.
type recordedRoom struct {
	Now      time.Time       `json:"now"`
	Snapshot json.RawMessage `json:"snapshot,omitempty"` // none until the room is created
	LastID   int64           `json:"lastID,omitempty"`
	Seed     []byte          `json:"seed"`

	// Settings may have chosen these.
	Period time.Duration `json:"period,omitempty"`
	Grace  time.Duration `json:"grace,omitempty"`

	Stays     []recordedStay `json:"stays,omitempty"` // in the order of the snapshot's
	NextLapse time.Time      `json:"nextLapse,omitzero"`
	LastTick  time.Time      `json:"lastTick,omitzero"`
	NextTick  time.Time      `json:"nextTick,omitzero"`
}

type recordedStay struct {
	Stream       int64     `json:"stream,omitempty"`
	AwaitedUntil time.Time `json:"awaitedUntil,omitzero"`
}

// recordedOpening is an opening that keeps each step in which anything may have happened.
type recordedOpening struct {
	opening
	recorder *recording.NamedRecorder
}

func (g wiredGame) Record(folder *recording.Folder) { g.recordings = folder }

// recorded leaves an opening as it is unless the node records.
func (r opening) recorded() runner.EventRoom {
	if r.game.recordings == nil {
		return r
	}
	return recordedOpening{r, r.game.recordings.RecordNamed(r.id)}
}

func (r recordedOpening) Step(now time.Time, events []runner.Event) runner.Needs {
	due, nextTick, existed := earliest(r.due(), r.nextTick), r.nextTick, r.state != nil
	busy := len(events) > 0 || !due.IsZero() && !now.Before(due)
	// Until a room exists, each start replaces the last, so that asking for rooms that do not makes no files.
	taping := existed && !r.recorder.NeedsStart() || busy && r.startFile()
	needs := r.opening.Step(now, events)
	if taping && (existed || r.state != nil) && (busy || !r.nextTick.Equal(nextTick)) {
		r.recorder.Stepped(r.now, events, r.hash())
	}
	needs.WakeAt = earliest(needs.WakeAt, r.recorder.Flush(r.now))
	return needs
}

func (r recordedOpening) Close() {
	r.recorder.Close()
	r.opening.Close()
}

// startFile gives the room a new seed, since a replay cannot know how much of the last has been used.
func (r recordedOpening) startFile() (started bool) {
	start := recordedRoom{
		Now: r.now, LastID: r.ledger.LastID, Seed: make([]byte, len(r.seed)), Period: r.kind.period, Grace: r.kind.grace,
		NextLapse: r.seats.nextLapse, LastTick: r.lastTick, NextTick: r.nextTick,
	}
	if r.state != nil {
		if err := caught(func() { start.Snapshot = r.snapshot() }); err != nil {
			r.game.sampled.Warn("a room is not recorded", zap.Stringer("room", r.id), zap.Error(err))
			return false
		}
	}
	for _, s := range r.stays() {
		start.Stays = append(start.Stays, recordedStay{s.stream, s.awaitedUntil})
	}
	_, _ = rand.Read(start.Seed) // it never fails
	r.reseed([32]byte(start.Seed))
	text, _ := json.Marshal(start) // its snapshot came from Marshal
	r.recorder.Start(text)
	return true
}

func (r *Room) stays() (all []*stay) {
	for _, p := range r.seats.players {
		all = append(all, p.seat.Stays...)
	}
	return all
}

// reseed also holds for a source that the game has kept.
func (r *Room) reseed(seed [32]byte) {
	kept := r.rand
	if r.seed, r.rand = seed, nil; kept != nil {
		*kept = *r.Rand()
		r.rand = kept
	}
}

// hash covers the game's state and who is seated. It leaves out the runtime's own, which later releases may keep in other ways.
func (r *Room) hash() uint32 {
	state, _ := r.stateAsJSON() // one that has no JSON form counts as empty
	size := 0
	for _, p := range r.seats.players {
		size += 1 + len(p.ID())
	}
	ids := make([]byte, 0, size)
	for _, p := range r.seats.players {
		ids = append(append(ids, 0), p.ID()...)
	}
	return crc32.Update(crc32.ChecksumIEEE(state), crc32.IEEETable, ids)
}
