package rooms

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/wire"
)

const (
	maxMessage   = 1 << 20 // bytes
	maxTimers    = 10_000
	timersAtOnce = 256
	maxPending   = 16 << 20 // bytes
	maxUnsent    = 10_000   // messages to other rooms that wait for a save
)

// A Timer is a message that a room has sent itself for later. It can be kept in the state. The zero Timer is none.
type Timer int64

type timer struct {
	ID      Timer           `json:"id"`
	At      time.Time       `json:"at"`
	Message json.RawMessage `json:"message"`
}

// After has one of the type's Messages handled after a time. The timer is stored with
// the room, and wakes it if it sleeps. One that fell due while no node ran is handled late.
func (r *Room) After(d time.Duration, name string, args ...any) Timer {
	list, err := r.kind.encodeMessage(name, args)
	must(err)
	r.checkPending(len(list))
	timers := r.ownTimers()
	if len(timers) >= maxTimers {
		must(fmt.Errorf("a room has at most %d timers", maxTimers))
	}
	t := timer{Timer(r.nextID()), r.now.Add(min(max(d, 0), Forever)), list}
	i := sort.Search(len(timers), func(i int) bool { return timers[i].At.After(t.At) })
	r.ledger.Timers = slices.Insert(timers, i, t)
	r.saving.noteChange(r.now)
	return t.ID
}

// Cancel stops a timer, unless it has been handled.
func (r *Room) Cancel(t Timer) {
	if i := r.indexOf(t); i >= 0 {
		r.ledger.Timers = slices.Delete(r.ownTimers(), i, i+1)
		r.saving.noteChange(r.now)
	}
}

// Remaining is the time until a timer is due, or 0 if it has been handled or cancelled.
func (r *Room) Remaining(t Timer) time.Duration {
	if i := r.indexOf(t); i >= 0 {
		return max(0, r.ledger.Timers[i].At.Sub(r.now))
	}
	return 0
}

func (r *Room) indexOf(t Timer) int {
	return slices.IndexFunc(r.ledger.Timers, func(set timer) bool { return set.ID == t })
}

// ownTimers returns the timers in memory that may be changed.
func (r *Room) ownTimers() []timer {
	if r.timersLent {
		r.ledger.Timers, r.timersLent = slices.Clone(r.ledger.Timers), false
	}
	return r.ledger.Timers
}

// checkPending bounds the bytes that timers and calls add to each save.
func (r *Room) checkPending(size int) {
	for i := range r.ledger.Timers {
		size += len(r.ledger.Timers[i].Message)
	}
	for i := range r.ledger.Calls {
		size += len(r.ledger.Calls[i].In)
	}
	if size > maxPending {
		must(fmt.Errorf("a room's timers and calls have at most %d MiB of arguments", maxPending>>20))
	}
}

// fireTimers leaves those that it causes to the next step, so that they cannot keep events waiting.
func (r *Room) fireTimers() {
	last := Timer(r.ledger.LastID)
	for range timersAtOnce {
		if len(r.ledger.Timers) == 0 {
			return
		}
		t := r.ledger.Timers[0]
		if t.At.After(r.now) || t.ID > last {
			return
		}
		r.ledger.Timers = r.ledger.Timers[1:]
		r.saving.noteChange(r.now)
		r.dispatch(r.kind.messages, message.Packet{List: t.Message}, nobody)
		r.settle()
	}
}

// Send has one of another room's Messages handled, on whichever node, and wakes that room if it sleeps.
// The message is stored with this room's next save, and then handled once, in the order of sending.
// If there is no such room and its type is not OnDemand, the message is logged and dropped.
func (r *Room) Send(roomType, key, name string, args ...any) error {
	to, p, err := r.game.address(roomType, key, name, args)
	if err != nil {
		return err
	}
	if len(r.saving.sent) >= maxUnsent {
		return ErrUnavailable
	}
	r.saving.sent = append(r.saving.sent, storage.Letter{To: to, Body: p.List})
	return nil
}

// readLetter leaves a letter to a closed room in the store, for any room that has the key later.
func (r *Room) readLetter(id int64, list []byte) {
	if r.ledger.Closed {
		return
	}
	r.saving.read = append(r.saving.read, id)
	var err error
	if r.state == nil && r.kind.onDemand {
		err = r.create(message.New{})
	} else if r.state == nil {
		err = ErrNoRoom
	}
	if err != nil {
		name, _ := wire.CutEvent(list)
		r.game.sampled.Warn("a message from another room is dropped", r.where(string(name)).fields(zap.Error(err))...)
		return
	}
	r.keepFor(r.kind.expiry)
	r.dispatch(r.kind.messages, message.Packet{List: list}, nobody)
}

// encodeMessage checks a message to a room of this kind. It may be stored, so it is plain JSON, with no attachments.
func (k *kind) encodeMessage(name string, args []any) (json.RawMessage, error) {
	h := k.messages[name]
	if h == nil {
		return nil, fmt.Errorf("room type %q has no Messages[%q]", k.name, name)
	}
	list, err := json.Marshal(append([]any{name}, args...))
	switch {
	case err != nil:
		return nil, err
	case len(list) > maxMessage:
		return nil, fmt.Errorf("the message %q has over %d bytes", name, maxMessage)
	}
	_, encoded := wire.CutEvent(list)
	if _, err := h.decode(make([]reflect.Value, h.fixed), encoded, nil); err != nil {
		return nil, fmt.Errorf("the message %q does not fit its handler: %w", name, err)
	}
	return list, nil
}
