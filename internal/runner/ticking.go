package runner

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

// tickingRoom runs a room of a Type. While it is open, it waits for nothing but the next tick.
type tickingRoom struct {
	*gameRoom
	game           Room
	seats          seats
	letters        letters
	disposable     bool // the game has asked for its deletion
	deleted        bool // its last save has given it up
	nextCheckpoint time.Time
	noticed        int64 // how many notices of the bulletin it is past

	ticks         int
	lastTick      time.Duration
	overrunLogged time.Time
}

func newTickingRoom(r *room) *tickingRoom {
	return &tickingRoom{
		gameRoom: newGameRoom(r), seats: seats{grace: r.Grace, byCharacter: map[int64]*player{}},
		letters: letters{held: map[int64]storage.Queue{}}, noticed: r.bulletin.count.Load(),
	}
}

// output is a room's Output.
type output struct {
	*seats
	room *room
}

func (o output) Publish(notices []link.Notice) { o.room.Publish(notices) }

func (o output) Call(work func(context.Context), done func()) { o.room.beside(work, done) }

func (r *tickingRoom) run() { r.play(r.live) }

func (r *tickingRoom) live() error {
	if err := r.open(); err != nil {
		return err
	}
	r.loop()
	return r.close()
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
		if game, err = r.Type.Open(r.id, state, output{&r.seats, r.room}); err == nil {
			r.game, r.closeGame, lastRan = game, game.Close, game.LastRan()
		}
	})
	if err != nil {
		return err
	}
	// Those who were here when it stopped were dropped then, which was at most one checkpoint after it was stored.
	var dropped time.Duration
	if !lastRan.IsZero() {
		dropped = max(0, r.Clock.Now().Sub(lastRan)-CheckpointEvery)
	}
	r.seats.restore(state.Characters, dropped)
	r.nextCheckpoint, r.knocked = time.Now().Add(CheckpointEvery), true
	return nil
}

func (r *tickingRoom) loop() {
	r.skipBeat()
	for r.readMail(); !r.idle() && !r.handingOver; {
		r.readLetters()
		select {
		case <-r.ctx.Done():
			return
		case <-r.mail:
			r.readMail()
		case reply := <-r.replies:
			reply()
		case beat := <-r.beats:
			r.onBeat(beat)
		}
	}
}

// idle reports whether the room has nothing to stay open for.
func (r *tickingRoom) idle() bool { return len(r.seats.players) == 0 && !r.hasLetters() }

func (r *tickingRoom) readMail() {
	r.openMail()
	r.enter()
}

func (r *tickingRoom) dismissAll(why link.Dismissal) { r.seats.dismissAll(why) }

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
	turn.Now, turn.CannotSave, turn.Notices = now, cannotSave, r.takeNotices()
	r.watchdog.watch(func() {
		defer r.seats.batch.Flush()
		r.game.Step(turn)
	})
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

// save starts storing what the game has for the store, unless a save is under
// way. Then changes gather behind that one, so a slow database delays no tick.
func (r *tickingRoom) save() {
	if r.saver.underWay.Load() != nil {
		return
	}
	now := time.Now()
	checkpoint := !now.Before(r.nextCheckpoint)
	var taken *storage.Save
	r.watchdog.watch(func() { taken = r.game.TakeSave(checkpoint) })
	left := r.seats.takeDeparted()
	if taken == nil && left == nil {
		return
	}
	save := storage.Save{}
	if taken != nil {
		save, r.disposable = *taken, taken.Delete
	}
	save.Left, save.Delete = left, save.Delete && r.handingOver && r.idle() && save.Sent == nil
	if checkpoint {
		r.nextCheckpoint, r.knocked = now.Add(CheckpointEvery), true // in case a knock was lost
	}
	fromGame := taken != nil // if the closure had taken itself, each tick would allocate it
	r.store(&save, func() {
		if fromGame {
			r.watchdog.watch(r.game.Saved)
		}
		r.seats.unseat(left)
		r.lettersStored(&save)
		r.deleted = save.Delete
	})
}

// close stores all that is left, and gives the room up. Its players keep their seats for the next owner.
func (r *tickingRoom) close() error {
	r.handingOver = true
	if r.awaitReplies() {
		r.nextCheckpoint = time.Time{}
		r.save()
	}
	if !r.awaitReplies() {
		return context.Cause(r.ctx)
	}
	r.log.Debug("room closed", zap.Int("handed over", len(r.seats.players)))
	if r.deleted {
		return nil
	}
	return r.release()
}
