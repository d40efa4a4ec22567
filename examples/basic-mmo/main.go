// Basic-mmo serves the untouched client of Jerenaux/basic-mmo-phaser, which
// loads socket.io-client 1.7 from the game's node_modules:
//
//	go run ./examples/basic-mmo -client path/to/basic-mmo-phaser
package main

import (
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/tilewire/tilewire/server"
)

type place struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type player struct {
	ID int `json:"id"`
	place
}

func main() {
	client := flag.String("client", "basic-mmo-phaser", "the game's folder")
	listen := flag.String("listen", "localhost:8081", "the address to serve on")
	flag.Parse()
	io := server.New(server.Options{Static: os.DirFS(*client), ClientScript: *client, Latin1: true})

	var players []*player
	nextID := 0
	io.OnConnection(func(s *server.Socket) {
		s.On("newplayer", func() {
			s.Off("newplayer") // one player for each socket
			me := &player{nextID, place{float64(100 + rand.N(300)), float64(100 + rand.N(300))}}
			nextID++
			players = append(players, me)
			s.Emit("allplayers", players)
			s.Broadcast().Emit("newplayer", me)

			s.On("click", func(to place) {
				me.place = to
				io.Emit("move", me)
			})
			s.OnDisconnect(func(server.Reason) {
				players = slices.DeleteFunc(players, func(p *player) bool { return p == me })
				io.Emit("remove", me.ID)
			})
		})
	})
	if err := io.ListenAndServe(*listen); err != nil {
		log.Fatal(err)
	}
}
