package relay

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"

	"github.com/tilewire/tilewire/internal/wire"
)

const eventType = 2

// Redis bounds a message's size, and its JSON is at most some times that. The depth is over what a client may send.
var limits = wire.Limits{Size: math.MaxInt, Depth: 1024, Attachments: math.MaxInt}

var errNotEvent = errors.New("not a broadcast of an event")

// A broadcast is the MessagePack list [uid, packet, selection] on the channel
// "PREFIX#NAMESPACE#", followed by "ROOM#" if there is just one.
func (b Broadcast) channel(prefix string) string {
	if len(b.Rooms) == 1 {
		return prefix + "#" + b.Namespace + "#" + b.Rooms[0] + "#"
	}
	return prefix + "#" + b.Namespace + "#"
}

type packet struct {
	Type      int             `json:"type"`
	Data      json.RawMessage `json:"data"` // never decoded, so its keys keep their order
	Namespace string          `json:"nsp"`
}

func (p packet) isEvent() bool { return p.Type == eventType && wire.IsEvent(p.Data) }

type selection struct {
	Rooms  names `json:"rooms"`
	Except names `json:"except"`
	Flags  struct {
		Volatile bool    `json:"volatile"`
		Timeout  float64 `json:"timeout,omitzero"` // in milliseconds
	} `json:"flags"`
}

func (s selection) broadcast() Broadcast {
	return Broadcast{Rooms: s.Rooms, Except: s.Except, Volatile: s.Flags.Volatile}
}

// names are those of rooms, for which Node programs also use numbers.
type names []string

func (n *names) UnmarshalJSON(text []byte) error {
	var list []json.RawMessage
	if err := json.Unmarshal(text, &list); err != nil {
		return err
	}
	for _, value := range list {
		name := string(value)
		if value[0] == '"' {
			_ = json.Unmarshal(value, &name) // a valid JSON string
		}
		*n = append(*n, name)
	}
	return nil
}

func encode(uid string, b Broadcast) ([]byte, error) {
	to := selection{Rooms: append(names{}, b.Rooms...), Except: append(names{}, b.Except...)}
	to.Flags.Volatile = b.Volatile
	text, err := json.Marshal([]any{uid, packet{eventType, b.JSON, b.Namespace}, to})
	if err != nil {
		return nil, err
	}
	return wire.Pack(nil, text, b.Attachments)
}

func decode(message []byte) (uid string, b Broadcast, err error) {
	text, attachments, err := wire.Unpack(message, limits)
	if err != nil {
		return "", b, err
	}
	var p packet
	var to selection
	parts := []any{&uid, &p, &to}
	if err := json.Unmarshal(text, &parts); err != nil || len(parts) != 3 || !p.isEvent() {
		return "", b, errors.Join(errNotEvent, err)
	}
	b = to.broadcast()
	b.Namespace, b.JSON, b.Attachments = cmp.Or(p.Namespace, "/"), p.Data, attachments
	return uid, b, nil
}
