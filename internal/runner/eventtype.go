package runner

import (
	"context"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

// EventType has rooms that step whenever something reaches them, and seat their
// own players. Their links are streams. It is safe for concurrent use.
type EventType interface {
	// Open makes a room from its checkpoint, which is empty if it has stored none.
	// The room may use out in Step and Saved, and only then.
	Open(id storage.RoomID, checkpoint []byte, now time.Time, out Outlet) (EventRoom, error)
}

// EventRoom is a game's side of one such room. One goroutine makes every call, and none may block.
type EventRoom interface {
	// Step may not keep any part of the events.
	Step(now time.Time, events []Event) Needs
	// TakeSave returns what has to be stored now, or nil. The last is never nil, and has a Parting.
	// The runner stores it on another goroutine, and calls Saved before it takes the next.
	TakeSave(last bool) *storage.Save
	Saved()
	// Inspect is asked about this room alone, and changes nothing. The runner fills in the Status.
	// If it reports a player as Kicked, the next step has that event.
	Inspect(q inspect.Question) Report
	// Close is the last call of this opening.
	Close()
}

// Event is one thing that reaches a room.
type Event struct {
	Kind EventKind `json:"kind"`
	ID   int64     `json:"id"`
	Data []byte    `json:"data,omitempty"`
}

// EventKind says what an Event's ID and Data are.
type EventKind string

// The kinds of event. Streams are numbered from 1 in each opening.
const (
	Message EventKind = "message" // a stream's next
	HungUp  EventKind = "hung-up" // a stream's connection has ended
	Cut     EventKind = "cut"     // a stream has ended, and its connection may make another
	Letter  EventKind = "letter"  // comes again in a later opening, unless a save has it as Read
	Result  EventKind = "result"  // of a Call
	Kick    EventKind = "kick"    // an operator removes the player with that Character
)

// Needs is what a room wants after a step.
type Needs struct {
	WakeAt  time.Time // a step by then; zero for none
	Paused  bool      // no step while a save is under way, since too much waits for it
	Done    bool      // to be closed
	Overran bool      // it has skipped a tick
	Players int       // how many it has, for operators
}

// Outlet is how a room acts on the outside. It ignores a stream that has ended.
type Outlet interface {
	Send(stream int64, frame link.Frame)
	Dismiss(stream int64, why link.Dismissal)
	// Progress says that the step is not stuck, however long it has taken so far.
	Progress()
	// Call runs work on a goroutine of its own, and gives the room its result as an event. The context ends with the opening.
	Call(id int64, work func(context.Context) []byte)
}
