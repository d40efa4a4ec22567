// Package hosted runs a Node Socket.IO server, unchanged, as a room. Each room is a copy of
// the game: a process, which a preloaded script connects to tilewire. Package front has the clients.
package hosted

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

// First is the copy that always runs, and serves the game's other HTTP. The rest share its Name.
var First = storage.RoomID{Name: "copy", Instance: 1}

// Config says how to run a game.
type Config struct {
	Command      []string
	Dir          string // where it runs; if empty, in tilewire's working directory, wherever that has been moved
	Environment  []string
	StartTimeout time.Duration
	StopTimeout  time.Duration
	Linger       time.Duration // how long an empty copy waits for clients
	// Patient has a game that cannot start tried again, like one that has crashed.
	Patient bool
	// Sharded has a copy that hangs refuse new clients, who can go to another.
	Sharded bool
	Overrides
	Log *zap.Logger
}

// Overrides are tilewire's settings that win over the game's own. A zero leaves the game's.
type Overrides struct {
	Prefixed    bool  `json:"prefixed"` // session ids get a prefix
	Origins     bool  `json:"origins"`  // the front checks them
	MessageSize int   `json:"messageSize,omitempty"`
	JoinTimeout int64 `json:"joinTimeout,omitempty"` // in milliseconds
}

// Game is one node's copies of a game. It is a runner.Host, and is safe for concurrent use.
type Game struct {
	config    Config
	traffic   traffic
	started   chan error
	firstRun  sync.Once
	unmetOnce sync.Once

	mu     sync.Mutex
	copies map[storage.RoomID]*Copy
	data   []string
}

// New returns a game of which no copy runs yet.
func New(config Config) *Game {
	return &Game{config: config, started: make(chan error, 1), copies: map[storage.RoomID]*Copy{}}
}

// Start implements runner.Host.
func (g *Game) Start(ctx context.Context, id storage.RoomID, flush func()) runner.Process {
	c := newCopy(g, id, flush)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.copies[id] = c
	go func() {
		c.live(ctx)
		g.mu.Lock()
		delete(g.copies, id)
		g.mu.Unlock()
		g.reportStart(nil)
		close(c.stopped)
	}()
	return c
}

// Started yields the outcome of the first attempt to run the game on this node.
func (g *Game) Started() <-chan error { return g.started }

func (g *Game) reportStart(err error) (first bool) {
	g.firstRun.Do(func() {
		g.started <- err
		first = true
	})
	return first
}

// greeted takes in what a process has said of itself.
func (g *Game) greeted(h hello) {
	g.mu.Lock()
	g.data = h.Data
	g.mu.Unlock()
	g.unmetOnce.Do(func() {
		if h.Secure {
			h.Unmet = append(h.Unmet, "its HTTPS certificate: give that to --tls-cert and --tls-key")
		}
		for _, option := range h.Unmet {
			g.config.Log.Warn("the game asks for what tilewire does not do", zap.String("option", option))
		}
	})
	g.reportStart(nil)
}

// Copy returns nil for one that does not run on this node.
func (g *Game) Copy(id storage.RoomID) *Copy {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.copies[id]
}

// Running reports whether a copy on this node has a process that is ready, even if that hangs.
func (g *Game) Running(id storage.RoomID) bool {
	c := g.Copy(id)
	return c != nil && c.running()
}

// Restart stops each copy's process in order, and starts it again.
func (g *Game) Restart() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, c := range g.copies {
		select {
		case c.restart <- struct{}{}:
		default:
		}
	}
}

// DataFiles lists the JSON files that the game had loaded as modules when it last started.
func (g *Game) DataFiles() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.data
}

// Traffic counts the messages of all copies that this node has run.
func (g *Game) Traffic() []inspect.Traffic { return g.traffic.read() }
