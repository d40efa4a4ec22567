package runner

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

const (
	// CheckpointEvery leaves a second for the write, so that what is stored is at most five seconds old.
	CheckpointEvery = 4 * time.Second
	// slowSave is how long a save may be under way before the room counts as unable to save.
	slowSave = 5 * time.Second
)

// saver is the state of a room's saves, of which one is under way at most.
type saver struct {
	serial   int64
	underWay atomic.Pointer[attempt]
}

// attempt is the save that is under way, as other goroutines see it.
type attempt struct {
	began        time.Time
	failed, slow atomic.Bool
}

// troubled reports whether the save under way has failed, or is overdue.
func (s *saver) troubled() bool {
	a := s.underWay.Load()
	return a != nil && (a.failed.Load() || a.slow.Load())
}

// turnsSlow is true once for each save that is overdue.
func (s *saver) turnsSlow() bool {
	a := s.underWay.Load()
	return a != nil && time.Since(a.began) > slowSave && !a.slow.Swap(true)
}

// store writes a save, and then runs stored on the room's goroutine.
func (r *gameRoom) store(save *storage.Save, stored func()) {
	r.saver.serial++
	serial, a := r.saver.serial, &attempt{began: time.Now()}
	r.saver.underWay.Store(a)
	r.call("save", func() error {
		err := r.Store.Save(r.ctx, r.opening, serial, save)
		a.failed.Store(err != nil)
		return err
	}, func() {
		r.saver.underWay.Store(nil)
		r.Monitor.Saved(time.Since(a.began))
		stored()
	})
}

// call runs a call to the store beside the room until it succeeds, and then runs
// done on the room's goroutine. An error that repeating cannot cure stops the room.
func (r *gameRoom) call(what string, call func() error, done func()) {
	r.calls++
	go func() {
		runtime.Gosched() // or it would run, and flush the disk, ahead of the rooms that have yet to tick
		if err := r.retry(what, call); err != nil {
			r.cancel(err)
			return
		}
		r.replies <- func() {
			r.calls--
			done()
		}
		r.mailbox.notify()
	}()
}

// awaitReplies reports whether every call under way has succeeded.
func (r *gameRoom) awaitReplies() bool {
	for r.calls > 0 {
		select {
		case reply := <-r.replies:
			reply()
		case <-r.ctx.Done():
			return false
		}
	}
	return r.ctx.Err() == nil
}
