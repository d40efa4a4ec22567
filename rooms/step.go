package rooms

import (
	"encoding/json"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/runner"
)

const (
	// sleepAfter is how long a room stays in memory with nobody connected, and nothing about to happen.
	sleepAfter = 10 * time.Second
	// awaitCreation is how long a room that does not exist waits for whoever has had it opened.
	awaitCreation = 2 * time.Second
)

// opening is a Room as its runner sees it, from when it is read until it sleeps, moves or closes.
type opening struct{ *Room }

func (r opening) Step(now time.Time, events []runner.Event) runner.Needs {
	r.now = now.Round(0).UTC() // as it would come back from a save
	r.restartCalls()
	r.fireTimers()
	for _, e := range events {
		r.take(e)
		r.settle()
	}
	r.lapse()
	overran := r.tick()
	r.expire()
	r.watch()
	r.endBatches()
	r.releaseIfStored()

	if slices.ContainsFunc(events, func(e runner.Event) bool { return e.ID != watchCall }) || len(r.seats.byStream) > 0 || len(r.ledger.Calls) > 0 {
		r.busyAt = r.now
	}
	due, sleepAt := r.due(), r.sleepAt()
	return runner.Needs{
		WakeAt:  earliest(earliest(due, r.nextTick), earliest(r.checkpointAt(), sleepAt)),
		Paused:  r.output.bytes > pauseAtHeld,
		Done:    r.isOver() || !sleepAt.IsZero() && !r.now.Before(sleepAt),
		Overran: overran,
		Players: len(r.seats.players),
	}
}

func (opening) Close() {}

// isLive is true from a room's creation until it closes.
func (r *Room) isLive() bool { return r.state != nil && !r.ledger.Closed }

// isOver reports whether a closed room can be deleted. Until then, a player who is on its way cannot make it anew.
func (r *Room) isOver() bool {
	return r.ledger.Closed && len(r.ledger.Calls) == 0 && r.awaitsUntil().IsZero()
}

// awaitsUntil is zero unless players are on their way.
func (r *Room) awaitsUntil() time.Time {
	if len(r.ledger.Reserved) == 0 || !r.now.Before(r.ledger.ReservedUntil) {
		return time.Time{}
	}
	return r.ledger.ReservedUntil
}

func (r *Room) take(e runner.Event) {
	switch e.Kind {
	case runner.Message:
		r.hear(e.ID, e.Data)
	case runner.HungUp, runner.Cut:
		s := r.seats.byStream[e.ID]
		delete(r.seats.byStream, e.ID)
		if s != nil && e.Kind == runner.Cut {
			r.await(s)
		} else if s != nil {
			r.hangUp(s)
		}
	case runner.Letter:
		r.readLetter(e.ID, e.Data)
	case runner.Result:
		if e.ID == watchCall {
			r.takeList(e.Data)
		} else {
			r.finishCall(e.ID, e.Data)
		}
	case runner.Kick:
		if p := r.numbered(e.ID); p != nil {
			p.Disconnect()
		}
	}
}

// hear takes a stream's message: a Hello, which is a JSON object, or else an input.
func (r *Room) hear(stream int64, data []byte) {
	var err error
	if s := r.seats.byStream[stream]; s != nil {
		var in message.Input
		if in, err = message.ParseInput(data); err == nil {
			r.receive(s, in)
		}
	} else if message.IsHello(data) { // else its stay has ended, and it has yet to learn that
		var hello message.Hello
		if err = json.Unmarshal(data, &hello); err == nil {
			r.greet(stream, hello)
		}
	}
	if err != nil {
		r.game.sampled.Error("a message to a room cannot be read", zap.Stringer("room", r.id), zap.Error(err))
		r.whenStored(0, func() { r.out.Dismiss(stream, link.Broken) })
	}
}

func (r *Room) numbered(number int64) *Player {
	if i := slices.IndexFunc(r.seats.players, func(p *Player) bool { return p.seat.Number == number }); i >= 0 {
		return r.seats.players[i]
	}
	return nil
}

// settle does what handlers have left until their return.
func (r *Room) settle() {
	r.seeOff()
	if r.closeAsked && r.isLive() {
		r.close()
	}
}

func (r *Room) seeOff() {
	for len(r.leaving) > 0 {
		d := r.leaving[0]
		r.leaving = r.leaving[1:]
		r.unseat(d.player, Removed, d.why)
	}
}

func (r *Room) close() {
	r.hook("Close", func() { r.kind.close(r) })
	r.seeOff()
	for _, p := range r.seats.players {
		for _, s := range p.seat.Stays {
			r.endStay(s, link.Unseated)
		}
	}
	r.seats.players, r.ledger.Timers, r.ledger.Public, r.ledger.Closed = nil, nil, false, true
	clear(r.seats.byID)
	r.saving.urgent = true
}

// tick runs on the multiples of the period, so that a node wakes once for all its rooms. Lost ticks are not made up.
func (r *Room) tick() (overran bool) {
	period := r.kind.period
	if period == 0 || !r.isLive() {
		r.nextTick = time.Time{}
		return false
	}
	next := r.now.Truncate(period).Add(period)
	if r.nextTick.IsZero() || r.nextTick.After(next) { // the first, or the clock was put back
		r.lastTick, r.nextTick = r.now, next
	}
	if r.now.Before(r.nextTick) {
		return false
	}
	elapsed, overran := r.now.Sub(r.lastTick), r.now.Sub(r.nextTick) >= period
	r.lastTick, r.nextTick = r.now, next
	r.hook("Tick", func() { r.kind.tick(r, elapsed) })
	r.settle()
	return overran
}

// keepFor puts the room's expiry off.
func (r *Room) keepFor(d time.Duration) {
	if until := r.now.Add(d); until.After(r.ledger.ExpiresAt) {
		r.ledger.ExpiresAt = until
	}
}

// expiresAt is zero while the room has players.
func (r *Room) expiresAt() time.Time {
	if !r.isLive() || len(r.seats.players) > 0 {
		return time.Time{}
	}
	return latest(r.ledger.ExpiresAt, r.awaitsUntil())
}

func (r *Room) expire() {
	if at := r.expiresAt(); !at.IsZero() && !r.now.Before(at) {
		r.close()
	}
}

// due is when something happens next even if the room sleeps, or zero.
func (r *Room) due() time.Time {
	if r.ledger.Closed {
		return r.awaitsUntil()
	}
	at := earliest(r.seats.nextLapse, r.expiresAt())
	if len(r.ledger.Timers) > 0 {
		at = earliest(at, r.ledger.Timers[0].At)
	}
	return at
}

// sleepAt is zero while the room has a reason to stay awake.
func (r *Room) sleepAt() time.Time {
	if r.state == nil {
		return r.busyAt.Add(awaitCreation)
	}
	at := r.busyAt.Add(sleepAfter)
	if due := r.due(); len(r.seats.byStream) > 0 || len(r.ledger.Calls) > 0 || !due.IsZero() && due.Before(latest(at, r.now).Add(sleepAfter)) {
		return time.Time{}
	}
	return at
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
