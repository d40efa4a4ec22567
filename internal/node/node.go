// Package node wires the parts into one running server.
package node

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/gateway"
	"github.com/tilewire/tilewire/internal/hosted"
	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/metrics"
	"github.com/tilewire/tilewire/internal/realm"
	"github.com/tilewire/tilewire/internal/roomtypes"
	"github.com/tilewire/tilewire/internal/settings"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/sqlstore"
	"github.com/tilewire/tilewire/internal/tileroom"
	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/server"
	"github.com/tilewire/tilewire/world"
)

// How long each step of stopping may take.
const stopTimeout = 10 * time.Second

// Node is a running server.
type Node struct {
	program  Program
	settings *settings.Serve
	log      *zap.Logger
	game     atomic.Pointer[Game]
	metrics  *metrics.Metrics

	// What readSettings makes of the settings.
	startMap  string
	admission gateway.Settings
	options   server.Options
	provider  *provider // nil without --jwks-url

	listener net.Listener
	clock    *clock.Clock
	store    storage.Store
	retrier  *storage.Retrier
	bus      cluster.Bus // nil outside a cluster
	member   *cluster.Member
	adminURL string // empty if it is off

	// What the kind of game sets.
	profile storage.Profile
	stats   func() server.Stats
	ask     func(ctx context.Context, node string, q inspect.Question) (inspect.Answer, error)

	// Of a tile world.
	offline   bool // it is an Offline's
	database  *sqlstore.Store
	tiles     *tileroom.Game
	io        *server.Server
	hub       *rooms.Hub
	realm     *realm.Realm
	knocks    *hub.Knocks
	resources *world.Resources // with the records that only the database still has

	// Nil for a tile world.
	hosted *hosted.Game
	types  roomtypes.Game

	stopping context.Context // ends when the node should stop
	stop     context.CancelCauseFunc
	draining atomic.Bool
	cleanups []func(context.Context) error // run last first
}

// Start brings a node up. It runs until ctx ends; Wait must then be called to stop it cleanly.
func Start(ctx context.Context, p Program, s *settings.Serve, log *zap.Logger) (*Node, error) {
	n := &Node{program: p, settings: s, log: log, metrics: metrics.New()}
	n.stopping, n.stop = context.WithCancelCause(ctx)
	n.clock = clock.New(clock.System{}, n.reportStep)
	steps := []func() error{
		n.loadGame, n.readSettings, n.fetchKeys, n.listen, n.openStore, n.openBus,
		n.makeTileWorld, n.noticeOtherGame, n.joinCluster, n.openRooms, n.openAdmin, n.watchMaps,
	}
	if s.RoomTypes {
		steps = []func() error{n.defineRoomTypes, n.fetchKeys, n.listen, n.openStore, n.openBus, n.offerRoomTypes, n.joinCluster, n.openNamedRooms, n.openAdmin}
	}
	if s.Hosted() {
		steps = []func() error{
			n.checkHosting, n.listen, n.openStore, n.openBus, n.makeHostedGame, n.joinCluster, n.openCopies, n.openAdmin, n.watchCode, n.awaitGame,
		}
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, errors.Join(err, n.cleanUp())
		}
	}
	n.background(n.freeMemoryWhenQuiet)
	return n, nil
}

// URL is where players connect.
func (n *Node) URL() string {
	name, _, _ := net.SplitHostPort(n.settings.Listen)
	address := n.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		name = "localhost"
	}
	scheme := "http://"
	if n.settings.TLSCert != "" {
		scheme = "https://"
	}
	return scheme + net.JoinHostPort(name, strconv.Itoa(address.Port))
}

// AdminURL is where the dashboard is, or empty if it is off.
func (n *Node) AdminURL() string { return n.adminURL }

// Wait returns when the node has been told to stop, and has stored and handed over all that it had.
func (n *Node) Wait() error {
	<-n.stopping.Done()
	cause := context.Cause(n.stopping)
	n.log.Info("stopping", zap.String("cause", cause.Error()))
	if errors.Is(cause, context.Canceled) || errors.Is(cause, cluster.ErrDrained) {
		cause = nil
	}
	return errors.Join(cause, n.cleanUp())
}

func (n *Node) onStop(cleanup func(context.Context) error) { n.cleanups = append(n.cleanups, cleanup) }

func (n *Node) cleanUp() (err error) {
	n.stop(nil)
	n.draining.Store(true)
	for _, cleanup := range slices.Backward(n.cleanups) {
		ctx, cancel := context.WithTimeout(context.Background(), n.timeToStop())
		err = errors.Join(err, cleanup(ctx))
		cancel()
	}
	return err
}

func (n *Node) timeToStop() time.Duration {
	if n.settings.Hosted() {
		return stopTimeout + n.settings.StopTimeout
	}
	return stopTimeout
}

// background runs a task until the node is stopping, in its turn among the cleanups.
func (n *Node) background(task func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { task(ctx) })
	n.onStop(func(context.Context) error {
		cancel()
		running.Wait()
		return nil
	})
}

func (n *Node) loadGame() error {
	game, err := LoadGame(n.program, n.settings.Folder)
	for _, warning := range game.Warnings {
		n.log.Warn(warning.Error())
	}
	n.game.Store(game)
	return err
}

// readSettings comes before the store is opened, so that a start that it refuses has not migrated the database.
func (n *Node) readSettings() (err error) {
	if n.startMap, err = n.game.Load().StartMap(n.settings.StartMap); err != nil {
		return err
	}
	if n.admission, err = n.gatewaySettings(); err != nil {
		return err
	}
	public, _ := fs.Sub(n.game.Load().Files, "public") // the name is valid
	n.options = n.serverOptions(public)
	return n.options.Validate()
}

func (n *Node) reportStep(by time.Duration, followed bool) {
	if followed {
		n.log.Warn("the step of the system's clock has lasted; rooms now follow it", zap.Duration("by", by))
		return
	}
	n.metrics.Count(inspect.ClockStepped)
	n.log.Warn("the system's clock has stepped; rooms keep their own time unless that lasts", zap.Duration("by", by), zap.Duration("for", clock.StepPatience))
}
