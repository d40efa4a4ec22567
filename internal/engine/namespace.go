package engine

import (
	"net/url"
	"regexp"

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

// Join asks for a place in a namespace that the session is not in.
func (s *Session) Join(namespace string, m *Membership) {
	if s.Version() == 3 { // the module then reads the name as a URL
		namespace = (&url.URL{Host: "host", Path: namespace}).String()
	}
	s.call(func() {
		if !s.bound {
			s.bound = true
			sio.NewClient(s.engine.io, s.socket) // lives on as the socket's listener
		}
		s.joining = m
		s.socket.Emit("data", &parser.Packet{Type: parser.CONNECT, Nsp: namespace})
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
