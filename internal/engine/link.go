package engine

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/zishang520/engine.io-go-parser/packet"
	"github.com/zishang520/engine.io/v2/transports"
	"github.com/zishang520/engine.io/v2/types"

	"github.com/tilewire/tilewire/internal/wire"
)

const (
	polling   = transports.POLLING
	websocket = transports.WEBSOCKET
)

// A link is what the Engine.IO module takes for a transport. It is always
// writable, so the module queues nothing and the outbox alone decides order.
type link struct {
	transports.Transport
	session *Session
	name    string
	probe   *webSocket // if the link was made for an upgrade

	// The module has one listener at a time for each event. In an emitter, these would cost a session 1 KB.
	onPacket, onDrain, onClose atomic.Pointer[types.Listener]
}

func newLink(s *Session, name string, probe *webSocket) *link {
	l := &link{Transport: transports.MakeTransport(), session: s, name: name, probe: probe}
	l.Prototype(l)
	l.SetWritable(true)
	return l
}

func (l *link) Name() string  { return l.name }
func (l *link) Protocol() int { return l.session.Version() }

// listener returns nil for an event that a link never emits.
func (l *link) listener(event types.EventName) *atomic.Pointer[types.Listener] {
	switch event {
	case "packet":
		return &l.onPacket
	case "drain":
		return &l.onDrain
	case "close":
		return &l.onClose
	}
	return nil
}

func (l *link) On(event types.EventName, listeners ...types.Listener) error {
	if slot := l.listener(event); slot != nil {
		slot.Store(new(listeners[0]))
	}
	return nil
}

// Once is only for "close", which a failed upgrade emits once.
func (l *link) Once(event types.EventName, listeners ...types.Listener) error {
	return l.On(event, listeners...)
}

func (l *link) RemoveListener(event types.EventName, _ types.Listener) bool {
	slot := l.listener(event)
	return slot != nil && slot.Swap(nil) != nil
}

func (l *link) Emit(event types.EventName, args ...any) {
	if listener := l.listener(event).Load(); listener != nil {
		(*listener)(args...)
	}
}

// DoClose leaves the connection to the session, which may still be flushing.
func (l *link) DoClose(done types.Callable) {
	if done != nil {
		done()
	}
}

// Send may be called by the module's timers, without the session's lock.
func (l *link) Send(packets []*packet.Packet) {
	s := l.session
	for _, p := range packets {
		var data []byte
		if p.Data != nil {
			data = readAll(p.Data)
			p.Data = nil // the module keeps its last packet
		}
		switch p.Type {
		case packet.OPEN:
			if s.supervisor == nil {
				s.SendOpen(l.openPacket())
			}
		case packet.MESSAGE:
			s.Send(typeMessage, data, nil)
		case packet.PING:
			s.pinged.Store(true)
			s.notice(Pinged)
			s.Send(typePing, nil, nil)
		case packet.PONG:
			if len(data) > 0 {
				_, _ = l.probe.conn.Write(wire.AppendFrame(nil, wire.Text, typePong, data)) // its reader sees a failure
			} else if !s.muted.Swap(false) {
				s.Send(typePong, nil, nil)
			}
		case packet.NOOP:
			s.releasePoll()
		}
	}
	l.Emit("drain") // the module keeps an entry for each batch until then
}

// openPacket has Node's order of keys, since some clients know the packet by how it starts.
func (l *link) openPacket() []byte {
	s, upgrades := l.session, []string{}
	if l.name == polling {
		upgrades = append(upgrades, websocket)
	}
	text, _ := json.Marshal(struct { // nothing in it can fail
		SID          string   `json:"sid"`
		Upgrades     []string `json:"upgrades"`
		PingInterval int64    `json:"pingInterval"`
		PingTimeout  int64    `json:"pingTimeout"`
		MaxPayload   int      `json:"maxPayload"`
	}{s.id, upgrades, s.terms.PingInterval.Milliseconds(), s.terms.PingTimeout.Milliseconds(), s.terms.MessageSize})
	return text
}

// readAll does not copy the modules' own buffers.
func readAll(r io.Reader) []byte {
	if buffer, ok := r.(types.BufferInterface); ok {
		return buffer.Bytes()
	}
	data, _ := io.ReadAll(r) // from memory
	return data
}

func (l *link) deliver(kind packet.Type, data string) {
	l.Emit("packet", &packet.Packet{Type: kind, Data: strings.NewReader(data)})
}

// beat tells the module that the client is alive.
func (s *Session) beat() {
	kind := packet.PONG
	if s.Version() == 3 {
		kind = packet.PING
	}
	s.call(func() {
		s.socket.Transport().(*link).deliver(kind, "")
		s.expectBeat()
	})
}

// pong reports an answer twice. The module starts its timeout only after it
// has sent the ping, so a quick answer may find nothing to cancel.
func (s *Session) pong() {
	if s.pinged.Swap(false) {
		s.beat()
		s.notice(Ponged)
		time.AfterFunc(min(s.terms.PingInterval, s.terms.PingTimeout)/8, s.beat)
	}
}

// blankRequest stands in for every handshake. The modules keep a
// session's request for good, and a real one holds net/http's buffers.
func blankRequest() *types.HttpContext {
	ctx := types.NewHttpContext(noResponse{}, &http.Request{URL: new(url.URL)})
	ctx.Flush() // ends its goroutine
	return ctx
}

type noResponse struct{ http.ResponseWriter }

func (noResponse) Header() http.Header { return nil }
