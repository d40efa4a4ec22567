// Package router is a connection's side of a game that has its own room types. It
// finds a client's rooms on whichever node, follows them when they move, and
// carries its events so that a room handles each once. It knows no game.
package router

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/singleflight"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

// Patience is how long a join, a question or a reading of the store may take.
const Patience = 10 * time.Second

// Config is what a Router is made of.
type Config struct {
	MaxRooms int // with this many open, the node makes no more

	Cluster Cluster
	Store   storage.Store
	Retrier *storage.Retrier
	Clock   *clock.Clock
	Monitor inspect.Monitor
	Log     *zap.Logger // sampled
}

// Cluster is the nodes that have rooms, this one among them.
type Cluster interface {
	// Attach passes a link to its room on a node. It does not block.
	Attach(node string, l *link.Link)
	// Serving is false while this node should have no players.
	Serving() bool
	// Runs reports whether a room is open on this node, and OpenRooms how many are.
	Runs(room storage.RoomID) bool
	OpenRooms() int
	Nodes() []storage.Node
}

// Router has the clients that are connected to one node. It is safe for concurrent use.
type Router struct {
	config  Config
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	finding singleflight.Group // by room, so that a room's move costs one call and not one for each player

	roster []storage.Node // at the last Follow, which alone uses it

	mu      sync.Mutex
	clients map[*Client]struct{}
}

// New returns a router, which Close ends.
func New(config Config) *Router {
	r := &Router{config: config, clients: map[*Client]struct{}{}}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// Follow has clients look for their rooms again if the node of those has left the cluster, whatever that node may think.
func (r *Router) Follow([]storage.Listing, time.Time) {
	before := r.roster
	r.roster = r.config.Cluster.Nodes()
	for _, old := range before {
		if slices.ContainsFunc(r.roster, func(n storage.Node) bool { return n.ID == old.ID }) {
			continue
		}
		for _, c := range r.all() {
			for _, s := range c.allStays() {
				s.abandon(old.ID)
			}
		}
	}
}

// Shed closes every connection so that it comes back, to another node if there is one.
func (r *Router) Shed() {
	for _, c := range r.all() {
		c.close()
	}
}

// Description is empty: a client needs to know nothing of another node's rooms.
func (*Router) Description() []byte { return nil }

// Report counts the clients.
func (r *Router) Report(answer *inspect.Answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	answer.Connected = len(r.clients)
}

// Close sheds the clients. The Cluster must have stopped Serving.
func (r *Router) Close() {
	r.Shed()
	r.mu.Lock()
	r.cancel() // under the lock, so that nothing is started after the wait below
	r.mu.Unlock()
	r.running.Wait()
}

func (r *Router) all() []*Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.clients))
}

// spawn runs f in the background, unless the router has closed.
func (r *Router) spawn(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() == nil {
		r.running.Go(f)
	}
}
