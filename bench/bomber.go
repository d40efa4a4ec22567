package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/tilewire/tilewire/internal/bot"
)

// The sizes are those of the original's maps.
const (
	yardColumns, yardRows, yardSeats = 28, 18, 3
	movesPerBomb                     = 20
)

// bomberMap has crates on every odd row.
func bomberMap() []byte {
	const wallTile, crateTile, floorTile = 4, 5, 6
	tiles := make([]int, yardColumns*yardRows)
	for i := range tiles {
		tiles[i] = []int{floorTile, crateTile}[i/yardColumns%2]
	}
	return must(json.Marshal(object{"tilewidth": 35, "layers": []object{{
		"width": yardColumns, "data": tiles,
		"properties": object{"wall": wallTile, "balk": crateTile, "max_players": yardSeats, "spawns": []object{{"col": 0}, {"col": 9}, {"col": 18}}},
	}}}))
}

// A bomber never stands still or dies, and plants a bomb now and then.
type bomber struct {
	*bot.Socket
	moves int
}

func bombers(p *process) joiner {
	var matches sync.Map
	return func(ctx context.Context, n int) (bot.Bot, error) {
		match, _ := matches.LoadOrStore(n/yardSeats, sync.OnceValues(func() ([]*bot.Socket, error) { return startMatch(ctx, p) }))
		sockets, err := match.(func() ([]*bot.Socket, error))()
		if err != nil {
			return nil, err
		}
		return &bomber{sockets[n%yardSeats], rand.N(movesPerBomb)}, nil
	}
}

func startMatch(ctx context.Context, p *process) (sockets []*bot.Socket, err error) {
	var which string
	for seat := range yardSeats {
		socket, err := bot.Connect(ctx, p.endpoint, nil)
		if err == nil && seat == 0 {
			which, err = socket.Ask(`["create game","yard"]`)
		}
		if err == nil {
			err = exchange(socket, `["enter pending game",`+strings.TrimPrefix(which, "["), "update game")
		}
		if err != nil {
			return nil, err
		}
		sockets = append(sockets, socket)
	}
	return sockets, exchange(sockets[0], `["start game"]`, "launch game")
}

// exchange sends an event, and waits for one with a name.
func exchange(socket *bot.Socket, event, awaited string) error {
	err := socket.Emit(event)
	for err == nil && !strings.HasPrefix(event, `["`+awaited+`"`) {
		event, err = socket.Next()
	}
	return err
}

func (b *bomber) Act() (int, error) {
	if b.moves++; b.moves%movesPerBomb == 0 {
		if err := b.Emit(fmt.Sprintf(`["create bomb",{"col":%d,"row":%d}]`, rand.N(yardColumns), 2*rand.N(yardRows/2))); err != nil {
			return 0, err
		}
	}
	return 0, b.Emit(fmt.Sprintf(`["update player position",{"x":%g,"y":%g}]`, 900*rand.Float64(), 600*rand.Float64()))
}

func (b *bomber) Hear() (bot.Heard, error) {
	event, err := b.Next()
	return bot.Heard{Bytes: len("42") + len(event)}, err
}
