package inspect

import (
	"encoding/json"
	"slices"
	"time"
)

const (
	tapLasts = 5 * time.Second // after it was last read
	tapKeeps = 100             // packets
	// MaxShown is the bytes of the largest Message whose data is kept.
	MaxShown = 8 << 10
)

// Tap keeps the latest packets of a player whom an operator watches. A nil tap keeps nothing.
type Tap struct {
	packets []Packet
	count   int // of all that it has been given
	readAt  time.Time
}

// IsLive reports whether anyone still reads it.
func (t *Tap) IsLive() bool { return t != nil && time.Since(t.readAt) < tapLasts }

// Read returns the packets that follow the one with a number, and the number of the last.
func (t *Tap) Read(after int) (packets []Packet, last int) {
	t.readAt = time.Now()
	if after < 0 || after > t.count { // it is from an earlier tap
		after = 0
	}
	return slices.Clone(t.packets[max(0, len(t.packets)-(t.count-after)):]), t.count
}

// Keep adds a packet to a tap that is live.
func (t *Tap) Keep(packet Packet) {
	t.count++
	t.packets = append(t.packets[max(0, len(t.packets)+1-tapKeeps):], packet)
}

// Message is a Socket.IO packet, as an operator sees it.
type Message struct {
	Event     string          `json:"event"`
	Namespace string          `json:"namespace,omitempty"`
	Data      json.RawMessage `json:"data,omitempty"`
	Packed    bool            `json:"packed,omitempty"` // it was sent in that form, and Data is the JSON one
	Bytes     int             `json:"bytes"`
}

// KeepMessage is Keep for a Message. It leaves out data that is too large, or is not JSON.
func (t *Tap) KeepMessage(up bool, m Message) {
	if m.Bytes > MaxShown || !json.Valid(m.Data) {
		m.Data = nil
	}
	text, _ := json.Marshal(m) // its Data is valid
	t.Keep(Packet{Up: up, JSON: string(text)})
}
