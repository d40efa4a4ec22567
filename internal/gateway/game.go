package gateway

import (
	"encoding/json"
	"net/url"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

// Game is what a gateway must know of a game: how its clients speak. It is safe for concurrent use.
type Game interface {
	// Protocol is that of this node's rooms.
	Protocol() *Protocol
	// ParseProtocol reads the Description of another node's, whose version of the game differs.
	ParseProtocol(description []byte) (*Protocol, error)
	// ReadHello reads what a client says as it connects. The error's text is the connect error.
	// If the client names a room that this node lacks, elsewhere looks for it on the others.
	ReadHello(auth json.RawMessage, query url.Values, elsewhere func(name string) (storage.Offer, bool)) (Hello, error)
	// Start names the rooms for a character that has nowhere else to go.
	Start() string
}

// Hello is what a client says as it connects.
type Hello struct {
	Token  string // empty for a new guest
	Packed bool   // see link.Claim

	// These count only for an identity that has no character yet.
	Guest   string // beside an account's token, that of a guest whose character it takes
	Name    string
	Start   string // the name of its first room
	Traits  []byte
	Refusal error // its connect error, if it asks for what no new character can have
}

// Protocol is what a client and its room must agree on, in one version of a
// game. A connection has one for its whole life, and it is that of its room's node.
type Protocol struct {
	Version     string // a digest of Description
	Description []byte

	Describe, Join Reply // a client asks for these in turn, and the second makes it join
	InputEvent     string
	// ReadInputs queues the inputs in the argument of an InputEvent.
	ReadInputs func(arg []byte, into *link.Queue)
	// Farewell returns the event that tells a client why its connection is about to end.
	Farewell func(tick int, why string) []byte
}

// Reply is the fixed answer to an event.
type Reply struct {
	Event string
	Emit  []byte // the answer as an event
	Ack   []byte // the answer as the arguments of an acknowledgement
	Kind  inspect.PacketKind
}
