package rooms

import (
	"fmt"
	"strings"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/wire"
)

// What an operator is shown of one room.
const (
	maxShownState  = 64 << 10 // bytes
	maxShownTimers = 20
)

func (r opening) Inspect(q inspect.Question) (reply runner.Report) {
	p := r.numbered(q.Character)
	if q.Kick {
		return runner.Report{Kicked: p != nil}
	}
	if reply.Picture = r.picture(); p != nil {
		if !p.isWatched() {
			p.tap = new(inspect.Tap)
		}
		reply.Picture.Packets, reply.Picture.LastPacket = p.tap.Read(q.After)
	}
	return reply
}

func (r *Room) picture() *inspect.Picture {
	picture := &inspect.Picture{Entities: make([]inspect.Marker, len(r.seats.players)), Contents: r.contents()}
	for i, p := range r.seats.players {
		picture.Entities[i] = inspect.Marker{ID: int(p.seat.Number), Type: "player", Name: p.ID(), Character: p.seat.Number, Dropped: !p.Connected()}
	}
	return picture
}

func (r *Room) contents() *inspect.Contents {
	l := r.ledger
	c := &inspect.Contents{
		Size: r.kind.size, Public: l.Public, Locked: l.Locked, Closed: l.Closed, Labels: l.Labels, Calls: len(l.Calls), TimerCount: len(l.Timers),
	}
	for _, t := range l.Timers[:min(len(l.Timers), maxShownTimers)] {
		c.Timers = append(c.Timers, inspect.Timer{At: t.At, Message: refusal.Clip(string(t.Message))})
	}
	if state, err := r.stateAsJSON(); err != nil {
		c.Fault = refusal.Clip(err.Error())
	} else {
		c.State, c.StateBytes = strings.ToValidUTF8(string(state[:min(len(state), maxShownState)]), ""), len(state)
	}
	return c
}

// stateAsJSON is for an onlooker, whose looking must not stop the room. It gives nothing until the room is created.
func (r *Room) stateAsJSON() (state []byte, err error) {
	switch {
	case r.state == nil:
	case r.isGated():
		state = r.saving.state
	default:
		err = caught(func() { state = r.encodeState() })
	}
	return state, err
}

// caught returns a panic as an error.
func caught(run func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	run()
	return nil
}

// isWatched lets go of the packets of a player whom nobody watches any more.
func (p *Player) isWatched() bool {
	if p.tap != nil && !p.tap.IsLive() {
		p.tap = nil
	}
	return p.tap != nil
}

// noteInput shows an operator who watches the player one of its events.
func (p *Player) noteInput(in message.Packet) {
	if p.isWatched() && len(in.List) > 0 {
		name, _ := wire.CutEvent(in.List)
		p.tap.KeepMessage(true, inspect.Message{Event: refusal.Clip(string(name)), Data: in.List, Bytes: in.Size()})
	}
}

// noteFrame does the same for what it is sent.
func (p *Player) noteFrame(frame link.Frame) {
	if !p.isWatched() || len(frame.Data) == 0 || frame.Data[0] != message.KindPacket && frame.Data[0] != message.KindVolatile {
		return
	}
	out, _ := message.ParsePacket(frame.Data[1:]) // this room has made it
	name := []byte("(ack)")
	if out.ID == wire.NoID {
		name, _ = wire.CutEvent(out.List)
	}
	shown := inspect.Message{Event: refusal.Clip(string(name)), Data: out.List, Bytes: out.Size()}
	if frame.Plain != nil {
		shown.Data, shown.Packed = frame.Plain, true
	}
	p.tap.KeepMessage(false, shown)
}
