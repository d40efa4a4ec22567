package rooms

import (
	"sync/atomic"

	"github.com/tilewire/tilewire/internal/host"
)

// link joins one connection to one room. A connection gets a new one for each
// portal, handover or lost message, and what comes over an old one is ignored.
//
// If the room is on another node, each node has a link with the same id, and a
// peer carries between them.
type link struct {
	seat   host.Seat
	token  string // a new guest's, which its first private state tells it
	inputs *inputQueue
	ended  atomic.Uint32 // an ending

	session *session // if the connection is on this node
	peer    *peer    // if the connection or the room is on another
	id      uint64
	shown   atomic.Bool // the client has had a map init over this link
}

// ending is how a connection ends its link.
type ending = uint32

const (
	dropped ending = iota + 1 // the character keeps its place for the grace time
	left                      // the client said goodbye
)

// dismissal is how a room ends a link. All but moved are the protocol's words.
type dismissal string

const (
	moved    dismissal = "moved" // the connection must look for its seat again
	replaced dismissal = "replaced"
	kicked   dismissal = "kicked"
	draining dismissal = "draining"
)

// frameKind tells a session what it may skip for a slow client.
type frameKind uint8

const (
	frameTick    frameKind = iota
	frameMapInit           // and, right after it,
	frameState             // the complete private state
)

func (l *link) end(how ending) {
	if l.ended.CompareAndSwap(0, how) && l.session != nil && l.peer != nil {
		l.peer.sendEnd(l, how)
	}
}

func (l *link) dismiss(why dismissal) {
	if l.session != nil {
		l.session.dismissed(l, why)
	} else {
		l.peer.sendDismissal(l, why)
	}
}
