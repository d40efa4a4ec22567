package runner

import (
	"context"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

const (
	lettersAtOnce = 256
	// longestWait bounds how late a step is if the time of day has been corrected.
	longestWait = time.Minute
)

// eventRoom runs a room of an EventType. It takes no beats, so one that waits costs no time.
type eventRoom struct {
	*gameRoom
	held  atomic.Bool // the permit has kept it from a step
	gauge gauge

	game    EventRoom
	streams streams
	needs   Needs
	alarm   <-chan time.Time
	alarmAt time.Time // zero once it has fired
	reading bool      // letters are being read, or have been and are not yet stored as such
}

func newEventRoom(r *room) *eventRoom {
	return &eventRoom{
		gameRoom: newGameRoom(r), streams: streams{news: link.News{Ready: r.mailbox.wake}},
		gauge: gauge{status: inspect.RoomStatus{Room: r.id}, since: time.Now(), busy: true},
	}
}

func (r *eventRoom) run() { r.play(r.live) }

func (r *eventRoom) live() error {
	state, err := r.claim()
	if err != nil {
		return err
	}
	r.watchdog.watch(func() { r.game, err = r.EventType.Open(r.id, state.Checkpoint, r.Clock.Now(), r) })
	if err != nil {
		return err
	}
	r.closeGame = r.game.Close
	for r.proceed() {
		select {
		case <-r.ctx.Done():
		case <-r.mailbox.wake:
		case reply := <-r.replies:
			reply()
		case <-r.alarm:
			r.alarmAt = time.Time{}
		}
	}
	if r.awaitReplies() {
		r.save(true)
	}
	if !r.awaitReplies() {
		return context.Cause(r.ctx)
	}
	return nil
}

// proceed does what there is to do, and reports whether the room stays open.
func (r *eventRoom) proceed() bool {
	r.openMail()
	permit := r.Permit()
	r.held.Store(permit >= Hold)
	switch {
	case r.ctx.Err() != nil: // after the permit, which turns to Run again only once lost rooms are cancelled
		return false
	case r.handingOver || permit == HandOver:
		return false
	case permit >= Hold, r.needs.Paused && r.saver.underWay.Load() != nil:
		return true
	}
	if r.step(); r.needs.Done {
		return false
	}
	r.save(false)
	r.readLetters()
	return true
}

func (r *eventRoom) step() {
	began, now, events := time.Now(), r.Clock.Now(), r.streams.collect()
	r.gauge.begin(began)
	r.watchdog.watch(func() { r.needs = r.game.Step(now, events) })
	r.streams.endStep()
	r.flush()
	took := time.Since(began)
	r.sent.Add(r.gauge.end(r.needs.Players, took, r.streams.bytesSent))
	r.Monitor.Ticked(took, r.needs.Overran)
	if at := r.needs.WakeAt; !at.IsZero() && (r.alarmAt.IsZero() || at.Before(r.alarmAt)) {
		wait := min(at.Sub(now), longestWait)
		r.alarm, r.alarmAt = r.Clock.After(wait-took), now.Add(wait)
	}
}

func (r *eventRoom) flush() {
	if r.streams.unflushed {
		r.streams.unflushed = false
		r.Flush()
	}
}

// save starts storing what the game has for the store, unless a save is under way.
func (r *eventRoom) save(last bool) {
	if r.saver.underWay.Load() != nil {
		return
	}
	var save *storage.Save
	if r.watchdog.watch(func() { save = r.game.TakeSave(last) }); save == nil {
		return
	}
	if last { // the room counts from its last step
		parting := save.Named.Parting
		parting.WakeIn = max(0, parting.WakeIn-r.gauge.sinceStep())
	}
	r.store(save, func() {
		r.watchdog.watch(r.game.Saved)
		r.flush()
		r.reading = r.reading && save.Read == nil
		for _, letter := range save.Sent {
			r.Posted(letter.To)
		}
	})
}

// readLetters waits until the last ones are stored as read, or it would get them again.
func (r *eventRoom) readLetters() {
	if !r.knocked || r.reading {
		return
	}
	r.knocked, r.reading = false, true
	var letters []storage.Letter
	r.call("read the letters of", func() (err error) {
		letters, err = r.Store.Letters(r.ctx, r.id, lettersAtOnce)
		return err
	}, func() {
		r.knocked, r.reading = r.knocked || len(letters) == lettersAtOnce, len(letters) > 0
		for _, letter := range letters {
			r.streams.add(Event{Letter, letter.ID, letter.Body})
		}
	})
}

// Send implements Outlet.
func (r *eventRoom) Send(stream int64, frame link.Frame) { r.streams.send(stream, frame) }

// Dismiss implements Outlet.
func (r *eventRoom) Dismiss(stream int64, why link.Dismissal) { r.streams.dismiss(stream, why) }

// Progress implements Outlet.
func (r *eventRoom) Progress() { r.watchdog.restart() }

// Call implements Outlet.
func (r *eventRoom) Call(id int64, work func(context.Context) []byte) {
	go func() {
		result := work(r.ctx)
		r.mailbox.post(func(open *room) {
			if open != nil {
				r.streams.add(Event{Result, id, result})
			}
		})
	}()
}

func (r *eventRoom) attach(l *link.Link) { r.streams.attach(l) }

// dismissAll says Moved only to a stream of which the room has heard nothing, so that it may safely say all again.
func (r *eventRoom) dismissAll(why link.Dismissal) {
	for _, s := range r.streams.open {
		switch {
		case why == link.Broken || !s.heard:
			s.Dismiss(why)
		case r.failed:
			s.Dismiss(link.Failed)
		default:
			s.Dismiss(link.Lost)
		}
	}
}

func (r *eventRoom) supervise(permit Permit) {
	r.gameRoom.supervise(permit)
	if permit == HandOver || permit < Hold && r.held.Load() {
		signal(r.mailbox.wake)
	}
}

func (r *eventRoom) inspect(q inspect.Question) (reply Report) {
	r.watchdog.watch(func() { reply = r.game.Inspect(q) })
	reply.Status, _ = r.gauge.read(time.Now())
	if reply.Picture != nil {
		reply.Picture.Epoch = r.opening.Epoch
	}
	if reply.Kicked {
		r.log.Info("an operator kicked a player", zap.Int64("character", q.Character))
		r.streams.add(Event{Kind: Kick, ID: q.Character})
	}
	return reply
}
