// Package memsocket is a client's socket with no network, for tests of room types.
package memsocket

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"sync"

	"github.com/tilewire/tilewire/internal/roomtypes"
	"github.com/tilewire/tilewire/internal/values"
)

// Packet is an event or, unless its ID is wire.NoID, an acknowledgement. An attachment is a base64 string in it.
type Packet struct {
	ID   int
	List string
}

// Socket is a roomtypes.Socket. It is safe for concurrent use.
type Socket struct {
	id     string
	auth   json.RawMessage
	ctx    context.Context
	cancel context.CancelFunc
	take   func(list []byte, attachments [][]byte, id int) bool

	mu       sync.Mutex
	held     []Packet
	received []Packet
}

// Connect returns a socket that a game has accepted, or its connect error.
func Connect(game roomtypes.Game, id string, auth json.RawMessage) (*Socket, error) {
	s := &Socket{id: id, auth: auth}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	connected, err := game.Accept(s.ctx, s)
	if err != nil {
		s.cancel()
		return nil, err
	}
	connected()
	return s, nil
}

// Send is the client's side of an event, and reports whether the game knows it. Like a socket's reader, it may wait, and one goroutine calls it.
func (s *Socket) Send(list []byte, attachments [][]byte, id int) bool {
	return !s.Connected() || s.take(list, attachments, id)
}

// Receive returns what has reached the client since the last call.
func (s *Socket) Receive() (packets []Packet) {
	s.mu.Lock()
	defer s.mu.Unlock()
	packets, s.received = s.received, nil
	return packets
}

// Connected is false once either side has ended the socket.
func (s *Socket) Connected() bool { return s.ctx.Err() == nil }

// Hold implements roomtypes.Socket.
func (s *Socket) Hold(list []byte, attachments [][]byte, id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Connected() {
		s.held = append(s.held, Packet{id, string(values.Inline(list, attachments))})
	}
}

// Flush implements roomtypes.Socket.
func (s *Socket) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received, s.held = append(s.received, s.held...), nil
}

// Close ends the socket, from either side, after what was held.
func (s *Socket) Close() {
	s.Flush()
	s.cancel()
}

// Disconnect implements roomtypes.Socket.
func (s *Socket) Disconnect() { s.Close() }

// Intercept implements roomtypes.Socket.
func (s *Socket) Intercept(take func([]byte, [][]byte, int) bool) { s.take = take }

// Behind implements roomtypes.Socket.
func (*Socket) Behind() bool { return false }

// ID implements roomtypes.Socket.
func (s *Socket) ID() string { return s.id }

// Auth implements roomtypes.Socket.
func (s *Socket) Auth() json.RawMessage { return s.auth }

// Query implements roomtypes.Socket.
func (*Socket) Query() url.Values { return url.Values{} }

// Header implements roomtypes.Socket.
func (*Socket) Header() http.Header { return http.Header{} }

// Address implements roomtypes.Socket.
func (*Socket) Address() string { return "127.0.0.1" }
