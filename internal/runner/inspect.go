package runner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

// AnswerWithin is how long Answer waits for a room, which may be stuck or waiting for the database.
const AnswerWithin = time.Second

// Answer replies to an operator's question about this node's rooms.
func (r *Runner) Answer(ctx context.Context, q inspect.Question) inspect.Answer {
	ctx, cancel := context.WithTimeout(ctx, AnswerWithin)
	defer cancel()
	rooms := slices.DeleteFunc(slices.Clone(r.all()), func(open *room) bool { return q.Room != nil && open.id != *q.Room })
	slices.SortFunc(rooms, func(a, b *room) int { return cmp.Or(cmp.Compare(a.id.Name, b.id.Name), a.id.Instance-b.id.Instance) })

	replies := make([]chan report, len(rooms))
	for i, open := range rooms {
		replies[i] = make(chan report, 1)
		open.mailbox.post(func(open *room) {
			if open != nil {
				replies[i] <- open.inspect(q)
			}
			close(replies[i])
		})
	}
	answer := inspect.Answer{Rooms: []inspect.RoomStatus{}}
	for i, reply := range replies {
		if report, isOpen := awaitReport(ctx, rooms[i].id, reply); isOpen {
			answer.Rooms, answer.Picture, answer.Kicked = append(answer.Rooms, report.status), report.picture, report.kicked
		}
	}
	return answer
}

// report is one room's part of an answer.
type report struct {
	status  inspect.RoomStatus
	picture *inspect.Picture
	kicked  bool
}

func awaitReport(ctx context.Context, id storage.RoomID, reply <-chan report) (r report, isOpen bool) {
	select {
	case r, isOpen = <-reply:
		return r, isOpen
	case <-ctx.Done():
	}
	select {
	case r, isOpen = <-reply: // another room has used the time up
		return r, isOpen
	default:
		return report{status: inspect.RoomStatus{Room: id, Stalled: true}}, true
	}
}

func (r *room) inspect(q inspect.Question) (reply report) {
	reply.status = inspect.RoomStatus{Room: r.id, Players: len(r.seats.players), Tick: r.ticks, TickMicros: r.lastTick.Microseconds(), Bytes: r.seats.bytesSent}
	p := r.seats.byCharacter[q.Character]
	switch {
	case q.Room == nil:
	case q.Kick:
		if reply.kicked = p != nil; reply.kicked {
			r.log.Info("an operator kicked a player", zap.Int64("character", p.character))
			p.dismiss(link.Kicked)
			p.keepUntil = time.Time{}
		}
	default:
		reply.picture = r.draw(q.Epoch != r.opening.Epoch)
		if p != nil {
			if !p.tap.isLive() {
				p.tap = new(tap)
			}
			reply.picture.Packets, reply.picture.LastPacket = p.tap.read(q.After)
		}
	}
	return reply
}

func (r *room) draw(backdrop bool) *inspect.Picture {
	picture := &inspect.Picture{Epoch: r.opening.Epoch, Entities: []inspect.Marker{}}
	r.watchdog.watch(func() { r.game.Draw(picture, backdrop) })
	for i, marker := range picture.Entities {
		p := r.seats.byCharacter[marker.Character]
		picture.Entities[i].Dropped = p != nil && p.link == nil
	}
	return picture
}
