// Bomber serves the untouched client of DmytroVasin/bomber, which loads
// socket.io-client 2.0 from the game's node_modules:
//
//	go run ./examples/bomber serve --game path/to/bomber
//
// The lobby is one room and each match is another, on any node.
package main

import (
	"io/fs"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/rooms"
)

func main() { tilewire.Main(tilewire.Game{Rooms: setUp}) }

func setUp(g *rooms.Game) error {
	client, _ := fs.Sub(g.Folder(), "client") // the name is valid
	boards, err := loadBoards(client)
	if err != nil {
		return err
	}
	g.Static(client)
	define(g, boards)
	return nil
}

type matchKey struct {
	Key string `json:"game_id"`
}

// define adds the room types, and the events that take a client from one room to another.
func define(g *rooms.Game, boards map[string]board) {
	rooms.Define(g, lobbyType)
	rooms.Define(g, matchType(boards))

	g.On("enter lobby", func(c *rooms.Client) error { return c.Join("lobby", "main", nil) })
	g.On("leave lobby", func(c *rooms.Client) { c.Leave("lobby") })

	g.On("create game", func(c *rooms.Client, mapName string, ack rooms.Ack) error {
		key, err := g.Create(c.Context(), "match", mapName)
		if err == nil {
			err = c.Join("match", key, nil) // at once, so that nobody holds more than one match
		}
		if err == nil {
			ack(matchKey{key})
		}
		return err
	})
	g.On("enter pending game", func(c *rooms.Client, which matchKey) error { return c.Join("match", which.Key, nil) })
	g.On("leave pending game", func(c *rooms.Client) { c.Leave("match") })
	g.On("leave game", func(c *rooms.Client) { c.Leave("match") })

	// The client says nothing of who it is, so one that reconnects has lost its seat.
	// This shows it the way back to the menu. A new page does not listen for it yet.
	g.OnConnection(func(c *rooms.Client) error {
		c.Emit("player win")
		return nil
	})
}
