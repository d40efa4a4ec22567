package router

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/storage"
)

// line is one link to a room. It starts with a Hello, whose outcome is a Reply or a dismissal.
type line struct {
	link.Link
	queue   link.Queue
	node    string
	stay    *stay // nil if the Reply is all that is wanted
	outcome chan outcome
}

type outcome struct {
	message.Reply
	dismissal link.Dismissal
}

// Deliver implements link.Client.
func (l *line) Deliver(_ *link.Link, frame link.Frame) {
	if len(frame.Data) == 0 || frame.Data[0] != message.KindReply {
		if l.stay != nil {
			l.stay.receive(l, frame)
		}
		return
	}
	var reply message.Reply
	if json.Unmarshal(frame.Data[1:], &reply) != nil {
		reply.Refusal = message.Failed
	}
	if l.stay != nil && reply.Refusal == "" {
		l.stay.accepted(l, reply)
	}
	l.conclude(outcome{Reply: reply})
}

// Dismiss implements link.Client.
func (l *line) Dismiss(_ *link.Link, why link.Dismissal) {
	if l.stay != nil {
		l.stay.dismissed(l, why)
	}
	l.conclude(outcome{dismissal: why})
}

// conclude keeps only the first outcome.
func (l *line) conclude(o outcome) {
	select {
	case l.outcome <- o:
	default:
	}
}

// reach brings a Hello to a room, wherever that runs, and returns its answer. Node is where to try first, if that is known.
func (r *Router) reach(ctx context.Context, room storage.RoomID, node string, hello message.Hello, s *stay) (answer []byte, err error) {
	text, _ := json.Marshal(hello) // its raw parts came from Marshal
	for failed := 0; r.config.Clock.BackOff(ctx, failed) && r.config.Cluster.Serving(); failed, node = failed+1, "" {
		if node == "" {
			node, err = r.locate(ctx, room, hello.New != nil && !hello.New.Matched)
		}
		if errors.Is(err, message.NoRoom) && hello.IsMatched() {
			return nil, message.Outdated
		} else if _, refused := errors.AsType[message.Refusal](err); refused {
			return nil, err
		} else if err != nil {
			continue
		}
		l := &line{node: node, stay: s, outcome: make(chan outcome, 1)}
		l.Claim, l.Inputs, l.Client = link.Claim{Room: room, Stream: true}, &l.queue, l
		if s != nil && !s.try(l) {
			break
		}
		l.Put(text)
		r.config.Cluster.Attach(node, &l.Link)
		select {
		case o := <-l.outcome:
			switch {
			case o.dismissal == "":
				return o.Answer, o.Refusal.Err()
			case o.dismissal == link.Broken:
				return nil, message.Broken
			case o.dismissal != link.Moved && hello.Want == message.Ask: // it may have been handled
				return nil, message.Unavailable
			case o.dismissal == link.Failed && (hello.Want == message.Join || hello.Want == message.Create): // its options may have made the room spin
				return nil, message.Failed
			}
		case <-ctx.Done():
			l.End(link.Left)
		}
	}
	return nil, message.Unavailable
}

// locate returns the node of a room, which the store gives it if need be. An error that is no Refusal may pass.
func (r *Router) locate(ctx context.Context, room storage.RoomID, mayMake bool) (node string, err error) {
	store := r.config.Store
	if r.config.Cluster.Runs(room) {
		return store.Node(), nil
	}
	crowded := mayMake && r.isCrowded()
	find, what := store.Find, "find "
	if mayMake && !crowded {
		find, what = store.Assign, "assign "
	}
	select {
	case found := <-r.finding.DoChan(what+room.String(), func() (any, error) {
		var owner storage.Owner
		err := r.ask(r.ctx, what+room.Name, func(ctx context.Context) (err error) {
			owner, err = find(ctx, room)
			return err
		})
		return owner.Node, err
	}):
		node, err = found.Val.(string), found.Err
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if _, damaged := errors.AsType[*storage.RowError](err); damaged {
		r.config.Log.Error("a room cannot be found until its row is mended", zap.Stringer("room", room), zap.Error(err))
		return "", message.Broken
	}
	switch {
	case !errors.Is(err, storage.ErrNoRoom):
		return node, err
	case crowded:
		r.reportCrowding(room.Name)
		return "", message.Unavailable
	}
	return "", message.NoRoom
}

func (r *Router) isCrowded() bool {
	crowded := r.atMaxRooms()
	if crowded {
		r.config.Monitor.Count(inspect.AtMaxRooms)
	}
	return crowded
}

func (r *Router) atMaxRooms() bool { return r.config.Cluster.OpenRooms() >= r.config.MaxRooms }

// ask repeats a call to the store for as long as a client can wait.
func (r *Router) ask(ctx context.Context, what string, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	return r.config.Retrier.Do(ctx, what, func() error { return call(ctx) })
}

// Ask puts a message to a room, at most once, and returns its answer. The room is made if need be, unless create is nil.
func (r *Router) Ask(ctx context.Context, room storage.RoomID, question message.Packet, create *message.New) (message.Packet, error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	if err := pace(ctx); err != nil {
		return message.Packet{}, err
	}
	answer, err := r.reach(ctx, room, "", message.Hello{Want: message.Ask, Message: question.Append(nil), New: create}, nil)
	if err != nil {
		return message.Packet{}, err
	}
	return message.ParsePacket(answer)
}

// Create makes a room that is not public, and returns its key.
func (r *Router) Create(ctx context.Context, name string, options json.RawMessage) (key string, err error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	if err := pace(ctx); err != nil {
		return "", err
	}
	hello := message.Hello{Want: message.Create, Connection: newID(), New: &message.New{Options: options}}
	for err = message.Exists; errors.Is(err, message.Exists); {
		key = newKey()
		_, err = r.reach(ctx, storage.RoomID{Name: name, Key: key}, "", hello, nil)
	}
	if err != nil {
		return "", err
	}
	return key, nil
}

// List returns the public rooms of a name that have all the labels.
func (r *Router) List(ctx context.Context, name string, labels map[string]string, limit int) (entries []storage.Entry, err error) {
	if r.ask(ctx, "list "+name, func(ctx context.Context) (err error) {
		entries, err = r.config.Store.List(ctx, name, labels, limit)
		return err
	}) != nil {
		return nil, message.Unavailable
	}
	return entries, nil
}

// newID names a stay, or a Create.
func newID() string {
	const length = 12
	return rand.Text()[:length]
}

func newKey() string {
	var random [8]byte
	_, _ = rand.Read(random[:]) // it never fails
	return message.Key(binary.BigEndian.Uint64(random[:]))
}
