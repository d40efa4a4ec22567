package relay

import (
	"encoding/json"

	"github.com/tilewire/tilewire/internal/wire"
)

// A Socket is what fetchSockets tells of one.
type Socket struct {
	ID        string          `json:"id"`
	Handshake Handshake       `json:"handshake"`
	Rooms     []string        `json:"rooms"`
	Data      json.RawMessage `json:"data"`
}

// A Handshake is Node's socket.handshake.
type Handshake struct {
	Headers     map[string]string `json:"headers"`
	Time        string            `json:"time"`
	Address     string            `json:"address"`
	CrossDomain bool              `json:"xdomain"`
	Secure      bool              `json:"secure"`
	Issued      int64             `json:"issued"`
	URL         string            `json:"url"`
	Query       map[string]any    `json:"query"` // a string, or a list if the key is repeated
	Auth        json.RawMessage   `json:"auth"`
}

// replyFields are those of every kind of reply. Node takes a missing list for a fault, so an empty one must not be nil.
type replyFields struct {
	Type        Kind            `json:"type,omitzero"`
	RequestID   string          `json:"requestId"`
	Sockets     any             `json:"sockets,omitzero"`
	Rooms       []string        `json:"rooms,omitzero"`
	Data        json.RawMessage `json:"data,omitzero"`
	ClientCount *int            `json:"clientCount,omitzero"`
	Packet      json.RawMessage `json:"packet,omitzero"`
}

// The replies never block, keep none of their arguments, and may be called from any goroutine.

// ReplyIDs answers ListSockets.
func (q Request) ReplyIDs(ids []string) {
	q.reply(replyFields{Sockets: append([]string{}, ids...)}, nil)
}

// ReplyRooms answers ListRooms.
func (q Request) ReplyRooms(rooms []string) {
	q.reply(replyFields{Rooms: append([]string{}, rooms...)}, nil)
}

// ReplySockets answers Fetch.
func (q Request) ReplySockets(sockets []Socket) {
	q.reply(replyFields{Sockets: append([]Socket{}, sockets...)}, nil)
}

// ReplyValue answers a ServerEvent with one JSON value, or with nil for undefined.
func (q Request) ReplyValue(value []byte, attachments [][]byte) {
	q.reply(replyFields{Type: ServerEvent, Data: value}, attachments)
}

// ReplyCount says how many sockets an Ask went to.
func (q Request) ReplyCount(n int) { q.reply(replyFields{Type: clientCount, ClientCount: &n}, nil) }

// ReplyAnswer passes on one socket's answer to an Ask, in the manner of ReplyValue.
func (q Request) ReplyAnswer(value []byte, attachments [][]byte) {
	q.reply(replyFields{Type: clientAnswer, Packet: value}, attachments)
}

// reply uses the channel that all share, on which a Node server listens whatever its publishOnSpecificResponseChannel.
func (q Request) reply(fields replyFields, attachments [][]byte) {
	if q.id == "" {
		return
	}
	fields.RequestID = q.id
	payload, err := json.Marshal(fields)
	if err == nil && len(attachments) > 0 {
		payload, err = wire.Pack(nil, payload, attachments)
	}
	m := ready{q.relay.prefix + "-response#" + q.Namespace + "#", payload}
	if err != nil {
		q.relay.published(m, false, err)
	} else {
		q.relay.broker.Publish(m)
	}
}

// ready is a [broker.Message] that needs no encoding.
type ready struct {
	channel string
	payload []byte
}

func (m ready) Channel() string          { return m.channel }
func (m ready) Size() int                { return len(m.payload) }
func (m ready) Payload() ([]byte, error) { return m.payload, nil }
