// Star-collector serves the untouched client of 8ctopotamus/phaser3-multiplayer,
// which uses socket.io-client 2.3:
//
//	go run ./examples/star-collector -client path/to/phaser3-multiplayer
package main

import (
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/tilewire/tilewire/server"
)

type place struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type pose struct {
	place
	Rotation float64 `json:"rotation"`
}

type ship struct {
	pose
	PlayerID string `json:"playerId"`
	Team     string `json:"team"`
}

func anywhere() place { return place{float64(50 + rand.N(700)), float64(50 + rand.N(500))} }

func main() {
	client := flag.String("client", "phaser3-multiplayer", "the game's folder")
	listen := flag.String("listen", "localhost:8080", "the address to serve on")
	flag.Parse()
	io := server.New(server.Options{Static: os.DirFS(filepath.Join(*client, "public"))})

	ships, star := map[string]*ship{}, anywhere()
	scores := map[string]int{"blue": 0, "red": 0}
	io.OnConnection(func(s *server.Socket) {
		me := &ship{pose{place: anywhere()}, s.ID(), []string{"blue", "red"}[rand.N(2)]}
		ships[s.ID()] = me
		s.Emit("currentPlayers", ships)
		s.Emit("starLocation", star)
		s.Emit("scoreUpdate", scores)
		s.Broadcast().Emit("newPlayer", me)

		s.On("playerMovement", func(to pose) {
			me.pose = to
			s.Broadcast().Emit("playerMoved", me)
		})
		s.On("starCollected", func() {
			scores[me.Team] += 10
			star = anywhere()
			io.Emit("starLocation", star)
			io.Emit("scoreUpdate", scores)
		})
		s.OnDisconnect(func(server.Reason) {
			delete(ships, s.ID())
			io.Emit("disconnect", s.ID()) // an ordinary event to a 2.x client
		})
	})
	if err := io.ListenAndServe(*listen); err != nil {
		log.Fatal(err)
	}
}
