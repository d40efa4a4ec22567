package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

const (
	// senders is how many groups of a kind may be under way. One can run while the other waits for the disk.
	senders = 2
	// A group ends at either limit.
	groupCalls, groupBytes = 512, 1 << 20
	// loneBytes is the size from which a call gains nothing in a group, and would only delay the others.
	loneBytes = 64 << 10
)

// errLeftOut is the result of a call that its group has not settled. Making it alone does that, or tells why not.
var errLeftOut = errors.New("left out of its group")

// group is the transaction of several calls. It settles each that it can, by its place from 1, and shares no memory with their arguments.
type group[Result any] func(t *tx, settle func(place int, result Result))

// grouper sends the calls of one kind that arrive while others are on their way to PostgreSQL as one
// transaction, which is planned and flushed once. No call waits for a group to fill.
type grouper[Call, Result any] struct {
	engine  engine
	lane    lane
	size    func(Call) int // the bytes that it takes on the line, if those can be many
	compose func([]Call) group[Result]

	mu      sync.Mutex
	waiting []*waiter[Call, Result]
	senders int
}

type waiter[Call, Result any] struct {
	call    *Call // nil once the caller has gone
	size    int
	outcome chan outcome[Result]
}

type outcome[Result any] struct {
	result Result
	err    error
}

// do makes a call in a group or else, if that leaves it out or g is nil, alone.
func (g *grouper[Call, Result]) do(ctx context.Context, call Call, alone func() (Result, error)) (Result, error) {
	if g != nil && ctx.Err() == nil {
		if o := g.join(ctx, call); !errors.Is(o.err, errLeftOut) {
			return o.result, o.err
		}
	}
	return alone()
}

func (g *grouper[Call, Result]) join(ctx context.Context, call Call) (o outcome[Result]) {
	w := &waiter[Call, Result]{call: &call, outcome: make(chan outcome[Result], 1)}
	if g.size != nil {
		w.size = g.size(call)
	}
	if w.size >= loneBytes {
		return g.send(ctx, g.compose([]Call{call}), 1)[0]
	}
	g.mu.Lock()
	if g.waiting = append(g.waiting, w); g.senders < senders {
		g.senders++
		go g.sendWaiting()
	}
	g.mu.Unlock()

	select {
	case o = <-w.outcome:
		return o
	case <-ctx.Done():
		o.err = ctx.Err()
	case <-time.After(queueLimit):
		o.err = fmt.Errorf("PostgreSQL has not got to a call for %v", queueLimit)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	w.call = nil
	return o
}

func (g *grouper[Call, Result]) sendWaiting() {
	for next, members := g.take(); next != nil; next, members = g.take() {
		for i, o := range g.send(context.Background(), next, len(members)) {
			members[i].outcome <- o
		}
	}
}

// take returns the next group. If no call waits, it returns nil, and counts a sender as ended.
func (g *grouper[Call, Result]) take() (_ group[Result], members []*waiter[Call, Result]) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var calls []Call
	for size := 0; len(g.waiting) > 0 && len(calls) < groupCalls && size < groupBytes; g.waiting = g.waiting[1:] {
		if w := g.waiting[0]; w.call != nil {
			calls, members, size = append(calls, *w.call), append(members, w), size+w.size
		}
		g.waiting[0] = nil
	}
	if len(calls) == 0 {
		g.senders--
		return nil, nil
	}
	return g.compose(calls), members
}

func (g *grouper[Call, Result]) send(ctx context.Context, run group[Result], calls int) []outcome[Result] {
	outcomes := slices.Repeat([]outcome[Result]{{err: errLeftOut}}, calls)
	err := g.engine.write(ctx, g.lane, func(t *tx) {
		t.row = row{name: "named_rooms"}
		g.engine.preferIndexes(t)
		run(t, func(place int, result Result) { outcomes[place-1] = outcome[Result]{result: result} })
	})
	if err == nil {
		return outcomes
	}
	if storage.IsFinal(err) || isContention(err) { // one call's fault must not fail the others
		err = errLeftOut
	}
	return slices.Repeat([]outcome[Result]{{err: err}}, calls)
}
