package rooms

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
	"github.com/tilewire/tilewire/packets"
)

// An Audience is some of a room's players. An event is encoded once for them all.
type Audience struct {
	room     *Room
	players  []*Player
	except   []*Player
	volatile bool
	only     func(*stay) bool // nil for all of their connections
}

// Emit sends an event to every player. Its name is a string or a number.
// An argument that has no JSON form is logged, and the event is not sent.
// One that is a [packets.Update] reaches the clients that ask for it in its packed form.
func (r *Room) Emit(event any, args ...any) { r.Except().Emit(event, args...) }

// To selects some players. It passes over nil, so r.To(r.Player(id)) is safe for one who has left.
func (r *Room) To(players ...*Player) Audience { return Audience{room: r, players: players} }

// Except selects all players but some.
func (r *Room) Except(players ...*Player) Audience {
	return Audience{room: r, players: r.seats.players, except: players}
}

// Volatile leaves out the clients that are over 100 ms behind, for an event that the next one replaces.
func (a Audience) Volatile() Audience {
	a.volatile = true
	return a
}

// Emit is [Room.Emit] for these players.
func (a Audience) Emit(event any, args ...any) {
	game := a.room.game
	game.encodeEvent(event, args, func(p message.Packet) {
		packed := a.where(func(s *stay) bool { return s.packed })
		if !slices.ContainsFunc(args, isUpdate) || packed.isEmpty() {
			a.send(p, nil)
			return
		}
		a.where(func(s *stay) bool { return !s.packed }).send(p, nil)
		game.encodeEvent(event, packUpdates(args), func(short message.Packet) { packed.send(short, p.List) })
	})
}

func isUpdate(arg any) bool {
	_, is := arg.(packets.Update)
	return is
}

func packUpdates(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		if update, is := arg.(packets.Update); is {
			args[i] = update.Packed()
		}
	}
	return args
}

func (a Audience) where(only func(*stay) bool) Audience {
	a.only = only
	return a
}

func (a Audience) isEmpty() bool {
	for range a.stays {
		return false
	}
	return true
}

// EmitRaw sends ready JSON such as ["move",1,2]. It does not keep list, and does not check it.
func (a Audience) EmitRaw(list []byte) { a.send(message.Packet{ID: wire.NoID, List: list}, nil) }

// send takes the JSON form of a packed event as plain, and does not keep it.
func (a Audience) send(p message.Packet, plain []byte) {
	kind := message.KindPacket
	if a.volatile {
		kind = message.KindVolatile
	}
	frame := link.Frame{Plain: plain}
	if a.room.isGated() {
		frame.Plain = bytes.Clone(plain)
	}
	if len(a.players) > 1 {
		frame.Data = newFrame(kind, p)
		frame.Shared = frame.Data
	} else {
		frame.Data = a.room.frameForOne(kind, p)
	}
	a.room.sendAll(a.stays, frame)
}

func (a Audience) stays(yield func(*stay) bool) {
	for _, player := range a.players {
		if player == nil || slices.Contains(a.except, player) {
			continue
		}
		for _, s := range player.seat.Stays {
			if (a.only == nil || a.only(s)) && !yield(s) {
				return
			}
		}
	}
}

// encodeEvent calls send, which may not keep the packet, unless the event cannot be sent.
func (g *Game) encodeEvent(event any, args []any, send func(message.Packet)) {
	m, err := values.Encode([]any{event}, args)
	if err == nil && !wire.IsEvent(m.JSON) {
		err = errors.New("an event's name must be a string or a number")
	}
	if err != nil {
		g.sampled.Error("an event was not sent", zap.Any("event", event), zap.Error(err))
		return
	}
	if cause := cmp.Or(m.Loss, values.CheckEvent(m.JSON, len(m.Attachments))); cause != nil {
		g.edge.WarnOnce("an event may not arrive as it was meant", fmt.Sprint(event), cause)
	}
	send(message.Packet{ID: wire.NoID, List: m.JSON, Attachments: m.Attachments})
	m.Release()
}

// encodeAck calls send, which may not keep the packet, with the answer or else an error.
func (g *Game) encodeAck(id int, args []any, send func(message.Packet)) {
	m, err := values.Encode(nil, args)
	if err != nil {
		g.sampled.Error("an answer was not sent", zap.Error(err))
		send(message.Refuse(id, message.Failed))
		return
	}
	if cause := cmp.Or(m.Loss, values.CheckAttachments(len(m.Attachments))); cause != nil {
		g.edge.WarnOnce("an acknowledgement may not arrive as it was meant", "", cause)
	}
	send(message.Packet{ID: id, List: m.JSON, Attachments: m.Attachments})
	m.Release()
}
