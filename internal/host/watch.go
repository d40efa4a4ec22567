package host

import (
	"time"

	"github.com/tilewire/tilewire/world"
)

// PacketKind labels what is sent to a client.
type PacketKind uint8

// The kinds of packet.
const (
	PacketDictionary PacketKind = iota
	PacketHandshake
	PacketMapInit
	PacketGame
	PacketKinds
)

func (k PacketKind) String() string {
	return [...]string{"dictionary", "handshake", "map_init", "game"}[k]
}

// Monitor is told what rooms do. Its methods are called from many goroutines, some on the tick's path.
type Monitor interface {
	Ticked(took time.Duration, overran bool)
	Sent(kind PacketKind, bytes int)
	Refused(reason world.Refusal)
	Saved(delay time.Duration)
	FellBehind()
	JoinTimedOut()
	RulePanicked()
}

// Recorder keeps what one opening of a room needs to be replayed. Only the room's goroutine calls it.
type Recorder interface {
	// Stepped is called after each step, and may not keep turn.
	Stepped(turn world.Turn)
	Close()
}

// Question is what an operator asks of a node. The zero value asks for the status of every room.
type Question struct {
	Room      *Room `json:"room,omitempty"`      // for a Picture of this one alone
	Epoch     int64 `json:"epoch,omitempty"`     // of a Picture whose walls the asker has
	Character int64 `json:"character,omitempty"` // for the packets of this player in the room
	After     int   `json:"after,omitempty"`     // that follow an earlier Picture's LastPacket
	Kick      bool  `json:"kick,omitempty"`      // or, in place of all that, for its removal
}

// Answer is a node's reply to a Question.
type Answer struct {
	Connected int          `json:"connected"` // clients of this node that have joined, wherever their rooms run
	Rooms     []RoomStatus `json:"rooms"`
	Picture   *Picture     `json:"picture,omitempty"` // nil if the room does not run here
	Kicked    bool         `json:"kicked,omitempty"`
}

// RoomStatus sums up an open room.
type RoomStatus struct {
	Room       Room  `json:"room"`
	Stalled    bool  `json:"stalled,omitempty"` // it did not reply in time, so the rest is unknown
	Players    int   `json:"players"`           // the dropped included
	Tick       int   `json:"tick"`
	TickMicros int64 `json:"tickMicros"` // how long the latest took
	Bytes      int64 `json:"bytes"`      // sent since it opened
}

// Picture is a room as it is now.
type Picture struct {
	Epoch    int64    `json:"epoch"` // an edited map comes with a new one
	Width    int      `json:"width"`
	Height   int      `json:"height"`
	Blocked  []byte   `json:"blocked,omitempty"` // a bit for each tile, row by row, lowest first
	Entities []Figure `json:"entities"`

	Packets    []Packet `json:"packets,omitempty"`
	LastPacket int      `json:"lastPacket"` // how many there have been since the watching began
}

// Figure is an entity in a Picture.
type Figure struct {
	ID        int    `json:"id"`
	Type      string `json:"type"`
	X         int    `json:"x"`
	Y         int    `json:"y"`
	Name      string `json:"name,omitempty"`
	Character int64  `json:"character,omitempty"` // below 2⁵³
	Dropped   bool   `json:"dropped,omitempty"`
}

// Packet is an event that a watched player was sent, or an input of its. It never holds a token.
type Packet struct {
	Up   bool   `json:"up,omitempty"` // an input, as {sequence, action, value}
	JSON string `json:"json"`
}
