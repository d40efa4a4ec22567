package clock

import "time"

// Pulse fires on the multiples of a period. So it does not drift, and all rooms
// of all nodes tick together: a node wakes once for all its rooms, and can send
// inputs to another just before they are needed.
type Pulse struct {
	Clock  *Clock
	Period time.Duration
	Early  time.Duration // how long before each multiple it fires

	last time.Time
}

// Beat is one firing of a Pulse.
type Beat struct {
	Time  time.Time // the multiple
	Due   time.Time // when it should fire, for time.Since
	Fired <-chan time.Time
}

// Next sets a timer for the next multiple that is still to come.
func (p *Pulse) Next() Beat {
	now := p.Clock.Now().Add(p.Early)
	next := now.Truncate(p.Period).Add(p.Period)
	if next.Equal(p.last) { // the last timer ran ahead of the time of day
		next = next.Add(p.Period)
	}
	p.last = next
	wait := next.Sub(now)
	return Beat{Time: next, Due: time.Now().Add(wait), Fired: p.Clock.After(wait)}
}
