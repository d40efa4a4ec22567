package engine

import (
	"cmp"
	"net/http"
	"time"

	"github.com/zishang520/engine.io/v2/config"
	eio "github.com/zishang520/engine.io/v2/engine"

	"github.com/tilewire/tilewire/internal/wire"
)

// Terms are what one session runs on.
type Terms struct {
	PingInterval, PingTimeout time.Duration
	UpgradeTimeout            time.Duration // for a probe to become the transport
	MessageSize               int

	// Only a supervisor gives these.
	ID      string
	Version int // of Engine.IO, unless it is 0: some servers speak one whatever the client claims
	Latin1  bool
}

// A Supervisor is a Handler that stands for another Engine.IO server, which decides what
// this one otherwise would. It sends the open packet itself, with [Session.SendOpen].
type Supervisor interface {
	Handler
	// Admit decides on the handshake. It answers one that it refuses, and may add headers to one that it takes.
	Admit(w http.ResponseWriter, r *http.Request) (terms Terms, ok bool)
	// Screen does the same for each later request.
	Screen(w http.ResponseWriter, r *http.Request) bool
	// Notice must not block.
	Notice(Occurrence)
}

// An Occurrence is something that the engine has handled by itself.
type Occurrence uint8

// The occurrences.
const (
	Pinged Occurrence = iota // by the client in Engine.IO 3, and by the server in 4
	Ponged                   // by the client, in Engine.IO 4
	Upgraded
)

// SendOpen sends the open packet, which must come before any other.
func (s *Session) SendOpen(json []byte) { s.Send(typeOpen, json, nil) }

func (s *Session) notice(what Occurrence) {
	if s.supervisor != nil {
		s.supervisor.Notice(what)
	}
}

// admit puts the session on its supervisor's terms. No other request can know of it yet.
func (s *Session) admit(w http.ResponseWriter, r *http.Request) bool {
	terms, ok := s.supervisor.Admit(w, r)
	if !ok {
		return false
	}
	s.Host, s.RawQuery = "", "" // the other server keeps them
	s.terms = &terms
	s.dialect = wire.Dialect{Version: cmp.Or(terms.Version, s.claimed), Base64: s.dialect.Base64, Latin1: terms.Latin1, Verbatim: true}
	for holder := s.rename(terms.ID); holder != nil; holder = s.rename(terms.ID) {
		holder.Abort(TransportClose) // a game that makes its own ids may give one out again
	}
	return true
}

// rename gives the session an id, or returns the other that has it.
func (s *Session) rename(id string) (holder *Session) {
	e := s.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if holder = e.sessions[id]; holder == nil && e.sessions[s.id] == s {
		delete(e.sessions, s.id)
		s.id, e.sessions[id] = id, s
	}
	return holder
}

// heartbeat returns the module's server that has the session's heartbeat times.
func (s *Session) heartbeat() eio.BaseServer {
	times := [...]time.Duration{s.terms.PingInterval, s.terms.PingTimeout}
	if known, ok := s.engine.heartbeats.Load(times); ok {
		return known.(eio.BaseServer)
	}
	options := config.DefaultServerOptions()
	options.SetAllowEIO3(true)
	options.SetPingInterval(s.terms.PingInterval)
	options.SetPingTimeout(s.terms.PingTimeout)
	options.SetUpgradeTimeout(never)
	base := eio.MakeBaseServer()
	base.Construct(options)
	s.engine.heartbeats.Store(times, base)
	return base
}
