package runner

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/link"
)

// tickingRoom runs a room of a Type. While it is open, it waits for nothing but the next tick.
type tickingRoom struct {
	*room

	// Other goroutines may use these.
	watchdog watchdog
	saver    saver

	game    Room
	seats   seats
	replies chan func() // from calls to the store: one save and one Enter at most
	calls   int         // that have yet to reply

	ticks         int
	lastTick      time.Duration
	overrunLogged time.Time
}

func newTickingRoom(r *room) *tickingRoom {
	return &tickingRoom{room: r, seats: seats{grace: r.Grace, byCharacter: map[int64]*player{}}, replies: make(chan func(), 2)}
}

func (r *tickingRoom) run() {
	err := r.live()
	if r.game != nil {
		err = errors.Join(err, r.closeGame())
	}
	if r.watchdog.gaveUp() { // and has ended the room in its stead
		<-r.ended
		r.log.Warn("a room that was given up as stuck has come free")
		r.incidents.cameFree(r.id)
		return
	}
	r.end(err)
}

func (r *tickingRoom) live() (err error) {
	defer r.watchdog.rescue(&err)
	if err := r.open(); err != nil {
		return err
	}
	r.loop()
	return r.close()
}

func (r *tickingRoom) closeGame() (err error) {
	defer r.watchdog.rescue(&err)
	r.watchdog.watch(r.game.Close)
	return nil
}

func (r *tickingRoom) open() error {
	state, err := r.claim()
	if err != nil {
		return err
	}
	stored := state.Characters
	state.Characters = nil
	for _, c := range stored {
		if p := r.seats.add(c.ID, c.Login); r.mayJoin(p, c) {
			state.Characters = append(state.Characters, c)
		}
	}
	var lastRan time.Time
	r.watchdog.watch(func() {
		var game Room
		if game, err = r.Type.Open(r.id, state, &r.seats); err == nil {
			r.game, lastRan = game, game.LastRan()
		}
	})
	if err != nil {
		return err
	}
	// Those who were here when it stopped were dropped then, which was at most one checkpoint after it was stored.
	var dropped time.Duration
	if !lastRan.IsZero() {
		dropped = max(0, r.Clock.Now().Sub(lastRan)-checkpointEvery)
	}
	r.seats.restore(state.Characters, dropped)
	r.saver.nextCheckpoint = time.Now().Add(checkpointEvery)
	return nil
}

func (r *tickingRoom) loop() {
	r.skipBeat()
	for r.readMail(); len(r.seats.players) > 0 && !r.handingOver; {
		select {
		case <-r.ctx.Done():
			return
		case <-r.mailbox.wake:
			r.readMail()
		case reply := <-r.replies:
			reply()
		case beat := <-r.beats:
			r.onBeat(beat)
		}
	}
}

func (r *tickingRoom) readMail() {
	r.openMail()
	r.enter()
}

func (r *tickingRoom) unsaved() bool { return r.saver.troubled() }

func (r *tickingRoom) dismissAll(why link.Dismissal) { r.seats.dismissAll(why) }

func (r *tickingRoom) supervise(permit Permit) {
	if r.saver.turnsSlow() {
		r.log.Error("the room's save is overdue; its players' items wait for it", zap.Duration("after", slowSave))
	}
	switch stuck := r.watchdog.check(r.Period); {
	case stuck.isNew:
		go func() { r.log.Error("the room is stuck in the game's code", zap.String("stack", stackOf(r.id))) }()
	case stuck.tooLong || stuck.reported && permit == HandOver:
		if r.watchdog.giveUp() {
			r.end(errStuck)
		}
	}
}

func (r *tickingRoom) onBeat(beat clock.Beat) {
	switch permit := r.Permit(); {
	case r.ctx.Err() != nil: // after the permit, which turns to Run again only once lost rooms are cancelled
	case permit == HandOver, permit == Run && !r.saver.troubled() && r.outdated():
		r.handingOver = true
	case permit < Hold:
		began := time.Now()
		r.tick(beat.Time, permit == RunUnsaved || r.saver.troubled())
		r.ticks, r.lastTick = r.ticks+1, time.Since(began)
		skipped := int(time.Since(beat.Due) / r.Period)
		r.Monitor.Ticked(r.lastTick, skipped > 0)
		if skipped > 0 {
			r.overran(skipped)
		}
	}
}

func (r *tickingRoom) outdated() (outdated bool) {
	r.watchdog.watch(func() { outdated = r.game.Outdated() })
	return outdated
}

func (r *tickingRoom) tick(now time.Time, cannotSave bool) {
	turn := r.seats.collect()
	turn.Now, turn.CannotSave = now, cannotSave
	r.watchdog.watch(func() { r.game.Step(turn) })
	r.seats.endTurn()
	r.Flush()
	r.save()
}

func (r *tickingRoom) overran(skipped int) {
	r.skipBeat() // to make a tick up would make the next one late too
	if time.Since(r.overrunLogged) >= time.Second {
		r.overrunLogged = time.Now()
		r.log.Error("the room overran its tick, and skips to the present", zap.Dict("overrun", zap.Duration("took", r.lastTick), zap.Int("skipped", skipped)))
	}
}

func (r *tickingRoom) skipBeat() {
	select {
	case <-r.beats:
	default:
	}
}

// close stores all that is left, and gives the room up. Its players keep their seats for the next owner.
func (r *tickingRoom) close() error {
	r.handingOver = true
	if r.awaitReplies() {
		r.saver.nextCheckpoint = time.Time{}
		r.save()
	}
	if !r.awaitReplies() {
		return context.Cause(r.ctx)
	}
	r.log.Debug("room closed", zap.Int("handed over", len(r.seats.players)))
	return r.release()
}
