// Command ledgers is the game of room types that wrote the stored rooms and their recordings.
// It stands for a user's, so it is never edited to follow a change in tilewire.
package main

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/rooms"
)

type ledger struct {
	Notes []string
	Audit rooms.Timer
}

func main() { tilewire.Main(tilewire.Game{Rooms: setUp}) }

func setUp(g *rooms.Game) error {
	rooms.Define(g, rooms.Type[ledger]{
		Name: "ledger", Size: 3, OnDemand: true, Saves: rooms.EveryChange, Grace: rooms.Forever, Expiry: rooms.Forever,
		Create: (*ledger).create,
		Events: rooms.Handlers{
			"note": func(l *ledger, r *rooms.Room, _ *rooms.Player, text string) { l.note(r, text) },
			"post": func(_ *ledger, r *rooms.Room, _ *rooms.Player, key, text string) error {
				return r.Send("ledger", key, "note", text)
			},
			"lock": func(_ *ledger, r *rooms.Room, _ *rooms.Player) { r.Lock() },
			"look": (*ledger).look,
		},
		Messages: rooms.Handlers{"note": (*ledger).note},
	})
	g.Identify(func(_ context.Context, c *rooms.Client) (string, error) {
		name := c.Query().Get("name")
		return name, c.SetProfile("the clerk " + name)
	})
	g.On("open", func(c *rooms.Client, key string) error { return c.Join("ledger", key, nil) })
	g.On("list", func(c *rooms.Client, ack rooms.Ack) error {
		list, err := g.List(c.Context(), "ledger", rooms.Labels{"kind": "notes"})
		if err == nil {
			ack(list)
		}
		return err
	})
	return nil
}

func (l *ledger) create(r *rooms.Room, _ json.RawMessage) error {
	const fiftyYears = 50 * 365 * 24 * time.Hour
	l.Audit = r.After(fiftyYears, "note", "audited")
	return r.Publish(rooms.Labels{"kind": "notes", "title": r.Key()})
}

func (l *ledger) note(_ *rooms.Room, text string) { l.Notes = append(l.Notes, text) }

// look answers with all that is stored of the room.
func (l *ledger) look(r *rooms.Room, _ *rooms.Player, ack rooms.Ack) {
	seats := map[string]json.RawMessage{}
	for _, p := range r.Players() {
		seats[p.ID()] = p.Profile()
	}
	audit := r.Now().Add(r.Remaining(l.Audit)).Unix()
	ack(map[string]any{"key": r.Key(), "notes": l.Notes, "seats": seats, "audit": audit, "labels": r.Labels(), "locked": r.Locked()})
}
