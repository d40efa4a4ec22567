package cluster

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/storage"
)

// observer is what this node has seen of the others, by id.
type observer map[string]*observation

type observation struct {
	storage.Node
	stampSeenAt   time.Time
	still         time.Duration // for how long its stamp is known not to have changed
	unheardSince  time.Time     // zero while it listens to the bus
	renewalsApart int           // see compareBuses
	evicting      bool          // this node has tried to evict it with this stamp
}

// observe takes in a roster that was read after sent.
func (o *observer) observe(self string, nodes []storage.Node, sent time.Time) {
	next := make(observer, len(nodes))
	for _, node := range nodes {
		seen := (*o)[node.ID]
		if seen == nil {
			seen = &observation{}
		}
		if seen.stampSeenAt.IsZero() || seen.Stamp != node.Stamp {
			seen.stampSeenAt, seen.evicting = time.Now(), false
		}
		seen.Node, seen.still = node, sent.Sub(seen.stampSeenAt)
		next[node.ID] = seen
	}
	delete(next, self)
	*o = next
}

// anyReachable reports whether some live node could take rooms, and be reached by their players.
func (o observer) anyReachable() bool {
	for _, seen := range o {
		if seen.Reachable && !seen.Draining && seen.still < shortLease {
			return true
		}
	}
	return false
}

func (seen *observation) noteUnheard(unheard bool) {
	if !unheard {
		seen.unheardSince = time.Time{}
	} else if seen.unheardSince.IsZero() {
		seen.unheardSince = time.Now()
	}
}

// lapsed reports whether a node's lease is over. A frozen process keeps its connections, and so its whole lease.
func (seen *observation) lapsed() bool {
	gone := !seen.unheardSince.IsZero() && time.Since(seen.unheardSince) >= shortLease
	return seen.still >= LeasePeriod || gone && seen.still >= shortLease
}

// passOn hands the nodes whose leases are over to evict, unless that is still busy.
func (m *Member) passOn(to chan<- []storage.Node) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var lapsed []storage.Node
	for _, seen := range m.others {
		if seen.lapsed() && m.lease.mayEvict() {
			lapsed, seen.evicting = append(lapsed, seen.Node), true
		}
	}
	if lapsed != nil {
		select {
		case to <- lapsed:
		default:
		}
	}
}

func (m *Member) evict(ctx context.Context, lapsed <-chan []storage.Node) {
	for {
		select {
		case nodes := <-lapsed:
			for _, node := range nodes {
				m.evictOne(ctx, node)
			}
		case <-ctx.Done():
			return
		}
	}
}

// evictOne is not retried: the next renewal says whether it is still due.
func (m *Member) evictOne(ctx context.Context, node storage.Node) {
	switch evicted, err := m.config.Store.Evict(ctx, node.ID, node.Stamp); {
	case evicted:
		m.config.Log.Warn("a node's lease has run out; its rooms move to others", zap.String("peer", node.ID))
		m.announceChange()
	case err != nil && ctx.Err() == nil:
		m.config.Log.Warn("a node whose lease has run out cannot be evicted yet", zap.String("peer", node.ID), zap.Error(err))
	}
}
