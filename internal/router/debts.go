package router

import (
	"slices"

	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/wire"
)

// maxDebts is how many answers a connection can wait for from one room. It is above what a room's calls and the window hold.
const maxDebts = 2048

// debts is the inputs that a client has yet to get answers to, the oldest first.
// An answer can come long after its input is confirmed, if it waits for a call.
type debts []debt

type debt struct{ sequence, id int }

// add notes an input if it wants an answer, and returns what has had to make way.
func (d *debts) add(in message.Input) (overdue debts) {
	if in.ID == wire.NoID {
		return nil
	}
	if len(*d) == maxDebts {
		overdue, *d = debts{(*d)[0]}, (*d)[1:]
	}
	*d = append(*d, debt{in.Sequence, in.ID})
	return overdue
}

func (d *debts) remove(id int) (found bool) {
	i := slices.IndexFunc(*d, func(one debt) bool { return one.id == id })
	if i >= 0 {
		*d = slices.Delete(*d, i, i+1)
	}
	return i >= 0
}

// takeLost removes and returns those up to a sequence whose ids are not pending.
func (d *debts) takeLost(handled int, pending []int) (lost debts) {
	*d = slices.DeleteFunc(*d, func(one debt) bool {
		isLost := one.sequence <= handled && !slices.Contains(pending, one.id)
		if isLost {
			lost = append(lost, one)
		}
		return isLost
	})
	return lost
}
