package engine

import (
	"net/url"
	"regexp"

	eio "github.com/zishang520/engine.io/v2/engine"
	"github.com/zishang520/engine.io/v2/events"
	"github.com/zishang520/engine.io/v2/types"
	"github.com/zishang520/socket.io-go-parser/v2/parser"
	sio "github.com/zishang520/socket.io/v2/socket"
)

// A Membership is a session's place in a namespace.
type Membership struct {
	// Admit is given the socket's id, and must not block or use the session.
	// It calls decide once, later. It is for the caller to tell a client that is refused.
	Admit func(id string, decide func(admitted bool))
	// Joined is called once the client has been told that it is in.
	Joined func()

	// Guarded by the session's control.
	socket *sio.Socket
	left   bool
}

func newNamespaces() *sio.Server {
	options := sio.DefaultServerOptions()
	options.SetParser(passThrough{})
	options.SetAdapter(noRooms{})
	options.SetConnectTimeout(never)
	options.SetCleanupEmptyChildNamespaces(true)
	io := sio.NewServer(nil, options)

	// The module has a namespace only while it has sockets: it can forget one in no other way.
	parent := io.Of(regexp.MustCompile(""), nil).(sio.ParentNamespace)
	for _, namespace := range []sio.Namespace{io.Sockets(), parent} {
		_ = namespace.On("connect", func(args ...any) { // On cannot fail
			socket := args[0].(*sio.Socket)
			sessionOf(socket).joined(socket)
		})
		namespace.Use(func(socket *sio.Socket, next func(*sio.ExtendedError)) {
			parent.Children().Clear() // it would keep the loser when two sessions make one at once
			admit(socket, next)
		})
	}
	return io
}

func admit(socket *sio.Socket, next func(*sio.ExtendedError)) {
	m := sessionOf(socket).joining
	socket.SetData(m)
	socket.Clear() // its one listener does nothing, and costs 450 bytes
	m.Admit(string(socket.Id()), func(admitted bool) {
		if admitted {
			next(nil)
		} else {
			next(sio.NewExtendedError("refused", nil))
		}
	})
}

func sessionOf(socket *sio.Socket) *Session {
	return socket.Conn().Transport().(*link).session
}

// Join asks for a place in a namespace that the session is not in. In a crowd, it waits for its turn.
func (s *Session) Join(namespace string, m *Membership) {
	if s.Version() == 3 { // the module then reads the name as a URL
		namespace = (&url.URL{Host: "host", Path: namespace}).String()
	}
	s.engine.joining.Pass(s.ctx)
	s.call(func() {
		if s.client == nil {
			s.client = &clientConn{Socket: s.socket}
			sio.NewClient(s.engine.io, s.client) // lives on as its listener
		}
		s.joining = m
		s.client.onData(&parser.Packet{Type: parser.CONNECT, Nsp: namespace})
		s.joining = nil
	})
}

// joined runs on a goroutine of the module, which does not notice a client
// that has gone in the meantime and would keep its socket for good.
func (s *Session) joined(socket *sio.Socket) {
	m := socket.Data().(*Membership)
	s.control.Lock()
	gone := s.ended || m.left || s.socket.ReadyState() != "open"
	if gone {
		socket.Disconnect(false)
	} else {
		m.socket = socket
	}
	s.control.Unlock()
	if !gone {
		m.Joined()
	}
}

// Leave gives up a place, or the request for one. It sends nothing.
func (s *Session) Leave(m *Membership) {
	s.call(func() {
		if m.left = true; m.socket != nil {
			m.socket.Disconnect(false)
		}
	})
}

// A clientConn is a session as the Socket.IO module sees it. It keeps that module's
// listeners in fields, since each would cost 200 bytes in the socket's emitter.
type clientConn struct {
	eio.Socket
	onData, onClose events.Listener // nothing emits "error", which it listens to as well
}

func (c *clientConn) On(event events.EventName, listeners ...events.Listener) error {
	switch event {
	case "data":
		c.onData = listeners[0]
	case "close":
		c.onClose = listeners[0]
	}
	return nil
}

func (c *clientConn) Once(event events.EventName, listeners ...events.Listener) error {
	return c.On(event, listeners...)
}

// RemoveListener comes only with the end of the session.
func (*clientConn) RemoveListener(events.EventName, events.Listener) bool { return true }

// passThrough is the module's parser. Packets reach it already parsed.
type passThrough struct{}

func (passThrough) NewEncoder() parser.Encoder { return quietEncoder{parser.NewEncoder()} }
func (passThrough) NewDecoder() parser.Decoder { return new(decoder) }

// quietEncoder drops refusals, and disconnects so that Leave also serves a client that left by itself.
type quietEncoder struct{ parser.Encoder }

func (e quietEncoder) Encode(p *parser.Packet) []types.BufferInterface {
	if p.Type == parser.DISCONNECT || p.Type == parser.CONNECT_ERROR {
		return nil
	}
	return e.Encoder.Encode(p)
}

// A decoder has the four methods that the module calls, for its one listener.
type decoder struct {
	events.EventEmitter
	decoded events.Listener
}

func (d *decoder) On(_ events.EventName, listeners ...events.Listener) error {
	d.decoded = listeners[0]
	return nil
}

func (d *decoder) Add(packet any) error {
	d.decoded(packet)
	return nil
}

func (*decoder) RemoveListener(events.EventName, events.Listener) bool { return true }
func (*decoder) Destroy()                                              {}

// noRooms is the module's adapter. Package server keeps the rooms, so the
// module need not make one for each socket.
type noRooms struct{ sio.Adapter }

func (noRooms) New(namespace sio.Namespace) sio.Adapter   { return noRooms{sio.NewAdapter(namespace)} }
func (noRooms) AddAll(sio.SocketId, *types.Set[sio.Room]) {}
