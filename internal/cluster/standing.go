package cluster

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// cutFromDatabaseAfter is for how many beats a node may be unsure. One that was only frozen renews within them.
	cutFromDatabaseAfter = 8
	// probeTimeout lets one round of probes vouch before the last has worn off.
	probeTimeout = 300 * time.Millisecond
)

// Standing is whether a node may run its rooms.
type Standing uint8

// The standings.
const (
	Sound           Standing = iota // also while a service is away for all nodes
	Unsure                          // others may have evicted it, and it has yet to find out
	CutFromBus                      // it cannot be reached, and others can
	CutFromDatabase                 // it cannot renew its lease, and others can or may
)

// Standing returns this node's standing now.
func (m *Member) Standing() Standing {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.judge()
}

// DatabaseWorks reports whether this node is renewing its lease, or has none to renew.
func (m *Member) DatabaseWorks() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.config.Exclusive || m.lease.databaseWorks()
}

// judge needs the lock.
func (m *Member) judge() Standing {
	switch sure := m.config.Bus == nil || m.lease.sure(); {
	case !sure && m.lease.unsureBeats >= cutFromDatabaseAfter && time.Since(m.lease.vouchedAt) > LeasePeriod:
		return CutFromDatabase
	case !sure:
		return Unsure
	case m.beacons.aloneBeats >= cutFromBusAfter && m.lease.databaseWorks():
		return CutFromBus
	}
	return Sound
}

// reportStanding is called once a beat, with the lock.
func (m *Member) reportStanding() {
	if m.lease.unsureBeats++; m.lease.sure() {
		m.lease.unsureBeats = 0
	}
	standing := m.judge()
	if standing == m.standing || standing == Unsure {
		return
	}
	switch m.standing = standing; standing {
	case CutFromBus:
		m.config.Log.Error("this node alone is cut off from Redis; it hands its rooms over, and sends its players to others")
	case CutFromDatabase:
		m.config.Log.Error("this node is cut off from the database, and others are not or do not answer; it gives its rooms up, and sends its players to others")
	default:
		m.config.Log.Info("this node is no longer cut off")
	}
	m.announceChange()
}

// compareOutage lets the rooms of a node that cannot renew go on, if it finds that no other
// node can either: then none can evict it. It asks those that the bus says nothing of directly.
func (m *Member) compareOutage(ctx context.Context) {
	began := time.Now()
	ask, connected, due := m.whomToAsk()
	if !due {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var asking sync.WaitGroup
	var answered, works atomic.Bool
	for _, address := range ask {
		asking.Go(func() {
			if databaseWorks, err := m.config.Probe(ctx, address); err == nil {
				answered.Store(true)
				works.CompareAndSwap(false, databaseWorks)
			}
		})
	}
	asking.Wait()
	// A node that hears from nobody at all must take it that it is the one cut off.
	if !works.Load() && (connected || answered.Load() || len(ask) == 0) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.lease.vouch(began)
	}
}

// whomToAsk lists the addresses of the nodes that have sent no recent beacon, and tells whether the
// bus works. Nothing is due if this node is renewing, or if a beacon says that another is.
func (m *Member) whomToAsk() (addresses []string, connected, due bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lease.databaseWorks() {
		return nil, false, false
	}
	// Without a recent echo, a beacon that was read just now may have waited for long.
	connected = time.Since(m.beacons.echoedAt) < shortLease
	recent := func(heard heardBeacon) bool { return connected && time.Since(heard.at) < shortLease }
	for _, heard := range m.beacons.heard {
		if recent(heard) && heard.databaseWorks {
			return nil, connected, false
		}
	}
	for id, seen := range m.others {
		if !recent(m.beacons.heard[id]) {
			addresses = append(addresses, seen.Address)
		}
	}
	return addresses, connected, true
}
