package router

import (
	"slices"
	"testing"

	"github.com/tilewire/tilewire/internal/router/message"
)

func TestTheOldestOfTooManyUnansweredEventsMakesWay(t *testing.T) {
	var d, overdue debts
	for n := 1; n <= maxDebts+2; n++ {
		overdue = append(overdue, d.add(message.Input{Sequence: n, Packet: message.Packet{ID: 10 * n}})...)
	}
	if !slices.Equal(overdue, debts{{1, 10}, {2, 20}}) || len(d) != maxDebts || d.remove(20) || !d.remove(30) {
		t.Errorf("%v have made way, and %d are left", overdue, len(d))
	}
}
