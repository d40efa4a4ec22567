package runner

import (
	"context"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

// Type is a kind of room. It is safe for concurrent use.
type Type interface {
	// Check returns the fault of a stored character that its rooms cannot read. No room is given such a one.
	Check(c storage.Character) error
	// Open makes a room from its state, whose characters are in it with no connection. An error
	// should name the row that has the fault. The room may use out only on its own goroutine, and sends frames only in its steps or, to those who have left, in Saved.
	Open(id storage.RoomID, state storage.State, out Output) (Room, error)
}

// Room is a game's side of one room. One goroutine makes every call, and none may block.
type Room interface {
	// LastRan is the time of the last turn before its state was stored, or zero if that is unknown.
	LastRan() time.Time
	// Step runs one tick. It may not keep any part of the turn but the Joins.
	Step(turn *Turn)
	// TakeSave returns what has to be stored now, or nil. With checkpoint, it adds
	// all else and is never nil. The runner fills in Left, keeps Delete only in an empty room's last, and stores the save on another
	// goroutine while the room goes on. It calls Saved before it takes the next.
	TakeSave(checkpoint bool) *storage.Save
	// Saved says that the latest save that was not nil is stored, so its changes may be shown.
	Saved()
	// Outdated reports whether the room should be stored and opened again, because its type has changed.
	Outdated() bool
	// Draw fills in how the room looks, and adds what never changes only if that is asked for.
	Draw(picture *inspect.Picture, backdrop bool)
	// Close is the last call. A room that is stuck in a step gets it only if that returns.
	Close()
}

// Turn is all that reaches a room in one tick. A room handles its parts in this order.
type Turn struct {
	// Now is the node's time, which can leap either way when its clock is corrected.
	Now time.Time
	// CannotSave is true while the database fails. What would have to be stored should be refused.
	CannotSave bool

	Joins []storage.Character
	// Letters are to the room or its characters. Each comes once in a character's stay, or an opening, until a save has it as Read.
	Letters  []storage.Letter
	Connects []Connect
	Inputs   []Input // only of connections that have been sent a whole view
	Drops    []int64 // characters that no longer have a connection
	Leaves   []int64 // characters that must be gone after this step, with their last state in the next save

	Notices []link.Notice // what rooms have published, this one among them
}

// Connect is a new link to a character that is in the room or among the Joins. It is owed a whole view.
type Connect struct {
	Character int64
	Packed    bool   // see link.Claim
	Resumed   bool   // the same connection had the last link, so its sequences go on
	Token     string // a new guest's, which the client must be told with the view
}

// Input is an input and whose it is.
type Input struct {
	Character int64
	link.Input
}

// Output is how a room acts on the outside.
type Output interface {
	// Send gives a frame to a character's connection, if it has one. It is for Step to call, and the frame may wait until that returns.
	Send(character int64, frame link.Frame)
	// Depart says that the room has removed a character, whose last state is in the next save. Once
	// that is stored, its connection finds the room that its Place names. It can be sent frames until then.
	Depart(character int64)
	// Publish puts notices in a later turn of every room of every node, or loses them.
	Publish(notices []link.Notice)
	// Call runs work on a goroutine of its own, and then done between two steps. Both the context and the wait end with the opening.
	Call(work func(context.Context), done func())
}
