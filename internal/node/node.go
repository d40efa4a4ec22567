// Package node wires the parts into one running server.
package node

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/internal/metrics"
	"github.com/tilewire/tilewire/internal/settings"
	"github.com/tilewire/tilewire/internal/stall"
	"github.com/tilewire/tilewire/internal/store"
	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/server"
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

	listener net.Listener
	store    *store.Store
	bus      *cluster.Bus // nil outside a cluster
	member   *cluster.Member
	io       *server.Server
	hub      *rooms.Hub
	adminURL string // empty if it is off

	stopping context.Context // ends when the node should stop
	stop     context.CancelCauseFunc
	draining atomic.Bool
	cleanups []func(context.Context) error // run last first
}

// Start brings a node up. It runs until ctx ends; Wait must then be called to stop it cleanly.
func Start(ctx context.Context, p Program, s *settings.Serve, log *zap.Logger) (*Node, error) {
	n := &Node{program: p, settings: s, log: log, metrics: metrics.New()}
	n.stopping, n.stop = context.WithCancelCause(ctx)
	for _, step := range []func() error{n.loadGame, n.listen, n.openStore, n.joinCluster, n.openRooms, n.openAdmin, n.watchMaps} {
		if err := step(); err != nil {
			return nil, errors.Join(err, n.cleanUp())
		}
	}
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
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		err = errors.Join(err, cleanup(ctx))
		cancel()
	}
	return err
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

func (n *Node) listen() (err error) {
	s := n.settings
	if n.listener, err = net.Listen("tcp", s.Listen); err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	n.onStop(func(context.Context) error {
		_ = n.listener.Close() // the web server has, if it ever ran
		return nil
	})
	if s.TLSCert != "" || s.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		n.listener = tls.NewListener(n.listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	}
	return nil
}

func (n *Node) openStore() (err error) {
	if s := n.settings; s.Database == "" {
		n.store, err = store.OpenSQLite(n.stopping, s.Data, n.log)
	} else {
		n.store, err = store.OpenPostgres(n.stopping, s.Database, n.log)
	}
	if err == nil {
		n.onStop(func(context.Context) error { return n.store.Close() })
	}
	return err
}

func (n *Node) joinCluster() (err error) {
	s, mode, fingerprint := n.settings, cluster.Exclusive, ""
	if s.Database != "" {
		mode = cluster.Alone
	}
	if s.Redis != "" {
		mode, fingerprint = cluster.Shared, n.game.Load().fingerprint(s)
		n.log = n.log.With(zap.String("node", n.store.Node()))
		if n.bus, err = cluster.OpenBus(n.stopping, s.Redis, n.store.Node(), n.log); err != nil {
			return err
		}
		n.onStop(func(context.Context) error { return n.bus.Close() })
	}
	address, err := n.advertised()
	if err != nil {
		return err
	}
	if n.member, err = cluster.Join(n.stopping, n.store, mode, address, fingerprint, n.log); err != nil {
		return err
	}
	n.onStop(n.store.Leave)
	n.background(func(ctx context.Context) { n.member.Run(ctx, n.stop) })
	return nil
}

func (n *Node) advertised() (string, error) {
	address := *n.listener.Addr().(*net.TCPAddr)
	if n.settings.Advertise != "" || n.bus == nil || !address.IP.IsUnspecified() {
		return cmp.Or(n.settings.Advertise, address.String()), nil
	}
	name, err := os.Hostname()
	if err == nil {
		var own *net.IPAddr
		if own, err = net.ResolveIPAddr("ip", name); err == nil {
			address.IP = own.IP
			return address.String(), nil
		}
	}
	return "", fmt.Errorf("this node's own address is unknown; give it with --advertise: %w", err)
}

func (n *Node) openRooms() error {
	config, err := n.roomsConfig()
	if err != nil {
		return err
	}
	options := n.serverOptions()
	if err := options.Validate(); err != nil {
		return err
	}
	n.io = server.New(options)
	web := stall.NewServer(n.io, zap.NewStdLog(n.log.WithOptions(zap.IncreaseLevel(zap.ErrorLevel))))
	n.onStop(func(ctx context.Context) error {
		// Both cut what is left: a client that does not read, or a poll that is passed on to another node.
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_, _ = n.io.Shutdown(ctx), web.Shutdown(ctx)
		return web.Close()
	})
	if n.hub, err = rooms.New(n.io, config); err != nil {
		return err
	}
	n.onStop(n.hub.Close)
	n.onStop(n.member.Drain)
	if n.program.Events != nil {
		n.program.Events(n.io)
	}
	go func() { n.stop(web.Serve(n.listener)) }()
	return nil
}

func (n *Node) roomsConfig() (config host.Config, err error) {
	s, game := n.settings, n.game.Load()
	config = host.Config{
		Dictionary: game.Dictionary, Rules: game.Rules, Maps: game.Maps,
		TickRate: s.TickRate, RoomSize: s.RoomSize, SegmentSize: s.SegmentSize, Grace: s.Grace, MaxLag: s.MaxLag,
		Accounts: n.program.Accounts, NoGuests: !s.Guests, Store: n.store, Monitor: n.metrics, Log: n.log,
	}
	if n.program.Events == nil { // else a client may be there for the game's own events alone
		config.JoinTimeout = s.JoinTimeout
	}
	if n.bus != nil {
		config.Bus = n.bus
	}
	if config.StartMap, err = game.startMap(s.StartMap); err != nil {
		return config, err
	}
	switch {
	case s.JWTKey != "" && config.Accounts != nil:
		return config, errors.New("--jwt-key: this game checks tokens with its own function")
	case s.JWTKey != "":
		if config.Accounts, err = jwtAccounts(s.JWTKey); err != nil {
			return config, err
		}
	case config.NoGuests && config.Accounts == nil:
		return config, errors.New("--no-guests needs --jwt-key, or nobody could play")
	}
	if config.Record, err = n.openRecordings(); err != nil {
		return config, err
	}
	config.Resources, err = n.store.Resources(n.stopping, game.Resources)
	return config, err
}

func (n *Node) serverOptions() server.Options {
	s := n.settings
	public, _ := fs.Sub(n.game.Load().Files, "public") // the name is valid
	options := server.Options{
		Logger: n.log, Path: s.Path, Origins: s.Origins, TrustedProxies: s.TrustedProxies, Latin1: s.Latin1,
		Static: public, Handler: n.routes(n.program.Handler), ClientScript: cmp.Or(s.ClientScript, s.Game),
		Limits: server.Limits{
			MessageSize: s.MaxMessageSize, Nesting: s.MaxNesting, Attachments: s.MaxAttachments,
			EventsPerSecond: s.MaxEventsPerSecond, HandshakesPerSecond: s.MaxHandshakesPerSecond,
			Connections: s.MaxConnections, ConnectionsPerAddress: s.MaxConnectionsPerAddress,
			JoinTimeout: s.JoinTimeout, Backlog: s.MaxBacklog, SendBuffer: s.SendBuffer,
		},
	}
	if n.bus != nil {
		options.Redis, options.SessionPrefix, options.Elsewhere = s.Redis, n.store.Node(), n.member.Elsewhere
	}
	return options
}
