package runner

import (
	"bytes"
	"encoding/json"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
)

// noteFrame leaves out a frame that holds the player's token.
func noteFrame(t *inspect.Tap, frame link.Frame, token string) {
	switch {
	case !t.IsLive(), token != "" && bytes.Contains(frame.Data, []byte(token)):
	case frame.Plain != nil:
		t.Keep(inspect.Packet{JSON: string(frame.Plain), Packed: string(frame.Data)})
	default:
		t.Keep(inspect.Packet{JSON: string(frame.Data)})
	}
}

func noteInput(t *inspect.Tap, in link.Input) {
	if !t.IsLive() {
		return
	}
	packet, err := json.Marshal(struct {
		Sequence int             `json:"sequence,omitempty"`
		Action   string          `json:"action"`
		Value    json.RawMessage `json:"value,omitempty"`
	}{in.Sequence, in.Action, in.Value})
	if err == nil {
		t.Keep(inspect.Packet{Up: true, JSON: string(packet)})
	}
}
