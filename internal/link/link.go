// Package link is what passes between a connection and a room: inputs one way,
// frames the other, and how either side ends it. The gateway makes links, the
// runner takes them, and the mesh carries them between nodes.
package link

import (
	"errors"
	"sync/atomic"

	"github.com/tilewire/tilewire/internal/storage"
)

// ErrUnavailable is the connect error of a client that may get in later. A check of tokens returns it when it cannot tell.
var ErrUnavailable = errors.New("unavailable")

// Claim says which character a connection plays, and where it expects to find it.
type Claim struct {
	Room      storage.RoomID
	Character int64
	Login     int64  // of two claims to a character, the higher wins
	Token     string // a new guest's, for the room to tell the client
	// Late is not 0 if this connection was held up while a second one logged in, so that nobody knows
	// which is newer. Login is then the second one's number, and Late is this connection's own.
	Late int64
	// Packed asks for frames in the packed form. A room on an older binary sends JSON, which such a client reads too.
	Packed bool
	// Stream marks a connection with no character, to a room that does not wait for ticks.
	// Its inputs are messages that leave at once, and a loss of any ends the link.
	Stream bool
}

// YieldsTo reports whether a claim must give way to another with the same Login, if that one is connected.
func (c Claim) YieldsTo(other Claim) bool {
	return c.Late != 0 && (other.Late == 0 || other.Late > c.Late)
}

// SameConnection reports whether two claims to a character are from one connection.
func (c Claim) SameConnection(other Claim) bool {
	return c.Login == other.Login && c.Late == other.Late
}

// Link joins one connection to one room. A connection makes a new one whenever
// it needs a whole view again, and ignores what comes over an old one.
type Link struct {
	Inputs *Queue
	Client Client
	ending atomic.Uint32
	Claim
	listener atomic.Pointer[listener] // of a stream
}

// Client is the connection's end of a link. Neither method blocks.
type Client interface {
	Deliver(l *Link, frame Frame)
	// Dismiss ends the link from the room's side.
	Dismiss(l *Link, why Dismissal)
}

// Dismissal is why a room's side ends a link.
type Dismissal string

// After these the connection goes on, and makes a new link.
const (
	Lost     Dismissal = "lost"     // messages between the two nodes were lost; the room is where it was
	Moved    Dismissal = "moved"    // the room does not run on that node; the seat is still in it
	Unseated Dismissal = "unseated" // the character has no seat in that room
	Failed   Dismissal = "failed"   // a named room opens again after a fault, which an input may have caused
)

// After these the connection ends. The values are words of the wire.
const (
	Replaced Dismissal = "replaced" // the character has a newer login
	Kicked   Dismissal = "kicked"
	Banned   Dismissal = "banned"
	Deleted  Dismissal = "deleted"
	Broken   Dismissal = "broken" // the character or the room cannot be run, and the log says why
)

// Ending is how a connection's side ends a link.
type Ending uint32

// The endings.
const (
	Open       Ending = iota // it has not ended
	Dropped                  // the character keeps its place for the grace time
	Left                     // the client said goodbye
	Superseded               // the connection is making a new link, which gets its further inputs
)

// End ends the link from the connection's side, unless it has ended. A room that ticks finds out in its next.
func (l *Link) End(how Ending) {
	if l.ending.CompareAndSwap(uint32(Open), uint32(how)) {
		l.announce()
	}
}

// Ending tells how the connection's side has ended the link.
func (l *Link) Ending() Ending { return Ending(l.ending.Load()) }

// Dismiss ends the link from the room's side.
func (l *Link) Dismiss(why Dismissal) { l.Client.Dismiss(l, why) }
