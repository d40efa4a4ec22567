package cluster

import (
	"context"
	"sync"
	"time"
)

const (
	// probeTimeout lets one round of probes vouch before the last has worn off.
	probeTimeout = 300 * time.Millisecond
	// harmlessAfter is the silence after which a node is dead, or has been interrupted and must wait before it evicts.
	harmlessAfter = interruption + 2*round
)

// SharesOutage reports whether this node cannot renew its lease either, and knows of no
// eviction of the other. If so, it will not evict that one for at least a lease period.
func (m *Member) SharesOutage(with string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sharesOutage(with)
}

func (m *Member) sharesOutage(with string) bool {
	other := m.others[with]
	return !m.lease.databaseWorks() && other != nil && !other.evicting
}

// compareOutage lets the rooms of a node that cannot renew its lease go on, if it finds that no other node can either.
func (m *Member) compareOutage(ctx context.Context) {
	if m.DatabaseWorks() {
		return
	}
	began := time.Now()
	silent, connected := m.silentNodes()
	answered := m.probe(ctx, silent)

	m.mu.Lock()
	defer m.mu.Unlock()
	for _, last := range m.beacons.heard {
		if !last.outage && began.Sub(last.at) < harmlessAfter {
			return
		}
	}
	// A node that hears from nobody at all must take it that it is the one cut off. That holds for the
	// last one listed too, if another was evicted: that one may be alive, and have joined again.
	if connected || answered || len(silent) == 0 && !m.sawEviction {
		m.lease.vouch(began)
	}
}

// silentNodes returns the addresses, by id, of the nodes that have sent no recent beacon, and tells whether the bus works.
func (m *Member) silentNodes() (silent map[string]string, connected bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// Without a recent echo, a beacon that was read just now may have waited for long.
	connected = time.Since(m.beacons.echoedAt) < shortLease
	silent = map[string]string{}
	for id, seen := range m.others {
		if !connected || time.Since(m.beacons.heard[id].at) >= shortLease {
			silent[id] = seen.Address
		}
	}
	return silent, connected
}

// probe asks nodes directly, and reports whether any has answered.
func (m *Member) probe(ctx context.Context, addresses map[string]string) (answered bool) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var asking sync.WaitGroup
	for id, address := range addresses {
		asking.Go(func() {
			if outage, err := m.config.Probe(ctx, address, m.config.Store.Node()); err == nil {
				m.mu.Lock()
				defer m.mu.Unlock()
				m.beacons.heard[id], answered = word{time.Now(), outage}, true
			}
		})
	}
	asking.Wait()
	return answered
}
