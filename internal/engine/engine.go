// Package engine runs sessions on the zishang520 Engine.IO and Socket.IO
// modules, and is the only code that imports them.
//
// The modules open a session, keep its heartbeat, lead its upgrade and admit
// it to namespaces. The bytes are ours: their transports and their dispatch
// lose and reorder messages, buffer without bound and panic on short input.
package engine

import (
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/zishang520/engine.io/v2/types"
	sio "github.com/zishang520/socket.io/v2/socket"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/turnstile"
	"github.com/tilewire/tilewire/internal/wire"
)

const (
	upgradeTimeout = 10 * time.Second // unless a session's terms have another
	flushTimeout   = 5 * time.Second  // for a closed session's last bytes
	lingerTimeout  = time.Second      // for the client to hang up after them

	// never stands for the modules' own timeouts where we keep the time,
	// because theirs act on a session without its lock.
	never = 24 * time.Hour
)

// Config has no defaults: every field but Elsewhere, Unknown and the prefix is needed, and those
// that [Terms] have too are not if every handler is a [Supervisor].
type Config struct {
	Logger        *zap.Logger
	SessionPrefix string
	Latin1        bool
	AnyVersion    bool // whatever is not EIO=4 is taken for 3, as in Node
	PingInterval  time.Duration
	PingTimeout   time.Duration

	MessageSize           int
	EventsPerSecond       int
	HandshakesPerSecond   int
	Connections           int
	ConnectionsPerAddress int
	UnfinishedInput       int // 0 gives a default that suits the size of messages
	Backlog               int
	SendBuffer            int // 0 leaves it to the kernel

	// Accept makes the handler of a new session, which it must not use yet.
	Accept func(*Session) Handler
	// Address returns the address of a request's client.
	Address func(*http.Request) string
	// Elsewhere may return a handler for a session that is not here.
	Elsewhere func(sid string) http.Handler
	// Unknown, if set, answers in the engine's place for a session that is nowhere.
	Unknown http.Handler
	// Refused is told once of each refusal, and each time that a limit acts.
	Refused func(cause *refusal.Cause, address string, fields ...zap.Field)
}

// An Engine serves the Engine.IO endpoint.
type Engine struct {
	cfg        Config
	terms      *Terms   // of a session without a supervisor
	heartbeats sync.Map // an eio.BaseServer for each pair of heartbeat times
	io         *sio.Server
	request    *types.HttpContext
	handshakes *rate.Limiter
	intake     intake
	ended      endedSessions

	opening, joining, hangingUp *turnstile.Turnstile

	mu        sync.RWMutex
	sessions  map[string]*Session // until their transport is gone
	slow      int                 // requests that count as connections
	addresses map[string]int      // the sessions and slow requests of each
	stopping  bool
	stopped   chan struct{} // closed when stopping and no session is left
}

// New returns an engine with no session.
func New(cfg Config) *Engine {
	return &Engine{
		cfg:        cfg,
		terms:      &Terms{PingInterval: cfg.PingInterval, PingTimeout: cfg.PingTimeout, UpgradeTimeout: upgradeTimeout, MessageSize: cfg.MessageSize},
		io:         newNamespaces(),
		request:    blankRequest(),
		handshakes: rate.NewLimiter(rate.Limit(cfg.HandshakesPerSecond), 2*cfg.HandshakesPerSecond),
		opening:    turnstile.New(stepWidth),
		joining:    turnstile.New(stepWidth),
		hangingUp:  turnstile.New(stepWidth),
		intake:     intake{counted: map[*Session]int{}, addresses: map[string]int{}},
		sessions:   map[string]*Session{},
		addresses:  map[string]int{},
		stopped:    make(chan struct{}),
	}
}

// ServeHTTP answers a handshake, a poll, a post or an upgrade.
func (e *Engine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	dialect, known := e.dialectOf(query)
	switch fault, sid := Fault(r, query), query.Get("sid"); {
	case !known:
		e.refuse(w, r, refusal.UnknownVersion, refusal.Text("EIO", query.Get("EIO")))
	case fault != nil:
		e.refuse(w, r, fault)
	case sid != "":
		e.resume(w, r, sid, query.Get("transport"), dialect.Version)
	default:
		e.handshake(w, r, query.Get("transport"), dialect)
	}
}

func (e *Engine) resume(w http.ResponseWriter, r *http.Request, sid, transport string, version int) {
	e.mu.RLock()
	s := e.sessions[sid]
	e.mu.RUnlock()
	switch {
	case s == nil:
		e.unknown(w, r, sid)
	case version != s.claimed:
		e.refuse(w, r, refusal.ChangedVersion)
	case s.supervisor != nil && !s.supervisor.Screen(w, r):
	case transport == websocket:
		s.serveUpgrade(w, r)
	case r.Method == http.MethodGet:
		s.servePoll(w, r)
	case r.Method == http.MethodPost:
		s.servePost(w, r)
	default:
		e.cfg.Refused(refusal.WrongMethod, s.Address)
		answer(w, badRequest)
	}
}

func (e *Engine) unknown(w http.ResponseWriter, r *http.Request, sid string) {
	if e.cfg.Elsewhere != nil {
		if other := e.cfg.Elsewhere(sid); other != nil {
			clear(w.Header()) // the other node sets its own, and browsers refuse two
			other.ServeHTTP(w, r)
			return
		}
	}
	if !e.ended.has(sid) {
		e.cfg.Refused(refusal.UnknownSession, e.cfg.Address(r))
	}
	if e.cfg.Unknown != nil {
		clear(w.Header())
		e.cfg.Unknown.ServeHTTP(w, r)
	} else {
		answer(w, unknownSession)
	}
}

func (e *Engine) handshake(w http.ResponseWriter, r *http.Request, transport string, dialect wire.Dialect) {
	s := newSession(e, e.cfg.SessionPrefix+rand.Text(), r, dialect)
	if cause := e.register(s); cause != nil {
		w.Header().Set("Retry-After", "1")
		e.refuse(w, r, cause)
		return
	}
	if !e.opening.Pass(r.Context()) {
		s.Abort(TransportClose)
		return
	}
	if s.supervisor != nil && !s.admit(w, r) {
		s.Abort(TransportClose)
		return
	}
	if s.supervisor == nil && s.Keep(s.headSize(r)) != nil {
		answer(w, tooMany)
		return
	}
	if transport == polling {
		s.open(polling)
		s.servePoll(w, r)
		return
	}
	ws, err := s.hijack(w, r)
	if err != nil {
		s.Abort(TransportError)
		return
	}
	s.attach(ws)
	s.open(websocket)
	s.startReading(ws)
}

// register adds a session, or returns what is in its way.
func (e *Engine) register(s *Session) *refusal.Cause {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch limit := e.full(s.Address); {
	case e.stopping:
		return refusal.Stopping
	case limit != nil:
		return limit
	case !e.handshakes.Allow():
		return refusal.HandshakesPerSecond
	}
	e.sessions[s.id] = s
	e.addresses[s.Address]++
	return nil
}

// AdmitSlow counts a slow request as a connection until release is called.
// It returns nil if a limit on connections leaves no room.
func (e *Engine) AdmitSlow(r *http.Request) (release func()) {
	address := e.cfg.Address(r)
	e.mu.Lock()
	defer e.mu.Unlock()
	if limit := e.full(address); limit != nil {
		e.cfg.Refused(limit, address)
		return nil
	}
	e.slow++
	e.addresses[address]++
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.slow--
		e.vacate(address)
	}
}

// full returns the limit that one more connection would pass, if any. It needs e.mu.
func (e *Engine) full(address string) *refusal.Cause {
	switch {
	case len(e.sessions)+e.slow >= e.cfg.Connections:
		return refusal.Connections
	case e.addresses[address] >= e.cfg.ConnectionsPerAddress:
		return refusal.ConnectionsPerAddress
	}
	return nil
}

// vacate takes one connection off an address's count. It needs e.mu.
func (e *Engine) vacate(address string) {
	if e.addresses[address]--; e.addresses[address] == 0 {
		delete(e.addresses, address)
	}
}

// forget may be called more than once for a session.
func (e *Engine) forget(s *Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sessions[s.id] != s {
		return
	}
	delete(e.sessions, s.id)
	e.ended.add(s.id)
	e.vacate(s.Address)
	if e.stopping && len(e.sessions) == 0 {
		close(e.stopped)
	}
}

// Sessions returns those whose transport is still there.
func (e *Engine) Sessions() []*Session {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return slices.Collect(maps.Values(e.sessions))
}

// Load returns how many sessions there are, and the bytes that wait for them.
func (e *Engine) Load() (sessions, backlog int) {
	all := e.Sessions()
	for _, s := range all {
		bytes, _ := s.Backlog()
		backlog += bytes
	}
	return len(all), backlog
}

// Shutdown refuses new sessions, closes the rest and waits for their last
// bytes. When ctx ends it cuts those that remain.
func (e *Engine) Shutdown(ctx context.Context) error {
	e.mu.Lock()
	if !e.stopping && len(e.sessions) == 0 {
		close(e.stopped)
	}
	e.stopping = true
	e.mu.Unlock()
	for _, s := range e.Sessions() {
		s.Close(ShuttingDown)
	}
	select {
	case <-e.stopped:
		return nil
	case <-ctx.Done():
		for _, s := range e.Sessions() {
			s.Abort(ShuttingDown)
		}
		return ctx.Err()
	}
}
