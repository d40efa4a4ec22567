// Package front is the clients' side of a hosted game. It holds their connections, finds
// each a copy on whichever node, and passes all other HTTP on to the game.
package front

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/internal/edge"
	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/hosted"
	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/stall"
	"github.com/tilewire/tilewire/internal/storage"
)

// Settings is what an operator has chosen. A zero leaves a matter to the game, or sets no limit.
type Settings struct {
	RoomSize int
	ShardBy  string
	Patience time.Duration // how long a client waits for a copy

	Path    string
	Origins bool // the edge checks them, in the game's place
	Latin1  *bool

	Nesting, Attachments                 int
	EventsPerSecond, HandshakesPerSecond int
	Connections, ConnectionsPerAddress   int
	Backlog, SendBuffer                  int
	UnfinishedInput                      int
}

// Sharded reports whether the game may have several copies.
func (s Settings) Sharded() bool { return s.RoomSize > 0 || s.ShardBy != "" }

// Config is what a Front is made of.
type Config struct {
	Settings
	Game    *hosted.Game
	Cluster Cluster
	Alone   bool // there can be no other node
	Store   storage.Store
	Retrier *storage.Retrier
	Edge    *edge.Edge
}

// Cluster is the nodes that run copies, this one among them.
type Cluster interface {
	// Attach passes a link to its room on a node. It does not block.
	Attach(node string, l *link.Link)
	// Open starts a room of this node unless it runs.
	Open(room storage.RoomID)
	// Serving is false while this node should have no clients.
	Serving() bool
	// Describe returns the Description of another node's front.
	Describe(ctx context.Context, node string) ([]byte, error)
	// Elsewhere returns a handler for the session of another node, or nil.
	Elsewhere(sid string) http.Handler
	// Address returns where a node is reached, or nothing if it is unknown.
	Address(node string) string
}

// Front is one node's clients. It is safe for concurrent use.
type Front struct {
	config    Config
	engine    *engine.Engine
	placer    *placer
	pass      string   // what another node shows with a request for a copy on this one
	passes    sync.Map // those of the other nodes
	connected atomic.Int64

	mu   sync.Mutex
	held []*conn // that have messages to flush
}

// New returns a front, which Close ends.
func New(config Config) *Front {
	const off = 1 << 30
	f := &Front{config: config, placer: newPlacer(&config), pass: rand.Text()}
	f.engine = engine.New(engine.Config{
		Logger: config.Edge.Log, Address: config.Edge.Address, Refused: config.Edge.Refused, Accept: f.accept,
		Elsewhere: f.elsewhere, Unknown: http.HandlerFunc(f.serveOther), AnyVersion: true,
		EventsPerSecond: cmp.Or(config.EventsPerSecond, off), HandshakesPerSecond: cmp.Or(config.HandshakesPerSecond, off/2),
		Connections: cmp.Or(config.Connections, off), ConnectionsPerAddress: cmp.Or(config.ConnectionsPerAddress, off),
		Backlog: cmp.Or(config.Backlog, maxBacklog), SendBuffer: config.SendBuffer, UnfinishedInput: config.UnfinishedInput,
	})
	return f
}

// Handler serves the node's own health checks, by their paths, and the game everywhere else.
func (f *Front) Handler(checks map[string]http.HandlerFunc) http.Handler {
	guard := stall.Guard{Admit: f.engine.AdmitSlow, Stalled: f.config.Edge.Stalled}
	return guard.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Not a ServeMux, which would redirect the paths that it finds untidy.
		switch check := checks[r.URL.Path]; {
		case r.Header.Get(passHeader) != "":
			f.serveNode(w, r)
		case check != nil && (r.Method == http.MethodGet || r.Method == http.MethodHead):
			check(w, r)
		default:
			f.route(w, r)
		}
	}))
}

// route tells Socket.IO by its query, so the game's own server decides which paths it is on.
func (f *Front) route(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if !engine.Resembles(query) && (!query.Has("transport") || !strings.HasSuffix(r.URL.Path, "/socket.io/")) {
		f.serveOther(w, r)
		return
	}
	fault := engine.Fault(r, query)
	if !strings.HasPrefix(r.URL.Path, f.config.Path) {
		fault = refusal.WrongPath
	}
	switch {
	case fault != refusal.WrongPath && f.config.Origins && !f.config.Edge.CheckOrigin(w, r):
	case fault == nil:
		f.engine.ServeHTTP(w, r)
	default: // the game answers a preflight, and refuses the rest in its own words
		if r.Method != http.MethodOptions {
			f.config.Edge.RefusedRequest(fault, r)
		}
		f.serveOther(w, r)
	}
}

func (f *Front) elsewhere(sid string) http.Handler {
	if f.config.Alone {
		return nil
	}
	return f.config.Cluster.Elsewhere(sid)
}

func (f *Front) visit(r *http.Request) message.Visit {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the listener is TCP
	local, _ := netip.ParseAddrPort(fmt.Sprint(r.Context().Value(http.LocalAddrContextKey)))
	return message.Visit{Address: f.config.Edge.Address(r), Port: int(peer.Port()), Secure: r.TLS != nil, Local: local}
}

// hold notes a connection for the next Flush.
func (f *Front) hold(c *conn) {
	if !c.held.Swap(true) {
		f.mu.Lock()
		f.held = append(f.held, c)
		f.mu.Unlock()
	}
}

// Flush writes what copies have delivered, so that a client gets all of a batch in one write.
func (f *Front) Flush() {
	f.mu.Lock()
	held := f.held
	f.held = nil
	f.mu.Unlock()
	for _, c := range held {
		c.held.Store(false)
		c.flush()
	}
}

// Load returns how many connections there are, and the bytes that wait for them.
func (f *Front) Load() (connections, backlog int) { return f.engine.Load() }

// Follow implements hub.Front. The clients of a copy that has moved need no telling: it has dismissed them, or its node is silent.
func (f *Front) Follow(directory []storage.Listing, _ time.Time) { f.placer.follow(directory) }

// Shed implements hub.Front.
func (f *Front) Shed() {
	for _, session := range f.engine.Sessions() {
		session.Close(engine.ShuttingDown)
	}
}

// Description implements hub.Front.
func (f *Front) Description() []byte { return []byte(f.pass) }

// Report implements hub.Front.
func (f *Front) Report(answer *inspect.Answer) {
	answer.Connected, answer.Traffic = int(f.connected.Load()), f.config.Game.Traffic()
}

// Close implements hub.Front. The node's tickets go when it leaves the cluster.
func (f *Front) Close() {
	f.Shed()
	f.placer.close()
}

// Shutdown waits for the clients to take their last messages, and cuts the rest when ctx ends.
func (f *Front) Shutdown(ctx context.Context) error { return f.engine.Shutdown(ctx) }
