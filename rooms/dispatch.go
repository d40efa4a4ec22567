package rooms

import (
	"encoding/json"
	"errors"
	"reflect"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/wire"
)

var errNoHandler = errors.New("no such handler")

// asker is who waits for a handler's answer: a client, a Game.Ask, or nobody. A client is stored with a call.
type asker struct {
	Player string `json:"player,omitempty"`
	Stay   string `json:"stay,omitempty"`
	ID     int    `json:"id"` // wire.NoID if nobody waits, or no longer does

	stay   *stay // while its input is being handled
	stream int64 // of a Game.Ask
}

var nobody = asker{ID: wire.NoID}

// anyID is the ID of a Game.Ask, whose stream carries only the one answer.
const anyID = 0

// dispatch gives an event or a message to its handler.
func (r *Room) dispatch(handlers map[string]*handler, p message.Packet, from asker, player ...reflect.Value) {
	name, args := wire.CutEvent(p.List)
	h := handlers[string(name)]
	if h == nil { // a build with other handlers has sent it, or set it as a timer
		r.game.sampled.Error("a room drops what it has no handler for", r.where(string(name)).fields(quoted(from, p.List))...)
		r.refuse(&from, errNoHandler)
		return
	}
	r.handle(h, from, player, args, p.Attachments)
}

// handle runs a handler, and sees that the asker has an answer or will get one.
func (r *Room) handle(h *handler, from asker, fixed []reflect.Value, args wire.List, attachments [][]byte) {
	const mostParameters = 6 // as a rule
	waiting := from
	r.answering = &waiting
	undone, err := r.run(h.name, func() error {
		in := append(append(make([]reflect.Value, 0, mostParameters), reflect.ValueOf(r.state), reflect.ValueOf(r)), fixed...)
		return h.call(in, args, attachments, func() Ack { return func(args ...any) { r.ack(&waiting, args) } })
	})
	r.answering = nil
	if undone || err != nil && r.takeBackAsker(from) {
		waiting = from
	}
	_, isMisfit := errors.AsType[*misfit](err)
	switch {
	case isMisfit && from == nobody: // a build with other parameters has stored it
		r.game.sampled.Error("a room drops a message that does not fit its handler", r.where(h.name).fields(quoted(from, args))...)
	case err != nil && from == nobody:
		r.game.sampled.Warn("a handler returned an error that nobody waits for", r.where(h.name).fields(zap.String("error", refusal.Clip(err.Error())))...)
	case err != nil:
		r.refuse(&waiting, err)
	case !h.takesAck:
		r.ack(&waiting, nil)
	}
	waiting.stay = nil
}

// quoted keeps a stored message that is lost in the log. It leaves out what a client has sent.
func quoted(from asker, list []byte) zap.Field {
	const most = 4 << 10
	if from != nobody {
		return zap.Skip()
	}
	return zap.ByteString("arguments", list[:min(len(list), most)])
}

func (r *Room) ack(to *asker, args []any) {
	if to.ID != wire.NoID {
		r.game.encodeAck(to.ID, args, func(p message.Packet) { r.answer(to, p) })
	}
}

func (r *Room) refuse(to *asker, why error) {
	switch {
	case to.ID == wire.NoID:
	case to.stream != 0:
		to.ID = wire.NoID
		r.reply(to.stream, message.Reply{Refusal: message.RefusalOf(why)}, true)
	default:
		r.answer(to, message.Refuse(to.ID, why))
	}
}

func (r *Room) answer(to *asker, p message.Packet) {
	to.ID = wire.NoID
	if to.stream != 0 {
		r.reply(to.stream, message.Reply{Answer: p.Append(nil)}, true)
		return
	}
	s, late := to.stay, 0
	if player := r.Player(to.Player); s == nil && player != nil {
		s, late = player.stayWith(to.Stay), 1 // the last input may be confirmed already
	}
	if s != nil {
		r.sendAnswer(s, s.Sequence+late, r.frameForOne(message.KindPacket, p))
	}
}

func (r *Room) where(handler string) where { return where{r.id, handler} }

// hook runs a handler that has no result.
func (r *Room) hook(name string, handler func()) {
	_, _ = r.run(name, func() error { // a panic has been logged
		handler()
		return nil
	})
}

// run runs a handler, and notes what it has changed. In a room that saves every change, one that panics is undone.
func (r *Room) run(name string, handler func() error) (undone bool, err error) {
	r.out.Progress()
	r.lastOldID = r.ledger.LastID
	if !r.isGated() {
		r.saving.noteChange(r.now)
		_, err = r.game.guard(r.where(name), handler)
		return false, err
	}
	r.runs++
	before, held, sent, leaving, closeAsked := r.ledger, len(r.output.held), len(r.saving.sent), len(r.leaving), r.closeAsked
	r.timersLent, r.output.limit = true, r.output.bytes+maxHeld
	undone, err = r.game.guard(r.where(name), func() error {
		err := handler()
		r.noteState()
		return err
	})
	r.timersLent, r.output.limit = false, 0
	if undone {
		r.ledger, r.saving.sent, r.leaving, r.closeAsked = before, r.saving.sent[:sent], r.leaving[:leaving], closeAsked
		r.output.forget(held)
		r.forgetAnswers()
		r.state = r.kind.newState()
		must(json.Unmarshal(r.saving.state, r.state))
		r.kind.init(r.state)
	}
	return undone, err
}
