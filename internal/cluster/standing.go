package cluster

import "time"

// cutFromDatabaseAfter is for how many rounds a node may be unsure. One that was only frozen renews within them.
const cutFromDatabaseAfter = 8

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
	case !sure && m.lease.unsureRounds >= cutFromDatabaseAfter && time.Since(m.lease.vouchedAt) > LeasePeriod:
		return CutFromDatabase
	case !sure:
		return Unsure
	case m.beacons.aloneRounds >= cutFromBusAfter && m.lease.databaseWorks():
		return CutFromBus
	}
	return Sound
}

// reportStanding is called once a round, with the lock.
func (m *Member) reportStanding() {
	if m.lease.unsureRounds++; m.lease.sure() {
		m.lease.unsureRounds = 0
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
