package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

// Why a room stops without its last save, when that is no fault of its own.
var (
	errCutOff    = errors.New("this node is cut off from the database")
	errOutOfTime = errors.New("the time to stop ran out before the database had taken its last save")
)

// room is one opening of a room, with the goroutine that runs it. While it is
// open, that waits for nothing but the next tick.
type room struct {
	*Config
	id        storage.RoomID
	log       *zap.Logger
	incidents *incidents
	forget    func(*room)

	// Other goroutines may use these.
	ctx      context.Context // ends when the room must stop at once
	cancel   context.CancelCauseFunc
	mailbox  mailbox
	beats    chan clock.Beat
	watchdog watchdog
	saver    saver
	ended    chan struct{}
	failure  error // set before ended is closed

	opening     storage.Opening
	game        Room
	seats       seats
	replies     chan func() // from calls to the store: one save and one Enter at most
	calls       int         // that have yet to reply
	handingOver bool

	ticks         int
	lastTick      time.Duration
	overrunLogged time.Time
}

func newRoom(ctx context.Context, config *Config, incidents *incidents, id storage.RoomID, forget func(*room)) *room {
	r := &room{
		Config: config, id: id, log: config.Log.With(zap.Stringer("room", id)), incidents: incidents, forget: forget,
		mailbox: mailbox{wake: make(chan struct{}, 1)}, beats: make(chan clock.Beat, 1), ended: make(chan struct{}),
		seats: seats{grace: config.Grace, byCharacter: map[int64]*player{}}, replies: make(chan func(), 2),
	}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	return r
}

// run is the room's whole life.
func (r *room) run() {
	// The label finds a stuck room's stack, and tells rooms apart in a profile.
	pprof.SetGoroutineLabels(pprof.WithLabels(r.ctx, pprof.Labels(profileLabel, r.id.String())))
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

func (r *room) live() (err error) {
	defer r.watchdog.rescue(&err)
	if err := r.open(); err != nil {
		return err
	}
	r.loop()
	return r.close()
}

func (r *room) closeGame() (err error) {
	defer r.watchdog.rescue(&err)
	r.watchdog.watch(r.game.Close)
	return nil
}

func (r *room) open() error {
	var state storage.State
	err := r.retry("open", func() (err error) {
		r.opening, state, err = r.Store.Open(r.ctx, r.id)
		return err
	})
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
	r.log.Debug("room opened", zap.Int64("epoch", r.opening.Epoch))
	return nil
}

func (r *room) loop() {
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

func (r *room) readMail() {
	for l := r.mailbox.take(); l != nil; l = r.mailbox.take() {
		l(r)
	}
	r.enter()
}

func askToHandOver(r *room) {
	if r != nil {
		r.handingOver = true
	}
}

// beat is called by the metronome, so it runs even while the room's own goroutine waits or is stuck.
func (r *room) beat(beat clock.Beat, permit Permit) {
	select {
	case r.beats <- beat:
	default:
	}
	if permit == Abandon {
		r.cancel(errCutOff)
	}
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

func (r *room) onBeat(beat clock.Beat) {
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

func (r *room) outdated() (outdated bool) {
	r.watchdog.watch(func() { outdated = r.game.Outdated() })
	return outdated
}

func (r *room) tick(now time.Time, cannotSave bool) {
	turn := r.seats.collect()
	turn.Now, turn.CannotSave = now, cannotSave
	r.watchdog.watch(func() { r.game.Step(turn) })
	r.seats.endTurn()
	r.Flush()
	r.save()
}

func (r *room) overran(skipped int) {
	r.skipBeat() // to make a tick up would make the next one late too
	if time.Since(r.overrunLogged) >= time.Second {
		r.overrunLogged = time.Now()
		r.log.Error("the room overran its tick, and skips to the present", zap.Dict("overrun", zap.Duration("took", r.lastTick), zap.Int("skipped", skipped)))
	}
}

func (r *room) skipBeat() {
	select {
	case <-r.beats:
	default:
	}
}

// close stores all that is left, and gives the room up. Its players keep their seats for the next owner.
func (r *room) close() error {
	r.handingOver = true
	if r.awaitReplies() {
		r.saver.nextCheckpoint = time.Time{}
		r.save()
	}
	if !r.awaitReplies() {
		return context.Cause(r.ctx)
	}
	r.log.Debug("room closed", zap.Int("handed over", len(r.seats.players)))
	err := r.retry("release", func() error { return r.Store.Release(r.ctx, r.opening) })
	if errors.Is(err, storage.ErrNotOwner) { // an attempt whose reply was lost has released it
		return nil
	}
	return err
}

// end takes the room off the node, says why if it failed, and sends its players on.
func (r *room) end(failure error) {
	r.cancel(failure)
	why := link.Moved
	switch {
	case failure == nil, errors.Is(failure, errOutOfTime):
	case errors.Is(failure, storage.ErrNotOwner), errors.Is(failure, errCutOff):
		if r.opening.Epoch != 0 {
			r.log.Warn("this node has lost the room; its players move to the new owner", zap.Error(failure))
		}
	default:
		r.Monitor.Count(inspect.RoomFailed)
		if r.incidents.record(r.id, failure) {
			r.log.Error("the room has failed, and opens again from its last save", zap.Error(failure))
		} else {
			why = link.Broken
			r.log.Error("the room has failed again; its players are refused until it can be run", zap.Error(failure))
		}
	}
	r.forget(r)
	r.mailbox.close()
	r.seats.dismissAll(why)
	r.failure = failure
	close(r.ended)
}

// wait returns why the room's last save was not stored, or nil.
func (r *room) wait(ctx context.Context) error {
	select {
	case <-r.ended:
	case <-ctx.Done():
	}
	select {
	case <-r.ended: // also if another room has used the time up
		return r.failure
	default:
		return errOutOfTime
	}
}

func (r *room) retry(what string, call func() error) error {
	return r.Retrier.Do(r.ctx, fmt.Sprint(what, " ", r.id), call)
}
