package cluster

import (
	"encoding/json"
	"maps"
	"time"

	"go.uber.org/zap"
)

const (
	// deafAfter is how many of a node's own beacons in a row may fail to come back before it is unreachable.
	deafAfter = 6
	// cutFromBusAfter is for how many renewals it may be so while another is not. Nodes notice an outage, and its end, at different times.
	cutFromBusAfter = 12
)

// beacon is what each node sends to every node, itself included, once a beat. It
// is a JSON object, which no message of the mesh is, and a reader skips unknown keys.
type beacon struct {
	From          string        `json:"from"`
	Sent          time.Duration `json:"sent"` // since the sender began
	DatabaseWorks bool          `json:"databaseWorks"`
}

// beacons is what a node has learnt from beacons.
type beacons struct {
	began       time.Time
	echoedAt    time.Time // when the latest of its own that came back was sent
	unechoed    int       // how many it has sent since one came back
	aloneBeats  int       // renewals in a row at which it was unreachable and another node was not
	heard       map[string]heardBeacon
	failureTold bool
}

type heardBeacon struct {
	at            time.Time
	databaseWorks bool
}

func (b *beacons) reachable() bool { return b.unechoed <= deafAfter }

func (b *beacons) compareReach(otherIsReachable bool) {
	if b.aloneBeats++; b.reachable() || !otherIsReachable {
		b.aloneBeats = 0
	}
}

func (m *Member) sendBeacons() {
	m.mu.Lock()
	defer m.mu.Unlock()
	bus, self, b := m.config.Bus, m.config.Store.Node(), &m.beacons
	if b.began.IsZero() {
		b.began = time.Now()
	}
	message, _ := json.Marshal(beacon{self, time.Since(b.began), m.lease.databaseWorks()}) // it holds nothing that can fail
	// A proxy in front of Redis may report no listener for any channel, this node's too.
	countsListeners := b.reachable() && !bus.Unheard(self)
	for id, seen := range m.others {
		seen.noteUnheard(countsListeners && bus.Unheard(id))
		bus.Send(id, message)
	}
	bus.Send(self, message)
	b.unechoed++
	maps.DeleteFunc(b.heard, func(_ string, heard heardBeacon) bool { return time.Since(heard.at) > LeasePeriod })

	m.stalls.note(m.roster.LastLogin)
	m.reportBus()
	m.reportStanding()
}

// Hear reports whether a message from the bus is a beacon, and if so takes it in.
func (m *Member) Hear(message []byte) bool {
	var b beacon
	if len(message) == 0 || message[0] != '{' || json.Unmarshal(message, &b) != nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if b.From == m.config.Store.Node() {
		m.beacons.echoedAt, m.beacons.unechoed = m.beacons.began.Add(b.Sent), 0
		m.lease.echoed(m.beacons.echoedAt)
		return true
	}
	if m.beacons.heard == nil {
		m.beacons.heard = map[string]heardBeacon{}
	}
	m.beacons.heard[b.From] = heardBeacon{time.Now(), b.DatabaseWorks}
	return true
}

// Reachable reports whether messages on the bus get through to this node.
func (m *Member) Reachable() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.beacons.reachable()
}

// reportBus needs the lock.
func (m *Member) reportBus() {
	failing := !m.beacons.reachable()
	switch {
	case failing == m.beacons.failureTold:
	case failing:
		m.config.Log.Error("Redis is failing; players whose rooms are on other nodes wait for it", zap.Error(m.config.Bus.Failure()))
	default:
		m.config.Log.Info("Redis works again")
	}
	m.beacons.failureTold = failing
}
