package inspect

import "time"

// Census sums up a node's rooms of a game's own types, which are too many to list.
type Census struct {
	Types         map[string]Count `json:"types"`
	Found         int              `json:"found"`         // how many rooms the Question's Search matches
	Bytes         int64            `json:"bytes"`         // sent by all, since the node started
	SlowestMicros int64            `json:"slowestMicros"` // of the rooms' latest steps, if they were in the last second
}

// Count sums up some rooms.
type Count struct {
	Rooms   int `json:"rooms"`
	Players int `json:"players"` // the dropped included
	Stalled int `json:"stalled,omitempty"`
}

// Add counts a room under its name.
func (c *Census) Add(room RoomStatus) {
	count := c.Types[room.Room.Name]
	count.Rooms, count.Players = count.Rooms+1, count.Players+room.Players
	if room.Stalled {
		count.Stalled++
	}
	c.Types[room.Room.Name] = count
}

// Contents is what a room of a game's own type holds, besides its players.
type Contents struct {
	State      string `json:"state"` // the start of its JSON; empty until the room is created
	StateBytes int    `json:"stateBytes"`
	Fault      string `json:"fault,omitempty"` // why it has no JSON

	Size       int               `json:"size,omitempty"`
	Public     bool              `json:"public,omitempty"`
	Locked     bool              `json:"locked,omitempty"`
	Closed     bool              `json:"closed,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
	Calls      int               `json:"calls,omitempty"`  // under way
	Timers     []Timer           `json:"timers,omitempty"` // the earliest
	TimerCount int               `json:"timerCount,omitempty"`
}

// Timer is a message that a room has sent itself for later.
type Timer struct {
	At      time.Time `json:"at"`
	Message string    `json:"message"` // the start of its JSON
}
