package rooms

import (
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/runner"
)

func (r opening) Inspect(q inspect.Question) (reply runner.Report) {
	reply.Status.Players = len(r.seats.players)
	switch {
	case q.Room == nil:
	case q.Kick:
		reply.Kicked = r.numbered(q.Character) != nil
	default:
		reply.Picture = &inspect.Picture{Entities: []inspect.Marker{}}
		for _, p := range r.seats.players {
			reply.Picture.Entities = append(reply.Picture.Entities, inspect.Marker{
				ID: int(p.seat.Number), Type: "player", Name: p.ID(), Character: p.seat.Number, Dropped: !p.Connected(),
			})
		}
	}
	return reply
}
