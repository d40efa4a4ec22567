package link_test

import (
	"testing"

	"github.com/tilewire/tilewire/internal/link"
)

func TestTheFirstEndingStands(t *testing.T) {
	var l link.Link
	for _, how := range []link.Ending{link.Open, link.Left, link.Dropped, link.Open} {
		l.End(how)
	}
	if l.Ending() != link.Left {
		t.Errorf("it ended as %d", l.Ending())
	}
}

func TestOfTwoConnectionsWithOneLoginExactlyOneYields(t *testing.T) {
	byRank := []link.Claim{{Login: 5, Late: 6}, {Login: 5, Late: 7}, {Login: 5}}
	for i, a := range byRank {
		for j, b := range byRank {
			if a.YieldsTo(b) != (i < j) || a.SameConnection(b) != (i == j) {
				t.Errorf("late %d beside late %d: yields %v, same %v", a.Late, b.Late, a.YieldsTo(b), a.SameConnection(b))
			}
		}
	}
}
