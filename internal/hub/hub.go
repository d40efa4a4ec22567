// Package hub puts one node's gateway, mesh and runner together, around a game
// of any type, and keeps them in step with the node's place in the cluster.
package hub

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/gateway"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/mesh"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

// Game is a type of room, and how its clients speak.
type Game interface {
	runner.Type
	gateway.Game
}

// Config is what a Hub is made of.
type Config struct {
	Game     Game
	TickRate int
	Grace    time.Duration // how long a dropped player keeps its place
	gateway.Settings

	Member  *cluster.Member // which has joined, and which the hub runs
	Store   storage.Store
	Retrier *storage.Retrier
	Bus     cluster.Bus // nil for a solitary node
	Clock   *clock.Clock
	Monitor inspect.Monitor
	Log     *zap.Logger
}

// Hub is one node's part of the game. It is safe for concurrent use.
type Hub struct {
	config  Config
	gateway *gateway.Gateway
	mesh    *mesh.Mesh // nil for a solitary node
	runner  *runner.Runner

	refusedRows rate.Sometimes // each survey meets them again
	draining    atomic.Bool
	stop        context.CancelFunc
	background  sync.WaitGroup
}

// New starts a hub, which Close ends.
func New(config Config) *Hub {
	h := &Hub{config: config, refusedRows: rate.Sometimes{Interval: storage.RemindEvery}}
	period, flush := time.Second/time.Duration(config.TickRate), func() {}
	if config.Bus != nil {
		h.mesh = mesh.New(mesh.Config{
			Self: config.Store.Node(), Period: period, Send: config.Bus.Send, Attach: func(l *link.Link) { h.runner.Attach(l) }, Answer: h.answerNode,
			Clock: config.Clock, Monitor: config.Monitor, Log: config.Log,
		})
		flush = h.mesh.Flush
	}
	h.runner = runner.New(runner.Config{
		Type: config.Game, Period: period, Grace: config.Grace, Store: config.Store, Retrier: config.Retrier, Permit: h.permit, Flush: flush,
		Clock: config.Clock, Monitor: config.Monitor, Log: config.Log,
	})
	h.gateway = gateway.New(gateway.Config{
		Settings: config.Settings, Game: config.Game, Cluster: nodes{h, config.Member}, Store: config.Store, Retrier: config.Retrier,
		Clock: config.Clock, Monitor: config.Monitor, Log: config.Log,
	})

	ctx, stop := context.WithCancel(context.Background())
	h.stop = stop
	h.background.Go(func() { config.Member.Run(ctx, h.runner.LoseAll) })
	h.background.Go(func() { h.followDirectory(ctx) })
	if config.Bus != nil {
		h.background.Go(func() { h.listen(ctx) })
	}
	return h
}

// Accept takes a connection as a player, or returns its connect error.
func (h *Hub) Accept(ctx context.Context, conn gateway.Conn) error {
	return h.gateway.Accept(ctx, conn)
}

// Close stores and gives up every room, and closes this node's players so that
// they come back. If ctx ends first, what was not yet stored is lost, and Close says so.
func (h *Hub) Close(ctx context.Context) error {
	h.config.Member.Drain(ctx)
	h.draining.Store(true)
	err := h.runner.Close(ctx)
	h.gateway.Close()
	if h.mesh != nil {
		h.mesh.Close()
	}
	h.stop()
	h.background.Wait()
	return err
}

// permit is what the node's standing allows its rooms.
func (h *Hub) permit() runner.Permit {
	switch standing := h.config.Member.Standing(); {
	case standing == cluster.CutFromDatabase:
		return runner.Abandon
	case standing == cluster.CutFromBus || h.draining.Load():
		return runner.HandOver
	case standing == cluster.Unsure:
		return runner.Hold
	case !h.config.Member.DatabaseWorks():
		return runner.RunUnsaved
	}
	return runner.Run
}

func (h *Hub) listen(ctx context.Context) {
	for {
		select {
		case message := <-h.config.Bus.Messages():
			if !h.config.Member.Hear(message) {
				h.mesh.Receive(message)
			}
		case <-ctx.Done():
			return
		}
	}
}

// nodes is the gateway's view of the cluster.
type nodes struct {
	hub *Hub
	*cluster.Member
}

func (n nodes) Attach(node string, l *link.Link) {
	switch h := n.hub; {
	case node == h.config.Store.Node():
		h.runner.Attach(l)
	case h.mesh != nil:
		h.mesh.Attach(node, l)
	default: // a solitary node that has been displaced, and is about to stop
		l.Dismiss(link.Moved)
	}
}

func (n nodes) Serving() bool { return n.hub.permit() < runner.HandOver }

func (n nodes) Describe(ctx context.Context, node string) ([]byte, error) {
	if n.hub.mesh == nil {
		return nil, errors.New("a solitary node cannot ask another")
	}
	return n.hub.askNode(ctx, node, request{Protocol: true})
}
