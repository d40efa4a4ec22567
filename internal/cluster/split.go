package cluster

import (
	"errors"
	"slices"
	"time"
)

// apartAfter is through how many of its renewals a node may say that its bus works, while none of its beacons arrives.
const apartAfter = 16

var errOutnumbered = errors.New("most nodes use a bus that this one does not reach; all need the same --redis and --redis-prefix")

// compareBuses finds out whether the nodes are split between two buses that both work. The smaller
// part then counts as cut off, and of two equal ones, that without the lowest id. It needs the lock.
func (m *Member) compareBuses() {
	ours, theirs := []string{m.config.Store.Node()}, []string{}
	for id, seen := range m.others {
		switch {
		case time.Since(m.beacons.heard[id].at) < interruption:
			ours, seen.renewalsApart = append(ours, id), 0
		case !seen.Reachable || !m.beacons.echoes():
			seen.renewalsApart = 0
		case seen.renewalsApart >= apartAfter:
			theirs = append(theirs, id)
		case seen.still <= 0: // it has just renewed
			seen.renewalsApart++
		}
	}
	m.beacons.outnumbered = len(theirs) > len(ours) || len(theirs) == len(ours) && slices.Min(theirs) < slices.Min(ours)
}
