package cluster

import (
	"math"
	"time"
)

// stallLimit is the gap between rounds that shows that the process was frozen. For
// as long again afterwards, a client that it hears may have spoken during the freeze.
const stallLimit = time.Second

// stalls notices when the whole process has stood still.
type stalls struct {
	awakeAt     time.Time
	wokeAt      time.Time // from the latest
	loginBefore int64     // the roster's LastLogin before that one
}

// note is called at least once a round, and before the roster's LastLogin changes.
func (s *stalls) note(lastLogin int64) {
	if !s.awakeAt.IsZero() && time.Since(s.awakeAt) > stallLimit {
		s.wokeAt, s.loginBefore = time.Now(), lastLogin
	}
	s.awakeAt = time.Now()
}

// LastLogin returns the highest login number that this node knew of when a client
// that it hears now may have spoken, and whether the node has stalled since.
func (m *Member) LastLogin() (number int64, stalled bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.config.Bus == nil { // every login comes through this node, so none can overtake another
		return math.MaxInt64, false
	}
	if m.stalls.note(m.roster.LastLogin); time.Since(m.stalls.wokeAt) < stallLimit {
		return m.stalls.loginBefore, true
	}
	return m.roster.LastLogin, false
}
