// Package host declares what rooms needs from the process around it: a store, a
// bus to other nodes, and someone to watch. It is internal so that none of this
// is promised to games.
package host

import (
	"context"
	"errors"
	"strconv"

	"github.com/tilewire/tilewire/world"
)

// Room names one instance of a map.
type Room struct {
	Map      string `json:"map"`
	Instance int    `json:"instance"`
}

func (r Room) String() string { return r.Map + "#" + strconv.Itoa(r.Instance) }

// Lease is a node's right to run a room. Each opening of the room has a higher epoch.
type Lease struct {
	Room  Room
	Epoch int64
}

// Arrival is a connection that wants its character in a room.
type Arrival struct {
	Identity string
	Login    int64 // from an earlier Seat of this connection; 0 makes a new login, which replaces all others

	// For an identity that has no character yet.
	Name, Map string

	RoomSize int
	// Resolve gives the map itself if the game has it, and else the start map.
	Resolve func(name string) string
}

// Seat is a character's place in a room. A character has at most one, and only that room may write it.
type Seat struct {
	Character, Login int64
	Room             Room
	Node             string // the room's owner
}

// The answers of a Store that trying again does not change.
var (
	ErrReplaced  = errors.New("the character has a newer login")
	ErrNotOwner  = errors.New("this node does not own the room")
	ErrNotSeated = errors.New("the character has no seat in the room")
)

// Store keeps characters and rooms, and decides who owns them. It is safe for
// concurrent use, and every call may be repeated after an error.
type Store interface {
	// Node is this node's id.
	Node() string
	// Failure is the error of the latest write, or nil.
	Failure() error
	// Knows reports whether an identity has a character.
	Knows(ctx context.Context, identity string) (bool, error)
	// Seat finds or makes a character's seat, and an owner for its room.
	Seat(ctx context.Context, a Arrival) (Seat, error)
	// Open starts a new epoch of a room that this node owns. The state has the characters that have entered.
	Open(ctx context.Context, room Room) (Lease, world.State, error)
	// Enter makes a seat lasting, and returns its character and the latest login.
	Enter(ctx context.Context, lease Lease, character int64) (c world.Character, login int64, err error)
	// Save stores s, unless a save with that serial, which counts from 1 in each epoch, is stored.
	Save(ctx context.Context, lease Lease, serial int64, s *world.Save) error
	// Release leaves a room without an owner.
	Release(ctx context.Context, lease Lease) error
	// Occupied gives an owner to each room that has players and none, and lists this node's that have players.
	Occupied(ctx context.Context) ([]Room, error)
}

// Bus carries messages between nodes. It may lose any, but keeps the order of the rest.
type Bus interface {
	// Send does not block, and keeps message.
	Send(node string, message []byte)
	// Messages yields what is sent to this node.
	Messages() <-chan []byte
}
