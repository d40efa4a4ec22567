// Package message is what a connection's side and a room of a game's own type say over a stream.
//
// The first message up is a Hello, as JSON, and the rest are Inputs. Each frame down is a Kind and
// its body, or else empty, which ends a batch. The Tick of an empty one is the Sequence of the last
// input that the room has handled, so that the connection knows which to send again over a new link.
package message

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tilewire/tilewire/internal/storage"
)

// A connection waits while this much of what it has sent is unconfirmed. A room confirms a quarter of it even if it has nothing to say.
const (
	WindowInputs = 128
	WindowBytes  = 256 << 10
)

// Want is why a stream was made.
type Want string

// What a Hello can want.
const (
	Join   Want = "join"   // a seat, new or not
	Resume Want = "resume" // the seat that the player has
	Relink Want = "relink" // the stay that the connection has, which alone knows what inputs were handled
	Create Want = "create" // a room that does not exist yet
	Ask    Want = "ask"    // the answer to a message
)

// Hello starts a stream. The room answers it with a Reply.
type Hello struct {
	Want      Want   `json:"want"`
	Player    string `json:"player,omitempty"`
	Anonymous bool   `json:"anonymous,omitempty"` // no other connection can be this player
	Packed    bool   `json:"packed,omitempty"`    // the client has asked for that form
	// Connection is the same for all links of one stay of one client, or of one Create.
	Connection string          `json:"connection,omitempty"`
	Options    json.RawMessage `json:"options,omitempty"`
	Profile    json.RawMessage `json:"profile,omitempty"`
	// New is set if the room should be made, should it not exist.
	New *New `json:"new,omitempty"`
	// Message is the Packet of an Ask.
	Message []byte `json:"message,omitempty"`
}

// IsMatched reports whether the store has sent the player.
func (h Hello) IsMatched() bool { return h.New != nil && h.New.Matched }

// IsHello tells a Hello from an Input.
func IsHello(data []byte) bool { return len(data) > 0 && data[0] == '{' }

// New is how to make a room.
type New struct {
	Options json.RawMessage `json:"options,omitempty"`
	// Matched marks a player whom the store has sent, with a reservation. The room is then public, with these labels.
	Matched bool              `json:"matched,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
	// MustExist is set by a node that is too crowded to make the room after all.
	MustExist bool `json:"mustExist,omitempty"`
	// Reserved has the players who are on their way.
	Reserved []string `json:"reserved,omitempty"`
}

// Kind is the first byte of a frame.
type Kind = byte

// The kinds of frame.
const (
	KindPacket   Kind = iota // a Packet for the client
	KindVolatile             // the same, unless the client is behind
	KindReply                // a Reply, as JSON
	KindReferral             // a Referral, as JSON
)

// Reply answers a Hello.
type Reply struct {
	Refusal Refusal `json:"refusal,omitempty"`
	Answer  []byte  `json:"answer,omitempty"` // a Packet
	// Of the inputs up to Handled, the room will answer only those with an ID in Pending.
	// It has just sent again all the answers that it has kept, so any others are lost.
	Handled int   `json:"handled,omitempty"`
	Pending []int `json:"pending,omitempty"`
}

// Referral sends a connection to join another room.
type Referral struct {
	ID      uint64          `json:"id"` // tells a repeat
	Room    storage.RoomID  `json:"room"`
	Options json.RawMessage `json:"options,omitempty"`
	New     *New            `json:"new,omitempty"`
}

// Refusal is an error that has crossed a stream, and so is only text.
type Refusal string

// The runtime's own refusals. Clients may compare them.
const (
	NoRoom      Refusal = "no such room"
	Full        Refusal = "the room is full"
	Locked      Refusal = "the room is locked"
	Exists      Refusal = "the room exists"
	Unavailable Refusal = "unavailable"
	Broken      Refusal = "broken"
	NotInRoom   Refusal = "not in a room"
	Failed      Refusal = "internal error"
	Misfit      Refusal = "invalid arguments"
)

// Outdated says that the room which the store has matched a player with has no place for it after all. No client gets it.
const Outdated Refusal = "the match is outdated"

func (r Refusal) Error() string { return string(r) }

// Is lets a game find its own errors again, by their text, also where %w has wrapped them.
func (r Refusal) Is(target error) bool { return strings.HasSuffix(": "+string(r), ": "+target.Error()) }

// RefusalOf returns an error's text, or nothing for nil.
func RefusalOf(err error) Refusal {
	if err == nil {
		return ""
	}
	return cmp.Or(Refusal(err.Error()), Failed)
}

// Err undoes RefusalOf.
func (r Refusal) Err() error {
	if r == "" {
		return nil
	}
	return r
}

// Frame returns one of a kind whose body is JSON.
func Frame(kind Kind, body any) []byte {
	text, _ := json.Marshal(body) // its raw parts came from Marshal
	return append([]byte{kind}, text...)
}

// Key makes 40 random bits into a room's key that players can read out: it has no 0, 1, I or O.
func Key(random uint64) string {
	const alphabet = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	var key [8]byte
	for i := range key {
		key[i], random = alphabet[random%uint64(len(alphabet))], random/uint64(len(alphabet))
	}
	return string(key[:])
}
