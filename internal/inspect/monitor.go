package inspect

import "time"

// Monitor counts what a node does. Its methods are called from many goroutines, some on the tick's path.
type Monitor interface {
	Ticked(took time.Duration, overran bool)
	Sent(kind PacketKind, bytes int)
	Refused(reason string)
	Saved(delay time.Duration)
	Count(event Event)
}

// Event is something that a Monitor only counts.
type Event uint8

// The events.
const (
	FellBehind       Event = iota // a slow client was made to skip to the present
	JoinTimedOut                  // a connection never asked to join
	RulePanicked                  // in one tick of one room, or in a room type's handler
	MessagesLost                  // between this node and another, once for each gap or silence
	CharacterRefused              // its rows cannot be read or written
	RoomFailed                    // its rows cannot be read or written, or it is stuck
	ClockStepped                  // the system's clock leapt
	AtMaxRooms                    // a room would have been made if need be, but the node has its most
	LetterSent                    // a command or a started call of the tile world is stored
	LetterHandled                 // one is removed, by the save that has its effects
	RuleFaulted                   // a room could not do as it was asked
	CallFailed                    // its work gave an error, panicked or ran out of time, or too many were waiting
	NoticesDropped                // in one tick of one room, as it published or read them
	GuestRefused                  // its connection or its address has made too many
	Events                        // how many there are
)

// PacketKind labels what is sent to a client.
type PacketKind uint8

// The kinds of packet.
const (
	PacketDictionary PacketKind = iota
	PacketHandshake
	PacketMapInit
	PacketGame
	PacketKinds // how many there are
)

func (k PacketKind) String() string {
	return [...]string{"dictionary", "handshake", "map_init", "game"}[k]
}
