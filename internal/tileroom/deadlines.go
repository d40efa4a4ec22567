package tileroom

import (
	"maps"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/world"
)

// maxSkew is how far the clocks of two healthy nodes may differ.
const maxSkew = 10 * time.Second

// deadlines are the Vars in which the built-in rules keep times, such as the end of a cooldown.
type deadlines struct {
	vars    []world.Var[time.Time]
	longest map[world.Var[time.Time]]time.Duration // how far ahead a player's can rightly be
}

func newDeadlines(resources *world.Resources) *deadlines {
	longest := builtin.Deadlines(resources)
	return &deadlines{vars: slices.Sorted(maps.Keys(longest)), longest: longest}
}

// limit corrects the deadlines of a character that was last in a room with another clock.
//
// One that skew can explain is cut to its full length, so that a portal to another node ends no
// cooldown. One that is later still is ended, since nothing tells when it began; wrongClock reports that.
func (d *deadlines) limit(character world.Holder, now time.Time) (wrongClock bool) {
	for _, deadline := range d.vars {
		switch at, latest := deadline.Get(character), now.Add(d.longest[deadline]); {
		case at.After(latest.Add(maxSkew)):
			deadline.Set(character, time.Time{})
			wrongClock = true
		case at.After(latest):
			deadline.Set(character, latest)
		}
	}
	return wrongClock
}
