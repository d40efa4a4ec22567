// Package gateway is a connection's side of a game: who it is, finding its room
// on whichever node, and keeping a slow reader from holding anyone up. It knows no game.
package gateway

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/turnstile"
	"github.com/tilewire/tilewire/server"
)

// Settings is what an operator or a game chooses of a gateway.
type Settings struct {
	RoomSize    int
	MaxLag      time.Duration // how old a client's backlog may be before it skips to the present
	JoinTimeout time.Duration // 0 lets a client stay without ever joining
	NoGuests    bool
	UniqueNames bool
	// GuestsPerAddress is how many new guests an address may make at once, and again in each hour; 0 for any number.
	GuestsPerAddress int
	LimitLoopback    bool // or else this machine may make any number, as load tests and local proxies do
	// Accounts names the account of a token that is not a guest's. It may be nil.
	Accounts func(ctx context.Context, token string) (string, error)
}

// Config is what a Gateway is made of.
type Config struct {
	Settings
	Game    Game
	Cluster Cluster
	Store   storage.Store
	Retrier *storage.Retrier
	Clock   *clock.Clock
	Monitor inspect.Monitor
	Log     *zap.Logger
}

// Cluster is the nodes that have rooms, this one among them.
type Cluster interface {
	// Attach passes a link to its room on a node. It does not block.
	Attach(node string, l *link.Link)
	// Serving is false while this node should have no players.
	Serving() bool
	// Mixed reports whether the nodes differ in their versions of the game.
	Mixed() bool
	// Describe returns the Description of a node's Protocol.
	Describe(ctx context.Context, node string) ([]byte, error)
	// LastLogin returns the highest login number that this node knew of when a
	// client that it hears now may have spoken, and whether the node has stalled since.
	LastLogin() (number int64, stalled bool)
}

// Conn is what a gateway needs of a server.Socket.
type Conn interface {
	Auth() json.RawMessage
	Query() url.Values
	Address() string
	// Tally is a counter that all sockets of one connection share.
	Tally() *atomic.Int32
	OnRaw(event string, handler func(arg []byte, reply func(args []byte)))
	OnDisconnect(handler func(server.Reason))
	EmitRaw(list []byte)
	// Hold is EmitRaw, but the event may wait for the next EmitRaw or Flush.
	Hold(list []byte)
	Flush()
	Backlog() (bytes int, age time.Duration)
	Disconnect()
	Close()
}

// Gateway has the players who are connected to one node. It is safe for concurrent use.
type Gateway struct {
	config    Config
	ctx       context.Context
	cancel    context.CancelFunc
	seeking   sync.WaitGroup
	assigning singleflight.Group // by room, so that a room's move costs one call and not one for each player
	protocols protocols
	seating   *turnstile.Turnstile

	guests, idlers *quota // of new guests, and of those that may keep a seat without having played

	sampled    *zap.Logger    // for those who are turned away after they have connected
	complaints rate.Sometimes // in an outage, every client has them again and again

	mu       sync.Mutex
	sessions map[*session]struct{} // those that have asked to join
}

// New returns a gateway, which Close ends.
func New(config Config) *Gateway {
	g := &Gateway{config: config, seating: turnstile.New(seatWidth), sessions: map[*session]struct{}{}}
	g.guests, g.idlers = newQuota(config.GuestsPerAddress, time.Hour), newQuota(idlersPerMinute, time.Minute)
	g.sampled, g.complaints.Interval = refusal.Sampled(config.Log), storage.RemindEvery
	g.ctx, g.cancel = context.WithCancel(context.Background())
	return g
}

// Accept takes a connection as a player, or returns its connect error, which carries its line for the log.
func (g *Gateway) Accept(ctx context.Context, conn Conn) error {
	who, err := g.identify(ctx, conn)
	if err != nil {
		return err
	}
	protocol, err := g.protocolFor(ctx, conn, &who)
	if err != nil {
		return g.connectError(conn, err)
	}
	s := &session{gateway: g, conn: conn, protocol: protocol, visitor: who}
	s.listen()
	return nil
}

// Report counts the clients that have asked to join.
func (g *Gateway) Report(answer *inspect.Answer) {
	g.mu.Lock()
	defer g.mu.Unlock()
	answer.Connected = len(g.sessions)
}

// Description is that of the game's Protocol on this node.
func (g *Gateway) Description() []byte { return g.config.Game.Protocol().Description }

// Follow moves every player whose room is no longer where it was, whatever its
// old node may think. The directory must have been read after asOf.
func (g *Gateway) Follow(directory []storage.Listing, asOf time.Time) {
	owners := make(map[storage.RoomID]string, len(directory))
	for _, listing := range directory {
		owners[listing.Room] = listing.Owner.Node
	}
	for _, s := range g.all() {
		s.follow(owners, asOf)
	}
}

// Shed closes every player's connection so that it comes back, to another node if there is one.
func (g *Gateway) Shed() {
	for _, s := range g.all() {
		s.close(reconnect)
	}
}

// Close sheds the players. The Cluster must have stopped Serving.
func (g *Gateway) Close() {
	g.Shed()
	g.mu.Lock()
	g.cancel() // under the lock, so that nothing is started after the wait below
	g.mu.Unlock()
	g.seeking.Wait()
}

func (g *Gateway) all() []*session {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Keys(g.sessions))
}

func (g *Gateway) register(s *session) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.sessions[s] = struct{}{}
}

func (g *Gateway) unregister(s *session) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.sessions, s)
}

// spawn runs f in the background, unless the gateway has closed.
func (g *Gateway) spawn(f func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() == nil {
		g.seeking.Go(f)
	}
}
