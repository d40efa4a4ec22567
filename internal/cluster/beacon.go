package cluster

import (
	"encoding/json"
	"time"

	"go.uber.org/zap"
)

const (
	// deafAfter is how many of a node's own beacons in a row may fail to come back before it is unreachable.
	deafAfter = 6
	// cutFromBusAfter is for how many renewals it may be so while another is not. Nodes notice an outage, and its end, at different times.
	cutFromBusAfter = 12
)

// beacon is what each node sends to every node, itself included, once a round. It
// is a JSON object, which no message of the mesh is, and a reader skips unknown keys.
type beacon struct {
	From   string        `json:"from"`
	Sent   time.Duration `json:"sent"`             // since the sender began
	Outage bool          `json:"outage,omitempty"` // see Member.SharesOutage
}

// beacons is what a node has learnt from beacons.
type beacons struct {
	began       time.Time
	echoedAt    time.Time // when the latest of its own that came back was sent
	unechoed    int       // how many it has sent since one came back
	aloneRounds int       // renewals in a row at which it was unreachable and another node was not
	outnumbered bool      // see compareBuses
	heard       map[string]word
	failureTold bool
}

// word is the latest that another node has said, in a beacon or to a probe.
type word struct {
	at     time.Time
	outage bool
}

func (b *beacons) echoes() bool    { return b.unechoed <= deafAfter }
func (b *beacons) reachable() bool { return b.echoes() && !b.outnumbered }

func (b *beacons) compareReach(otherIsReachable bool) {
	if b.aloneRounds++; b.reachable() || !otherIsReachable {
		b.aloneRounds = 0
	}
}

func (m *Member) sendBeacons() {
	m.mu.Lock()
	defer m.mu.Unlock()
	bus, self, b := m.config.Bus, m.config.Store.Node(), &m.beacons
	send := func(to string) {
		message, _ := json.Marshal(beacon{self, time.Since(b.began), m.sharesOutage(to)}) // it holds nothing that can fail
		bus.Send(to, message)
	}
	// A proxy in front of Redis may report no listener for any channel, this node's too.
	countsListeners := b.reachable() && !bus.Unheard(self)
	for id, seen := range m.others {
		seen.noteUnheard(countsListeners && bus.Unheard(id))
		send(id)
	}
	for id, last := range b.heard {
		if time.Since(last.at) > LeasePeriod {
			delete(b.heard, id)
		} else if m.others[id] == nil { // an evicted node must not take silence for an outage
			send(id)
		}
	}
	send(self)
	b.unechoed++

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
	m.beacons.heard[b.From] = word{time.Now(), b.Outage}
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
	case m.beacons.outnumbered:
		m.config.Log.Error("this node cannot reach the others", zap.Error(errOutnumbered))
	case failing:
		m.config.Log.Error("Redis is failing; players whose rooms are on other nodes wait for it", zap.Error(m.config.Bus.Failure()))
	default:
		m.config.Log.Info("Redis works again")
	}
	m.beacons.failureTold = failing
}
