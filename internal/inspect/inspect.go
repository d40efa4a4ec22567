// Package inspect is what an operator learns of running rooms: the questions of
// the dashboard with their answers, and the events that are counted.
package inspect

import "github.com/tilewire/tilewire/internal/storage"

// Question is what an operator asks of a node. The zero value asks for the status of its rooms.
type Question struct {
	Room      *storage.RoomID `json:"room,omitempty"`      // asks for a Picture of this room alone
	Epoch     int64           `json:"epoch,omitempty"`     // of a Picture whose walls the asker has
	Character int64           `json:"character,omitempty"` // asks for the packets of this player in the room
	After     int             `json:"after,omitempty"`     // leaves out the packets up to an earlier Picture's LastPacket
	Kick      bool            `json:"kick,omitempty"`      // removes Character, in place of giving a Picture

	// With a Census, only some rooms are listed.
	Search string          `json:"search,omitempty"` // leaves out those whose "type/key" lacks it, in either case
	Chosen *storage.RoomID `json:"chosen,omitempty"` // is listed whatever else is, if it runs here

	HealthOnly bool `json:"healthOnly,omitempty"` // leaves out the rooms, so that the answer waits for nothing
}

// Answer is a node's reply to a Question.
type Answer struct {
	Connected int          `json:"connected"` // clients of this node that have joined, wherever their rooms run
	Health    Health       `json:"health"`
	Rooms     []RoomStatus `json:"rooms"`
	Census    *Census      `json:"census,omitempty"`  // only of a game's own room types
	Picture   *Picture     `json:"picture,omitempty"` // nil if the room does not run here
	Kicked    bool         `json:"kicked,omitempty"`
	Traffic   []Traffic    `json:"traffic,omitempty"` // of a hosted game's copies on this node, since the node started
}

// RoomStatus sums up an open room.
type RoomStatus struct {
	Room       storage.RoomID `json:"room"`
	Stalled    bool           `json:"stalled,omitempty"` // it did not reply in time, so the rest is unknown
	Players    int            `json:"players"`           // the dropped included
	Tick       int            `json:"tick"`
	TickMicros int64          `json:"tickMicros"`        // how long the latest tick took
	Bytes      int64          `json:"bytes"`             // sent since the room opened
	Process    *Process       `json:"process,omitempty"` // only of a hosted game's copy, which has no ticks
}

// Picture is a room as it is now.
type Picture struct {
	// The room draws these.
	Width    int       `json:"width"`
	Height   int       `json:"height"`
	Blocked  []byte    `json:"blocked,omitempty"`  // the walls: a bit for each cell, row by row, lowest first
	Entities []Marker  `json:"entities"`           // in the order in which to draw them
	Contents *Contents `json:"contents,omitempty"` // in place of a map, in a room of a game's own type

	// The runner adds these.
	Epoch      int64    `json:"epoch"` // the walls change only with it
	Packets    []Packet `json:"packets,omitempty"`
	LastPacket int      `json:"lastPacket"` // how many there have been since the watching began
}

// Marker is an entity in a Picture. That of a hosted game's copy has only its connections: each has
// its session id as its Name, an Address, and a number that stands for it wherever a Character does.
type Marker struct {
	ID        int    `json:"id"`
	Type      string `json:"type"`
	X         int    `json:"x"`
	Y         int    `json:"y"`
	Name      string `json:"name,omitempty"`
	Address   string `json:"address,omitempty"`
	Character int64  `json:"character,omitempty"`
	Dropped   bool   `json:"dropped,omitempty"` // its character has no connection; the runner sets it
}

// Packet is an event that a watched player was sent, or an input of its. It never holds a token.
// Outside the tile world, it is a Message either way.
type Packet struct {
	Up   bool   `json:"up,omitempty"` // an input, as {sequence, action, value}
	JSON string `json:"json"`
	// Packed is the event as it was sent, if that was in the packed form.
	Packed string `json:"packed,omitempty"`
}
