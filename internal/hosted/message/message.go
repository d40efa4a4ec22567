// Package message is what passes between a hosted game's front, its copies and their processes.
//
// A message is a byte for its kind, and then its payload. Between the front and a copy, it is
// an input or a frame of a link. Over the pipe between a copy and its process, where a connection
// is a number, it goes like this, with words of four bytes, lowest first:
//
//	to the process    size of the message, connection, message
//	from the process  size of the batch, and then for each message:
//	                  count of connections, connections, size of the message, message
//
// Nodes of two builds exchange these, so a reader skips the kinds and the fields that it does not know.
package message

import (
	"net/http"
	"net/netip"

	"github.com/vmihailenco/msgpack/v5"
)

// A Kind is the first byte of a message. The preloaded script has the same letters.
type Kind = byte

// Either way.
const (
	Text   Kind = 't'
	Binary Kind = 'b'
	Close  Kind = 'c' // with the reason, on its way to the game, which sends one back
	Sync   Kind = 's' // only on the pipe; the process sends it back behind all that it has sent
)

// Towards the game.
const (
	Ask       Kind = 'r' // a Request, which the copy makes over HTTP
	Pinged    Kind = 'p'
	Ponged    Kind = 'q'
	Upgraded  Kind = 'u'
	Congested Kind = 'f' // the client is not keeping up, so volatile emits should pass it by
	Drained   Kind = 'd'
	Kick      Kind = 'k' // only on the pipe
)

// From the game.
const (
	Opened Kind = 'o' // Terms, as JSON; it comes before the Answer to the handshake
	Answer Kind = 'a' // a Response
	Credit Kind = 'w' // a uvarint: so much of the Window is free again
	Hello  Kind = 'h' // only on the pipe
	Vitals Kind = 'v' // only on the pipe
)

// Window is the Cost of the messages that one connection may have on their way to a process. One more may start below it.
const Window = 64 << 10

// The faults of a client that the game's Close may name.
const (
	BadPacket = "packet"  // the game closed while it read one
	NoPacket  = "silence" // the client should have spoken first, and has not
)

// Cost is what a message takes of the Window. An Ask or a Close takes nothing.
func Cost(payload []byte) int { return len(payload) + 64 }

// Visit says whose a request to the game is.
type Visit struct {
	Address string         `json:"address"`
	Port    int            `json:"port"`
	Secure  bool           `json:"secure"`
	Local   netip.AddrPort `json:"local"` // where it has reached tilewire

	// Only of a request to Socket.IO.
	Connection uint32 `json:"connection,omitempty"`
	Handshake  bool   `json:"handshake,omitempty"`
	Prefix     string `json:"prefix,omitempty"` // for the session's id
	Direct     bool   `json:"direct,omitempty"` // it is for the game's engine, whatever its path
}

// Request is a request to Socket.IO, without its body. The first of a connection is its handshake.
type Request struct {
	ID                int
	Method, URI, Host string
	Header            http.Header
	Visit             Visit
}

// Response is the game's answer to a Request.
type Response struct {
	ID     int
	Passed bool // the game's engine has let a request of an open session through
	Status int  // 0 if the game gave no answer
	Header http.Header
	Body   []byte
}

// Terms are what the game's engine has opened a session on. Times are in milliseconds.
type Terms struct {
	ID, Open                                  string // Open is the JSON of the open packet
	PingInterval, PingTimeout, UpgradeTimeout int
	MessageSize                               int
	Protocol                                  int // of Engine.IO
	Latin1                                    bool
	Screen                                    bool // the game has middleware or a listener that sees every poll
}

// Encode makes a message of a Request or a Response. It is not JSON, since a header need not be UTF-8.
func Encode[T Request | Response](kind Kind, v T) []byte {
	payload, _ := msgpack.Marshal(v) // neither holds anything that can fail
	return append([]byte{kind}, payload...)
}

// Decode undoes Encode, given the payload.
func Decode[T Request | Response](payload []byte) (v T, err error) {
	err = msgpack.Unmarshal(payload, &v)
	return v, err
}
