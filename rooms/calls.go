package rooms

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/wire"
)

const (
	maxCalls     = 1000 // under way in one room
	maxCallsEach = 100  // from one player's earlier events, so that it cannot use them all
)

// callKind is a Call that has been checked.
type callKind struct {
	do      reflect.Value
	in, out reflect.Type
	then    *handler // nil for none
}

// call is one that has no result yet.
type call struct {
	ID    int64           `json:"id"`
	Key   string          `json:"key"` // its CallID
	Name  string          `json:"name"`
	In    json.RawMessage `json:"in"`
	Asker asker           `json:"asker"`
}

// result is how a call has ended.
type result struct {
	Out   json.RawMessage `json:"out,omitempty"`
	Error message.Refusal `json:"error,omitempty"`
}

func newCallKind(name string, c Call, state reflect.Type) (k *callKind, err error) {
	t := reflect.TypeOf(c.Do)
	if t == nil || t.Kind() != reflect.Func || t.NumIn() != 2 || t.In(0) != reflect.TypeFor[context.Context]() || t.NumOut() != 2 || t.Out(1) != errorType {
		return nil, fmt.Errorf("its Do is a %T, and must be a func(context.Context, In) (Out, error)", c.Do)
	}
	k = &callKind{do: reflect.ValueOf(c.Do), in: t.In(1), out: t.Out(0)}
	if c.Then != nil {
		if k.then, err = newHandler(name, c.Then, state, reflect.TypeFor[*Room](), k.in, k.out, errorType); err != nil {
			err = fmt.Errorf("its Then: %w", err)
		}
	}
	return k, errors.Join(err, checkStorable(k.in), checkStorable(k.out))
}

// Call starts one of the type's Calls, and returns at once. The room goes on with other events meanwhile.
func (r *Room) Call(name string, in any) {
	k := r.kind.calls[name]
	switch {
	case k == nil:
		must(fmt.Errorf("room type %q has no Calls[%q]", r.kind.name, name))
	case in != nil && !reflect.TypeOf(in).AssignableTo(k.in):
		must(fmt.Errorf("the call %q takes a %s, not a %T", name, k.in, in))
	case len(r.ledger.Calls) >= maxCalls:
		must(fmt.Errorf("a room has at most %d calls under way", maxCalls))
	}
	text, err := json.Marshal(in)
	must(err)
	r.checkPending(len(text))
	c := call{ID: r.nextID(), Key: rand.Text(), Name: name, In: text, Asker: nobody}
	if from := r.answering; from != nil {
		r.checkCallsOf(from.Player)
		c.Asker.Player = from.Player
		if k.then != nil && k.then.takesAck {
			c.Asker, from.ID = *from, wire.NoID
			c.Asker.stay = nil
		}
	}
	r.ledger.Calls = append(r.ledger.Calls, c)
	r.saving.noteChange(r.now)
	r.startCall(c)
}

func (r *Room) checkCallsOf(player string) {
	count := 0
	for i := range r.ledger.Calls {
		if c := &r.ledger.Calls[i]; c.Asker.Player == player && c.ID <= r.lastOldID {
			count++
		}
	}
	if player != "" && count >= maxCallsEach {
		must(fmt.Errorf("a player's events have at most %d calls under way", maxCallsEach))
	}
}

// takeBackAsker reports whether the handler that has just run left its answer to a call, which now will not give it.
func (r *Room) takeBackAsker(from asker) bool {
	for i := range r.ledger.Calls {
		if c := &r.ledger.Calls[i]; c.ID > r.lastOldID && c.Asker.ID == from.ID && from.ID != wire.NoID {
			c.Asker.ID = wire.NoID
			return true
		}
	}
	return false
}

type callIDKey struct{}

// CallID returns the same text each time that a [Call]'s Do is run for one call, and another for any other call.
// Give it to a service as an idempotency key. Outside a Do, it is empty.
func CallID(ctx context.Context) string {
	id, _ := ctx.Value(callIDKey{}).(string)
	return id
}

func (r *Room) startCall(c call) {
	if r.restarting { // Migrate has made it, and the first step starts it
		return
	}
	game, k, w := r.game, r.kind.calls[c.Name], r.where(c.Name)
	r.whenStored(0, func() {
		r.out.Call(c.ID, func(ctx context.Context) []byte {
			text, _ := json.Marshal(game.perform(context.WithValue(ctx, callIDKey{}, c.Key), k, w, c.In)) // Out came from Marshal
			return text
		})
	})
}

// perform runs outside the room.
func (g *Game) perform(ctx context.Context, k *callKind, w where, in json.RawMessage) result {
	if k == nil { // an older build has started it
		return result{Error: message.RefusalOf(errNoHandler)}
	}
	ended, err := runner.Await(ctx, func(ctx context.Context) result {
		var out json.RawMessage
		_, err := g.guard(w, func() (err error) {
			out, err = k.perform(ctx, in)
			return err
		})
		return result{out, message.RefusalOf(err)}
	})
	if err != nil {
		return result{Error: message.RefusalOf(err)}
	}
	return ended
}

func (k *callKind) perform(ctx context.Context, text json.RawMessage) (out json.RawMessage, err error) {
	in := reflect.New(k.in)
	if err := json.Unmarshal(text, in.Interface()); err != nil {
		return nil, err
	}
	results := k.do.Call([]reflect.Value{reflect.ValueOf(ctx), in.Elem()})
	if err, _ := results[1].Interface().(error); err != nil {
		return nil, err
	}
	return json.Marshal(results[0].Interface())
}

func (r *Room) finishCall(id int64, text []byte) {
	i := slices.IndexFunc(r.ledger.Calls, func(c call) bool { return c.ID == id })
	if i < 0 {
		return
	}
	c := r.ledger.Calls[i]
	r.ledger.Calls = slices.Delete(r.ledger.Calls, i, i+1)
	r.saving.noteChange(r.now)

	var ended result
	must(json.Unmarshal(text, &ended))
	k, err := r.kind.calls[c.Name], ended.Error.Err()
	if k == nil || k.then == nil {
		if err != nil {
			r.game.sampled.Error("a call has failed", r.where(c.Name).fields(zap.String("error", refusal.Clip(err.Error())))...)
			r.refuse(&c.Asker, message.Failed)
		}
		return
	}
	in, out := reflect.New(k.in), reflect.New(k.out)
	err = cmp.Or(err, json.Unmarshal(c.In, in.Interface()), json.Unmarshal(orNull(ended.Out), out.Interface()))
	r.handle(k.then, c.Asker, []reflect.Value{in.Elem(), out.Elem(), reflect.ValueOf(&err).Elem()}, nil, nil)
}
