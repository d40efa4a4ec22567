package server

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/wire"
)

// volatileAge is the lag beyond which volatile events are dropped. It is not
// zero because polling, and TLS under a program's own http.Server, always have a brief backlog.
const volatileAge = 100 * time.Millisecond

var errEventName = errors.New("an event's name must be a string or a number")

// A Socket is one client in one namespace. Its handlers run on its [Loop], in
// the order in which the client sent the events.
type Socket struct {
	// Data is the game's own. The package never touches it.
	Data any

	// What an emit reads comes first, to share a cache line.
	session   *engine.Session
	namespace *Namespace
	ended     atomic.Bool

	conn       *conn
	membership engine.Membership
	id         string
	auth       []byte
	query      string // of a 1.x or 2.x client's namespace
	ctx        context.Context
	cancel     context.CancelFunc
	ready      chan struct{} // closed when the connection handlers have returned
	loop       atomic.Pointer[Loop]
	inbox      inbox
	intercept  func(list []byte, attachments [][]byte, id int) bool // set before ready is closed, if at all

	admitted bool // guarded by conn.mu

	// Guarded by namespace.mu.
	rooms   []string
	arrival uint64 // 0 until connected

	mu           sync.Mutex
	handlers     []handler
	onAny        []func(string, []json.RawMessage, Ack)
	middleware   []func(string, []json.RawMessage, Ack) error
	onDisconnect []func(Reason)
	reason       Reason // set before ctx ends
	parting      bool   // farewell has begun
	gone         bool   // onDisconnect has been taken to run
	lastHandler  uint32 // the id of the newest
	acks         map[int]pendingAck
	untimed      []int // the ids of acks with no timeout, oldest first
	nextAck      int
}

func newSocket(c *conn, n *Namespace, auth []byte, query string) *Socket {
	s := &Socket{conn: c, session: c.session, namespace: n, auth: auth, query: query, ready: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.loop.Store(c.server.Loop)
	s.inbox.init(s)
	s.membership.Admit = func(id string, decide func(bool)) {
		s.id = id
		go n.admit(s, decide)
	}
	s.membership.Joined = func() {
		c.update(func() { s.admitted = true })
		s.post(func() { n.connect(s) })
	}
	return s
}

// keptSize is how much of the client's input the socket holds for as long as it lasts.
func (s *Socket) keptSize() int { return len(s.auth) + len(s.query) }

// ID is what the client knows as socket.id.
func (s *Socket) ID() string { return s.id }

// Query returns the parameters that the client connected with.
func (s *Socket) Query() url.Values {
	query, _ := url.ParseQuery(s.session.RawQuery) // keeps the pairs that are sound
	own, _ := url.ParseQuery(s.query)
	maps.Copy(query, own)
	return query
}

// Auth returns the client's auth object, which is {} if it gave none.
func (s *Socket) Auth() json.RawMessage {
	if len(s.auth) == 0 {
		return json.RawMessage("{}")
	}
	return s.auth
}

// Header returns the headers of the connection's first request. Do not change them.
func (s *Socket) Header() http.Header { return s.session.Header() }

// Address returns the client's IP address, as [Options.TrustedProxies] allows.
func (s *Socket) Address() string { return s.session.Address }

// MoveTo makes the socket's handlers run on another loop, from the next event
// on and still in order. Call it on the socket's present loop, and last: the
// other loop may run the next handler at once.
func (s *Socket) MoveTo(loop *Loop) { s.loop.Store(loop) }

// Emit sends an event, whose name is a string or a number. It never blocks. An
// argument that has no JSON form is logged, and the event is not sent. One that
// arrives as {} though it holds something, and an event that makes recent 4.x clients
// hang up, are sent and logged once.
func (s *Socket) Emit(event any, args ...any) {
	if m := s.conn.server.encodeEvent(event, args); m != nil {
		s.conn.server.checkFit(m.JSON, m.Attachments, s)
		s.send(s.namespace.head(wire.NoID, len(m.Attachments)), m.JSON, m.Attachments)
		m.Release()
	}
}

// EmitVolatile is [Socket.Emit], unless the client's backlog is over 100 ms old.
func (s *Socket) EmitVolatile(event any, args ...any) {
	if !s.behind() {
		s.Emit(event, args...)
	}
}

// EmitRaw sends ready JSON such as ["move",1,2] at once, in one write that
// cannot block. It allocates nothing, does not keep list, and does not check it.
func (s *Socket) EmitRaw(list []byte) {
	if !s.ended.Load() {
		s.session.Send(s.namespace.eventHead, list, nil)
	}
}

// Backlog returns how many bytes neither the kernel nor a poll has taken yet,
// and the age of the oldest. It is cheap enough to call each tick.
func (s *Socket) Backlog() (bytes int, age time.Duration) { return s.session.Backlog() }

func (s *Socket) behind() bool {
	_, age := s.Backlog()
	return age > volatileAge
}

// send lets a packet wait for the end of the loop's turn.
func (s *Socket) send(head string, list []byte, attachments [][]byte) {
	if !s.ended.Load() {
		s.session.Hold(head, list, attachments)
		s.loop.Load().flushLater(s.conn)
	}
}

// awaitHandlers holds the reader until the game has had its chance to listen,
// and reports whether the socket is still there.
func (s *Socket) awaitHandlers() bool {
	select {
	case <-s.ready:
	default:
		select {
		case <-s.ready:
		case <-s.ctx.Done():
		}
	}
	return !s.ended.Load()
}
