package tileroom

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/realm"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/world"
)

const (
	// retryEvery is how often the world is given the letters that it has postponed, if they fit in that time.
	retryEvery     = time.Second
	retriesPerTick = 16
	// maxBackoff is the longest pause before a call's failed work runs again.
	maxBackoff = time.Minute
)

// envelope is a letter that waits in the room, and the stay that it is for.
type envelope struct {
	world.Letter
	to      *player       // nil for the room
	backoff time.Duration // the pause before its work last ran again
}

func (r *room) envelope(l world.Letter) envelope {
	return envelope{Letter: l, to: r.byCharacter[l.To.Character]}
}

// lapsed is true once its player has left. Should that one come back, the store says whether the letter still waits.
func (e *envelope) lapsed() bool { return e.To.Character != 0 && (e.to == nil || e.to.departed) }

// inbox has the letters that are ready for the world.
type inbox struct {
	postponed   []envelope
	postponedAt time.Time               // of the first of those
	retrying    []envelope              // the rest of this round of retries, oldest first
	answered    []envelope              // calls
	backoffs    map[int64]time.Duration // of the calls in this turn, by id
}

// takeLetters puts in the world's turn those that have waited in the room, and then the new ones. A call is first performed.
func (r *room) takeLetters(stored []storage.Letter) {
	r.hand(r.inbox.takeRetries(r.turn.Now))
	r.hand(r.inbox.answered)
	r.inbox.answered = nil
	for _, row := range stored {
		switch l, err := realm.DecodeLetter(row); {
		case err != nil:
			r.fault("a command waits until its row is mended", err)
		case l.Call:
			r.call(r.envelope(l))
		default:
			r.turn.Letters = append(r.turn.Letters, l)
		}
	}
}

// takeRetries returns the postponed letters that this tick tries again.
func (in *inbox) takeRetries(now time.Time) (due []envelope) {
	if len(in.retrying) == 0 && len(in.postponed) > 0 && now.Sub(in.postponedAt).Abs() >= retryEvery { // the clock may have been set back
		in.retrying, in.postponed = slices.DeleteFunc(in.postponed, func(e envelope) bool { return e.lapsed() }), nil
		slices.SortFunc(in.retrying, func(a, b envelope) int { return cmp.Compare(a.ID, b.ID) })
	}
	if due, in.retrying = in.retrying, nil; len(due) > retriesPerTick {
		due, in.retrying = due[:retriesPerTick], due[retriesPerTick:]
	}
	return due
}

// hand puts letters that have waited in the world's turn.
func (r *room) hand(waiting []envelope) {
	for _, e := range waiting {
		if !e.lapsed() {
			r.turn.Letters = append(r.turn.Letters, e.Letter)
		}
		if e.backoff > 0 {
			r.inbox.backoffs[e.ID] = e.backoff
		}
	}
}

// postpone keeps a letter for the next round. A call whose work has failed is performed anew instead, after a pause that doubles.
func (r *room) postpone(e envelope) {
	in := &r.inbox
	if e.Error != "" {
		e.Error, e.Wraps, e.backoff = "", nil, min(max(2*in.backoffs[e.ID], retryEvery), maxBackoff)
		r.out.Call(func(ctx context.Context) {
			select {
			case <-time.After(e.backoff):
			case <-ctx.Done():
			}
		}, func() { r.call(e) })
		return
	}
	if len(in.postponed) == 0 {
		in.postponedAt = r.world.Now()
	}
	in.postponed = append(in.postponed, e)
}

// sendOff acts on what a step wants of the outside.
func (r *room) sendOff(changes *world.Changes) {
	for _, err := range changes.Faults {
		r.fault("the room could not do as it was asked", err)
	}
	for _, l := range changes.Postponed {
		r.postpone(r.envelope(l))
	}
	clear(r.inbox.backoffs)
	for _, l := range changes.Asked {
		l.Key = rand.Text()
		r.call(r.envelope(l))
	}
	r.publish(changes.Published)
}

// encodeLetters gives each call the id that it keeps, however often it is performed.
func (r *room) encodeLetters(sent []world.Letter) (rows []storage.Letter) {
	for _, l := range sent {
		if l.Call {
			l.Key = rand.Text()
		}
		if row, err := realm.EncodeLetter(l); err != nil {
			r.fault("a command is dropped", err, zap.Stringer("command", &l))
		} else {
			rows = append(rows, row)
		}
	}
	return rows
}

// fault logs each one of a burst, unlike complain, since the log may be all that is left of a command.
func (r *room) fault(message string, err error, details ...zap.Field) {
	r.monitor.Count(inspect.RuleFaulted)
	if r.game.faults.Allow() {
		r.log.Error(message, append(details, zap.Error(err))...)
	}
}
