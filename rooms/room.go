package rooms

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

// checkpointEvery leaves a second for the write, so that a stored position is at most five old.
const checkpointEvery = 4 * time.Second

// room runs one instance of a map. Apart from its mailbox, only its own
// goroutine touches it, and that waits for nothing but the next tick until the room closes.
type room struct {
	hub     *Hub
	name    host.Room
	log     *zap.Logger
	ctx     context.Context // ends when the room has lost its lease, or the hub gives up
	cancel  context.CancelCauseFunc
	mailbox mailbox

	lease    host.Lease
	world    *world.World
	scene    *scene
	recorder host.Recorder

	members     []*member
	byCharacter map[int64]*member
	turn        world.Turn // the next
	values      []byte     // of its inputs
	broadcaster

	waits          sync.WaitGroup // calls to the store
	saving         bool
	serial         int64
	nextCheckpoint time.Time

	lastTick   time.Duration
	bytesSent  int64
	complained map[string]time.Time
}

func newRoom(h *Hub, name host.Room) *room {
	r := &room{
		hub: h, name: name, log: h.log.With(zap.Stringer("room", name)), mailbox: mailbox{wake: make(chan struct{}, 1)},
		byCharacter: map[int64]*member{}, broadcaster: broadcaster{batches: map[*peer]*batch{}}, complained: map[string]time.Time{},
	}
	r.ctx, r.cancel = context.WithCancelCause(h.ctx)
	return r
}

func (r *room) run() {
	defer r.cancel(nil)
	err := r.open()
	if err == nil {
		r.loop()
		err = r.close()
	}
	switch {
	case errors.Is(err, host.ErrNotOwner) && r.world != nil:
		r.log.Warn("this node has lost the room; its players move to the new owner")
	case err != nil && !errors.Is(err, host.ErrNotOwner):
		r.log.Error("the room stopped", zap.Error(err))
	}
	if r.recorder != nil {
		r.recorder.Close()
	}
	r.hub.forget(r)
	for _, letter := range r.mailbox.close() {
		letter(nil)
	}
	for _, m := range r.members {
		m.dismiss(moved)
	}
}

func (r *room) open() error {
	h := r.hub
	var state world.State
	err := retry(r.ctx, func() (err error) {
		r.lease, state, err = h.config.Store.Open(r.ctx, r.name)
		return err
	})
	if err != nil {
		return err
	}
	terrain := h.terrain(r.name.Map)
	config := world.Config{Map: terrain.Map, Instance: r.name.Instance, Resources: h.config.Resources, Rules: h.config.Rules, Seed: rand.Uint64()}
	if r.world, err = world.New(config, state); err != nil {
		return err
	}
	r.scene = newScene(terrain, h.fields)
	if h.config.Record != nil {
		r.recorder = h.config.Record(r.world)
	}
	r.nextCheckpoint = time.Now().Add(checkpointEvery)
	// Those who were here when it last ran were dropped then.
	for _, c := range state.Characters {
		m := r.addMember(c.ID)
		m.tell(&c)
		m.everShown, m.keepUntil = true, r.world.Now().Add(h.config.Grace+checkpointEvery)
		if r.world.Player(c.ID) == nil {
			m.keepUntil = time.Now().Add(h.config.Grace)
			r.turn.Joins = append(r.turn.Joins, c)
		}
	}
	r.log.Debug("room opened", zap.Int64("epoch", r.lease.Epoch))
	return nil
}

func (r *room) loop() {
	ticks, cancel := r.hub.metronome.subscribe()
	defer cancel()
	for r.readMail(); len(r.members) > 0 && !r.mustHandOver(); {
		select {
		case <-r.ctx.Done():
			return
		case <-r.mailbox.wake:
			r.readMail()
		case due := <-ticks:
			began := time.Now()
			r.tick(due)
			r.lastTick = time.Since(began)
			skipped := int(time.Since(due) / r.hub.period)
			r.hub.config.Monitor.Ticked(r.lastTick, skipped > 0)
			if skipped > 0 {
				for range len(ticks) { // to make a tick up would make the next one late too
					<-ticks
				}
				r.complain("the room overran its tick, and skips to the present", zap.Dict("overrun", zap.Duration("took", r.lastTick), zap.Int("skipped", skipped)))
			}
		}
	}
}

func (r *room) readMail() {
	for _, letter := range r.mailbox.take() {
		letter(r)
	}
}

// mustHandOver is true when the node drains, or when the map was edited and the room can reopen on it.
func (r *room) mustHandOver() bool {
	h := r.hub
	return h.draining.Load() || r.scene.terrain != h.terrain(r.name.Map) && h.config.Store.Failure() == nil
}

func (r *room) tick(now time.Time) {
	r.turn.Now, r.turn.CannotSave = now, r.hub.config.Store.Failure() != nil
	for _, m := range r.members {
		r.collect(m)
	}
	r.world.Step(r.turn)
	if r.recorder != nil {
		r.recorder.Stepped(r.turn)
	}
	r.broadcast()
	r.turn, r.values = world.Turn{Inputs: r.turn.Inputs[:0], Leaves: r.turn.Leaves[:0]}, r.values[:0]
	if !r.saving {
		r.save(!time.Now().Before(r.nextCheckpoint))
	}
}

// save starts storing what the world has for the store. Players hear of it when that has ended.
func (r *room) save(checkpoint bool) {
	s := r.world.TakeSave(checkpoint)
	if s == nil {
		return
	}
	began := time.Now()
	if checkpoint {
		r.nextCheckpoint = began.Add(checkpointEvery)
	}
	r.saving = true
	r.serial++
	serial := r.serial
	r.await(func() error { return r.hub.config.Store.Save(r.ctx, r.lease, serial, s) }, func(error) {
		r.saving = false
		r.hub.config.Monitor.Saved(time.Since(began))
		r.world.Saved(s)
		for i, c := range s.Characters {
			r.byCharacter[c.ID].tell(&s.Characters[i])
		}
		for _, character := range s.Left {
			r.removeMember(r.byCharacter[character])
		}
	})
}

// await runs a call to the store beside the room until it has an answer, and
// then hands that to the room's goroutine. If the room is lost, done is not called.
func (r *room) await(call func() error, done func(error)) {
	r.waits.Go(func() {
		runtime.Gosched() // or it would run, and flush the disk, ahead of the rooms that have yet to tick
		switch err := retry(r.ctx, call); {
		case errors.Is(err, host.ErrNotOwner):
			r.cancel(err)
		case r.ctx.Err() == nil:
			r.mailbox.post(func(r *room) {
				if r != nil {
					done(err)
				}
			})
		}
	})
}

// close stores all that is left, and gives the room up. Its members keep their seats for the next owner.
func (r *room) close() error {
	r.waits.Wait()
	if r.ctx.Err() != nil {
		return context.Cause(r.ctx)
	}
	store, last := r.hub.config.Store, r.world.TakeSave(true)
	if err := retry(r.ctx, func() error { return store.Save(r.ctx, r.lease, r.serial+1, last) }); err != nil {
		return err
	}
	r.log.Debug("room closed", zap.Int("handed over", len(r.members)))
	return retry(r.ctx, func() error { return store.Release(r.ctx, r.lease) })
}

// retry repeats a call to the store until it succeeds or gives one of its firm answers. The store logs the failures.
func retry(ctx context.Context, call func() error) error {
	for attempt := 1; ; attempt++ {
		err := call()
		if err == nil || errors.Is(err, host.ErrNotOwner) || errors.Is(err, host.ErrNotSeated) || errors.Is(err, host.ErrReplaced) {
			return err
		}
		if !backOff(ctx, attempt) {
			return errors.Join(err, context.Cause(ctx))
		}
	}
}

// backOff waits before an attempt, the first being 0, and reports whether ctx is still live.
func backOff(ctx context.Context, attempt int) bool {
	const first, doublings = 15 * time.Millisecond, 5
	if attempt > 0 {
		wait := first << min(attempt-1, doublings)
		select {
		case <-time.After(wait/2 + rand.N(wait/2)):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
