package cluster

import "time"

// trustFor is how long a node relies on a renewal. It ends before the others may evict.
const trustFor = LeasePeriod - time.Second

// lease is how sure a node can be that no other has been given its rooms. Each
// time in it is when a question was sent, so a late answer vouches for less.
type lease struct {
	vouchedAt time.Time // of the last renewal, or of the last sign that the database is away for all nodes
	sureUntil time.Time

	failing      bool      // the latest renewal failed
	answeredAt   time.Time // when the last one that succeeded came back
	recoveredAt  time.Time // when the last interruption ended; zero if there has been none
	unsureRounds int       // in a row
}

func (l *lease) renewed(sent time.Time) {
	if !l.answeredAt.IsZero() && !l.databaseWorks() {
		l.recoveredAt = time.Now()
	}
	l.failing, l.answeredAt = false, time.Now()
	l.vouch(sent)
}

// vouch notes that at some time no node had begun to evict this one.
func (l *lease) vouch(at time.Time) {
	if at.After(l.vouchedAt) {
		l.vouchedAt, l.sureUntil = at, later(l.sureUntil, at.Add(shortLease))
	}
}

// echoed notes that at some time this node was listening to the bus, so the others
// must wait for its whole lease. That counts only if it has been sure all along.
func (l *lease) echoed(at time.Time) {
	if l.sure() {
		l.sureUntil = later(l.sureUntil, at.Add(shortLease))
	}
}

func (l *lease) sure() bool {
	return time.Now().Before(l.sureUntil) && time.Since(l.vouchedAt) < trustFor
}

// databaseWorks reports whether the latest renewal succeeded, and is recent.
func (l *lease) databaseWorks() bool { return !l.failing && time.Since(l.answeredAt) < interruption }

// mayEvict is false for a whole period after an interruption, in which the others get their chance to renew.
func (l *lease) mayEvict() bool {
	return l.databaseWorks() && (l.recoveredAt.IsZero() || time.Since(l.recoveredAt) >= LeasePeriod)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
