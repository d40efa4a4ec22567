package node

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/admin"
	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/stall"
	"github.com/tilewire/tilewire/server"
)

// adminLinger lets the reply to a drain leave, without waiting for a profile to end.
const adminLinger = time.Second

func (n *Node) openAdmin() error {
	s := n.settings
	if s.Admin == "off" {
		return nil
	}
	listener, url, err := admin.Listen(s.Admin, s.AdminToken)
	if err != nil {
		return fmt.Errorf("--admin: %w", err)
	}
	n.adminURL = url
	roomTypes := n.roomTypeNames()
	var stalled atomic.Uint64 // on this address; they join the public one's count
	n.metrics.Watch(func() server.Stats {
		stats := n.stats()
		stats.Refusals[stall.Limit] += stalled.Load()
		return stats
	}, func() inspect.Answer { return n.askSelf(inspect.Question{}) }, roomTypes...)
	guard := stall.Guard{Stalled: func(*http.Request) { stalled.Add(1) }}
	config := admin.Config{
		Token: s.AdminToken, Metrics: n.metrics.Registry, RoomTypes: roomTypes, Realm: n.realm,
		Self: n.store.Node(), Nodes: n.member.Nodes, Ask: n.ask, Drain: n.drain,
	}
	if n.tiles != nil {
		config.Dictionary, config.TickRate = n.game.Load().Dictionary.JSON(), s.TickRate
		config.Resources = n.resources
		config.Maps = func() []string { return slices.Sorted(maps.Keys(n.game.Load().Maps)) }
	}
	web := stall.NewServer(guard.Handler(admin.Handler(config)), refusal.ErrorLog(refusal.Sampled(n.log)))
	n.onStop(func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, adminLinger)
		defer cancel()
		_ = web.Shutdown(ctx) // Close cuts what is left
		return web.Close()
	})
	go func() { n.stop(web.Serve(listener)) }()
	return nil
}

// drain makes a node hand over its rooms and stop. Another learns of it when it next renews its lease.
func (n *Node) drain(ctx context.Context, node string) error {
	n.log.Info("an operator drains a node", zap.String("drained", node))
	if node == n.store.Node() {
		n.stop(cluster.ErrDrained)
		return nil
	}
	return n.store.Drain(ctx, node)
}

func (n *Node) askSelf(q inspect.Question) inspect.Answer {
	answer, _ := n.ask(context.Background(), n.store.Node(), q) // only another node can fail to answer
	return answer
}
