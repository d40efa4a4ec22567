// Io-game serves the untouched client of vzhou842/example-.io-game, which
// bundles socket.io-client 4.4. Run `npm run build` in its folder first.
//
//	go run ./examples/io-game serve --game path/to/example-.io-game --send-buffer 262144
//
// The buffer is for a crowd, in which one update is tens of kilobytes.
package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"time"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/rooms"
)

const arenaSeats = 64

func main() { tilewire.Main(tilewire.Game{Rooms: setUp}) }

func setUp(g *rooms.Game) error {
	if _, err := fs.Stat(g.Folder(), "dist/index.html"); err != nil {
		return fmt.Errorf("give --game a checkout of vzhou842/example-.io-game, after `npm run build`: %w", err)
	}
	dist, _ := fs.Sub(g.Folder(), "dist") // the names are valid
	public, _ := fs.Sub(g.Folder(), "public")
	g.Static(dist)
	g.HandleFunc("GET /assets/", http.FileServerFS(public).ServeHTTP)
	return define(g)
}

func define(g *rooms.Game) error {
	// The event goes on to the arena that it has joined.
	g.On("join_game", func(c *rooms.Client) error { return c.Match("arena", nil, nil) })

	rooms.Define(g, rooms.Type[arena]{
		Name: "arena", Size: arenaSeats, Saves: rooms.Checkpoints,
		Grace: rooms.NoGrace, // the client does not reconnect
		Events: rooms.Handlers{
			"join_game": func(a *arena, r *rooms.Room, p *rooms.Player, name string) { a.launch(p.ID(), name, r.Rand()) },
			"input": func(a *arena, _ *rooms.Room, p *rooms.Player, angle float64) {
				if s := a.shipOf(p.ID()); s != nil {
					s.steer(angle)
				}
			},
		},
		Leave: func(a *arena, _ *rooms.Room, p *rooms.Player) { a.remove(p.ID()) },
		Resume: func(a *arena, _ *rooms.Room, p *rooms.Player) {
			if a.shipOf(p.ID()) == nil { // a crash may have lost its ship
				p.Emit("dead")
			}
		},
		TickRate: 60,
		Tick: func(a *arena, r *rooms.Room, elapsed time.Duration) {
			for _, dead := range a.step(elapsed.Seconds()) {
				r.To(r.Player(dead.Pilot)).Emit("dead")
			}
			if a.Steps%2 == 0 {
				a.Updater.send(a, r)
			}
		},
	})
	return nil
}
