// Command parlour is a game of room types, for the tests of the dashboard, the metrics and the commands.
package main

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/rooms"
)

type table struct {
	Said  []string
	Rolls []int
	Large int64
}

func main() { tilewire.Main(tilewire.Game{Rooms: setUp}) }

func setUp(g *rooms.Game) error {
	rooms.Define(g, rooms.Type[table]{
		Name: "table", Size: 4, OnDemand: true, Saves: rooms.Checkpoints, Expiry: time.Hour,
		Create: func(t *table, r *rooms.Room, _ json.RawMessage) error {
			t.Large = 1<<53 + 1
			r.After(time.Hour, "ring", r.Key())
			return r.Publish(rooms.Labels{"name": r.Key()})
		},
		Events: rooms.Handlers{
			"say": func(t *table, r *rooms.Room, _ *rooms.Player, words string, ack rooms.Ack) {
				t.Said, t.Rolls = append(t.Said, words), append(t.Rolls, r.Rand().IntN(1000))
				r.Emit("said", words)
				ack(t.Rolls)
			},
			"track": func(t *table, r *rooms.Room, _ *rooms.Player) {
				said := packets.NewTracker(packets.Text(func(words string) string { return words }))
				for i, words := range t.Said {
					said.Put(i, words)
				}
				update, _ := said.Flush()
				r.Emit("tracked", update)
			},
			"lock": func(_ *table, r *rooms.Room, _ *rooms.Player) { r.Lock() },
		},
		Messages: rooms.Handlers{"ring": func(*table, *rooms.Room) {}},
	})
	rooms.Define(g, rooms.Type[struct{}]{
		Name: "booth", Expiry: time.Hour,
		Create: func(_ *struct{}, r *rooms.Room, _ json.RawMessage) error {
			r.After(15*time.Second, "stay awake")
			return nil
		},
		Messages: rooms.Handlers{"stay awake": func(_ *struct{}, r *rooms.Room) { r.After(15*time.Second, "stay awake") }},
	})
	g.Identify(func(_ context.Context, c *rooms.Client) (string, error) { return c.Query().Get("name"), nil })
	g.On("sit", func(c *rooms.Client, key string) error { return c.Join("table", key, nil) })
	g.On("build", func(c *rooms.Client, booths int) (err error) {
		for i := 0; i < booths && err == nil; i++ {
			_, err = g.Create(c.Context(), "booth", nil)
		}
		return err
	})
	return nil
}
