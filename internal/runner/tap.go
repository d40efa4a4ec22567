package runner

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
)

const (
	tapLasts = 5 * time.Second // after it was last read
	tapKeeps = 100             // packets
)

// tap keeps the latest packets of a player whom an operator watches. A nil tap keeps nothing.
type tap struct {
	packets []inspect.Packet
	count   int // of all that it has been given
	readAt  time.Time
}

func (t *tap) isLive() bool { return t != nil && time.Since(t.readAt) < tapLasts }

// read returns the packets that follow the one with a number, and the number of the last.
func (t *tap) read(after int) (packets []inspect.Packet, last int) {
	t.readAt = time.Now()
	if after < 0 || after > t.count { // it is from an earlier tap
		after = 0
	}
	return slices.Clone(t.packets[max(0, len(t.packets)-(t.count-after)):]), t.count
}

// noteFrame leaves out a frame that holds the player's token.
func (t *tap) noteFrame(frame []byte, token string) {
	if t.isLive() && (token == "" || !bytes.Contains(frame, []byte(token))) {
		t.keep(inspect.Packet{JSON: string(frame)})
	}
}

func (t *tap) noteInput(in link.Input) {
	if !t.isLive() {
		return
	}
	packet, err := json.Marshal(struct {
		Sequence int             `json:"sequence,omitempty"`
		Action   string          `json:"action"`
		Value    json.RawMessage `json:"value,omitempty"`
	}{in.Sequence, in.Action, in.Value})
	if err == nil {
		t.keep(inspect.Packet{Up: true, JSON: string(packet)})
	}
}

func (t *tap) keep(packet inspect.Packet) {
	t.count++
	t.packets = append(t.packets[max(0, len(t.packets)+1-tapKeeps):], packet)
}
