// Package cluster joins nodes into one world: leases through the database,
// messages through Redis, and requests passed on to the node that has their session.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/singleflight"

	"github.com/tilewire/tilewire/internal/store"
)

const (
	renewEvery = store.LeasePeriod / 8
	// Renewals further apart than this mean that the database, or this node, was away.
	interruption = store.LeasePeriod / 2
	forGood      = 100 * 365 * 24 * time.Hour
)

// ErrDrained is why a node stops when an operator has drained it.
var ErrDrained = errors.New("an operator drained this node")

// Mode says with whom a node shares its database.
type Mode int

// The modes.
const (
	Exclusive Mode = iota // a file lock keeps others out, so there is no lease to renew
	Alone                 // others could connect, and must be refused
	Shared
)

// Member keeps a node's lease, and knows the other nodes.
type Member struct {
	store     *store.Store
	log       *zap.Logger
	mode      Mode
	heartbeat store.Heartbeat
	draining  atomic.Bool
	nodes     atomic.Pointer[[]store.Node]
	lookup    singleflight.Group
}

// Join enters a node in the database. It refuses one whose game differs from that of the running nodes.
func Join(ctx context.Context, db *store.Store, mode Mode, address, fingerprint string, log *zap.Logger) (*Member, error) {
	m := &Member{store: db, log: log, mode: mode, heartbeat: store.Heartbeat{Address: address, Fingerprint: fingerprint, Lease: store.LeasePeriod}}
	advice := "stop the nodes with the old game before you start those with the new"
	switch mode {
	case Exclusive:
		m.heartbeat.Lease = forGood
	case Alone:
		m.heartbeat.Fingerprint = "no --redis (" + db.Node() + ")"
		advice = "nodes that share a database need --redis"
	}
	// Another game's nodes may have crashed, or the database may just have come
	// back. Only a whole period in which they could renew tells which.
	for began := time.Now(); ; {
		beat := m.heartbeat
		beat.Displace = time.Since(began) > store.LeasePeriod
		_, err := db.Renew(ctx, beat)
		switch {
		case err == nil:
			return m, m.refresh(ctx)
		case !errors.Is(err, store.ErrOtherGame):
			return nil, err
		case beat.Displace:
			return nil, fmt.Errorf("%w; %s", err, advice)
		}
		select {
		case <-time.After(renewEvery):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Run renews the lease until ctx ends. It calls stop if the node must not go on.
func (m *Member) Run(ctx context.Context, stop func(error)) {
	ticker := time.NewTicker(renewEvery)
	defer ticker.Stop()
	steadySince, renewed := time.Now(), time.Now()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		if m.mode == Exclusive && m.store.Failure() == nil {
			continue // else a renewal finds out when the database works again
		}
		beat := m.heartbeat
		beat.Draining = m.draining.Load()
		entered, err := m.store.Renew(ctx, beat)
		if errors.Is(err, store.ErrOtherGame) {
			stop(err)
		}
		if err != nil {
			renewed = time.Time{}
			continue
		}
		if time.Since(renewed) >= interruption {
			steadySince = time.Now()
		}
		renewed = time.Now()
		// After an outage every lease has run out. Only a node that has itself
		// renewed for a whole period knows that the others had their chance.
		if renewed.Sub(steadySince) > store.LeasePeriod {
			m.evict(ctx)
		}
		if entered {
			m.log.Warn("this node's lease had run out, and its rooms went to others; it has joined again")
		}
		if m.refresh(ctx) == nil && m.find(m.store.Node()).Draining {
			stop(ErrDrained)
		}
	}
}

func (m *Member) evict(ctx context.Context) {
	if evicted, err := m.store.Evict(ctx, m.heartbeat.Lease); err == nil && evicted != nil {
		m.log.Warn("nodes have let their leases run out; their rooms move to others", zap.Strings("peers", evicted))
	}
}

func (m *Member) refresh(ctx context.Context) error {
	nodes, err := m.store.Nodes(ctx)
	if err == nil {
		m.nodes.Store(&nodes)
	}
	return err
}

// Nodes lists the nodes as they were at the last renewal.
func (m *Member) Nodes() []store.Node { return slices.Clone(*m.nodes.Load()) }

// find returns the zero Node for an unknown id.
func (m *Member) find(id string) store.Node {
	for _, node := range *m.nodes.Load() {
		if node.ID == id {
			return node
		}
	}
	return store.Node{}
}

// Drain stops new rooms from coming to this node.
func (m *Member) Drain(ctx context.Context) error {
	m.draining.Store(true)
	_, err := m.store.Drain(ctx, m.store.Node())
	return err
}
