package recording

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/url"
	"time"

	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

// maxKeyInName keeps a file's name within the 255 bytes that file systems allow.
const maxKeyInName = 64

type namedStart struct {
	Type string          `json:"type"`
	Key  string          `json:"key"`
	Step int             `json:"step"` // how many the opening's earlier files have
	Room json.RawMessage `json:"room"` // as package rooms describes it
}

type namedStep struct {
	Now    time.Time      `json:"now"`
	Events []runner.Event `json:"events,omitempty"`
	Hash   uint32         `json:"hash"`
}

// NamedRecorder follows one opening of a room of a game's own type. While the room is quiet, it holds no lines.
type NamedRecorder struct {
	tape
	room  storage.RoomID
	steps int
	due   time.Time // of the next handing over; zero while no step waits for one
}

// RecordNamed returns a recorder that writes nothing until it has a start and a step.
func (f *Folder) RecordNamed(room storage.RoomID) *NamedRecorder {
	return &NamedRecorder{tape: tape{folder: f}, room: room}
}

// Start begins a file with the room as it is before its next step.
func (r *NamedRecorder) Start(room json.RawMessage) {
	key := url.QueryEscape(r.room.Key)
	if len(key) > maxKeyInName {
		key = fmt.Sprintf("%s~%08x", key[:maxKeyInName], crc32.ChecksumIEEE([]byte(key)))
	}
	r.start(r.room.Name+"-"+key, fmt.Sprint("step", r.steps), newHeader(namedFormat, namedStart{r.room.Name, r.room.Key, r.steps, room}))
}

// Stepped adds a step that the room has just run. It does not keep the events.
func (r *NamedRecorder) Stepped(now time.Time, events []runner.Event, hash uint32) {
	r.steps++
	r.appendStep(namedStep{now, events, hash})
	if r.due.IsZero() {
		r.due = now.Add(handOverEvery)
	}
}

// Flush hands over the steps that have waited long enough. It returns when to call it again, or zero.
func (r *NamedRecorder) Flush(now time.Time) time.Time {
	if wait := r.due.Sub(now); wait <= 0 || wait > handOverEvery { // or the clock was put back
		r.handOver()
		r.due = time.Time{}
	}
	return r.due
}

// NamedRoom is a room of a game's own type, cut off from all but its recording.
type NamedRoom interface {
	// Step returns the hash of the state after it, or what would have stopped the room.
	Step(now time.Time, events []runner.Event) (hash uint32, err error)
	// State is for a person to read, as JSON.
	State() any
}

// Reopen makes a room from what NamedRecorder.Start was given.
type Reopen func(id storage.RoomID, room json.RawMessage) (NamedRoom, error)

// namedRoom is a replayed.
type namedRoom struct{ NamedRoom }

func (r *Replay) openNamed(start []byte, reopen Reopen) error {
	var s namedStart
	if json.Unmarshal(start, &s) != nil || s.Key == "" || s.Step < 0 {
		return errDamagedStart
	}
	if reopen == nil {
		return fmt.Errorf("it is of the room type %.64q, so replay it with that game's own binary", s.Type)
	}
	room, err := reopen(storage.RoomID{Name: s.Type, Key: s.Key}, s.Room)
	if err == nil {
		r.room, r.Name, r.Unit, r.At = namedRoom{room}, fmt.Sprintf("%s %q", s.Type, s.Key), "step", s.Step
	}
	return err
}

func (r namedRoom) replay(line []byte) (asRecorded bool, err error) {
	var s namedStep
	if err := json.Unmarshal(line, &s); err != nil {
		return false, err
	}
	hash, err := r.Step(s.Now, s.Events)
	if err != nil {
		return false, failure{err}
	}
	return hash == s.Hash, nil
}

func (r namedRoom) state() any { return r.State() }

func (namedRoom) whyItDiffers() string {
	return "the handlers are not the recorded ones, or they depend on more than the room, its stored state and its events"
}
