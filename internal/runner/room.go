package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"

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

// room is one opening of a room, from its epoch to its release, with the goroutine that runs it.
type room struct {
	*Config
	id        storage.RoomID
	log       *zap.Logger
	incidents *incidents
	forget    func(r *room, reopen bool)
	life      life
	labels    context.Context // they find a stuck room's stack, and tell rooms apart in a profile

	// Other goroutines may use these.
	ctx     context.Context // ends when the room must stop at once
	cancel  context.CancelCauseFunc
	mailbox mailbox
	mail    chan struct{} // has a value after a post; like beats, nil for an event room
	beats   chan clock.Beat
	ended   chan struct{}
	failure error // set before ended is closed
	failed  bool  // it has ended by a fault of its own, and may open again

	opening     storage.Opening
	handingOver bool
	knocked     bool // it may have letters in the store
}

// life is what happens in a room: the ticks of a Type, the events of an EventType, or a Host's process.
type life interface {
	// run is the room's goroutine, and sees that the room ends. An event room's returns whenever it rests, and is called again.
	run()
	attach(l *link.Link)
	inspect(q inspect.Question) Report
	dismissAll(why link.Dismissal)

	// supervise is called by the metronome, so it runs even while the room's own goroutine waits or is stuck.
	supervise(permit Permit)
	// unsaved may be called from any goroutine.
	unsaved() bool
}

func newRoom(ctx context.Context, config *Config, incidents *incidents, id storage.RoomID, forget func(*room, bool)) *room {
	r := &room{
		Config: config, id: id, log: config.Log.WithLazy(zap.Stringer("room", id)), incidents: incidents, forget: forget, ended: make(chan struct{}),
	}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	r.labels = pprof.WithLabels(r.ctx, pprof.Labels(profileLabel, id.String()))
	if config.EventType != nil {
		r.life = newEventRoom(r)
		return r
	}
	r.mail, r.beats = make(chan struct{}, 1), make(chan clock.Beat, 1)
	r.mailbox.notify = func() { signal(r.mail) }
	if config.Host != nil {
		r.life = &hostedRoom{room: r}
	} else {
		r.life = newTickingRoom(r)
	}
	return r
}

func (r *room) run() {
	pprof.SetGoroutineLabels(r.labels)
	r.life.run()
}

// claim starts the room's epoch.
func (r *room) claim() (state storage.State, err error) {
	err = r.retry("open", func() (err error) {
		r.opening, state, err = r.Store.Open(r.ctx, r.id)
		return err
	})
	if err == nil {
		r.log.Debug("room opened", zap.Int64("epoch", r.opening.Epoch))
	}
	return state, err
}

func (r *room) openMail() {
	for e := r.mailbox.take(); e != nil; e = r.mailbox.take() {
		e(r)
	}
}

func askToHandOver(r *room) {
	if r != nil {
		r.handingOver = true
	}
}

// beat is called by the metronome.
func (r *room) beat(beat clock.Beat, permit Permit) {
	select {
	case r.beats <- beat:
	default:
	}
	if permit == Abandon {
		r.cancel(errCutOff)
	}
	r.life.supervise(permit)
}

// release gives the room up.
func (r *room) release() error {
	err := r.retry("release", func() error { return r.Store.Release(r.ctx, r.opening) })
	if errors.Is(err, storage.ErrNotOwner) { // an attempt whose reply was lost has released it
		return nil
	}
	return err
}

// end takes the room off the node, says why if it failed, and sends its players on.
func (r *room) end(failure error) {
	r.cancel(failure)
	why, lost := link.Moved, false
	switch {
	case failure == nil, errors.Is(failure, errOutOfTime):
	case errors.Is(failure, storage.ErrNotOwner), errors.Is(failure, errCutOff):
		lost = r.opening.Epoch != 0 || errors.Is(failure, errCutOff)
		if r.opening.Epoch != 0 {
			r.log.Warn("this node has lost the room; its players move to the new owner", zap.Error(failure))
		}
	default:
		r.Monitor.Count(inspect.RoomFailed)
		if r.incidents.record(r.id, failure) {
			r.failed = true
			r.log.Error("the room has failed, and opens again from its last save", zap.Error(failure))
		} else {
			why = link.Broken
			r.log.Error("the room has failed again; its players are refused until it can be run", zap.Error(failure))
		}
	}
	// A named room may have timers, and no player to open it. If the store still has it as running here, no survey would.
	r.forget(r, (r.failed || lost) && r.id.IsNamed())
	r.mailbox.close()
	r.life.dismissAll(why)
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
