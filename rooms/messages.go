package rooms

import (
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/wire"
)

const (
	maxMessage = 1 << 20 // bytes
	maxTimers  = 10_000
	maxUnsent  = 10_000 // messages to other rooms that wait for a save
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
	timers := r.ledger.Timers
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
	if i := slices.IndexFunc(r.ledger.Timers, func(set timer) bool { return set.ID == t }); i >= 0 {
		r.ledger.Timers = slices.Delete(r.ledger.Timers, i, i+1)
		r.saving.noteChange(r.now)
	}
}

// fireTimers leaves those that it causes to the next step, so that they cannot keep events waiting.
func (r *Room) fireTimers() {
	for last := Timer(r.ledger.LastID); len(r.ledger.Timers) > 0; r.settle() {
		t := r.ledger.Timers[0]
		if t.At.After(r.now) || t.ID > last {
			return
		}
		r.ledger.Timers = r.ledger.Timers[1:]
		r.saving.noteChange(r.now)
		r.dispatch(r.kind.messages, message.Packet{List: t.Message}, nobody)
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
	if k.messages[name] == nil {
		return nil, fmt.Errorf("room type %q has no Messages[%q]", k.name, name)
	}
	list, err := json.Marshal(append([]any{name}, args...))
	if len(list) > maxMessage {
		return nil, fmt.Errorf("the message %q has over %d bytes", name, maxMessage)
	}
	return list, err
}
