package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/tilewire/tilewire/internal/bot"
)

// pilot plays the .io game: it steers in wide curves, and starts again when it dies.
type pilot struct {
	*bot.Socket
	angle, turn float64
}

const joinGame = `["join_game","bot"]`

func pilots(p *process) joiner {
	return func(ctx context.Context, _ int) (bot.Bot, error) {
		socket, err := bot.Connect(ctx, p.endpoint, nil)
		if err != nil {
			return nil, err
		}
		return &pilot{socket, rand.Float64() * 2 * math.Pi, 0.05 + rand.Float64()/10}, socket.Emit(joinGame)
	}
}

func (p *pilot) Act() (int, error) {
	p.angle += p.turn
	return 0, p.Emit(fmt.Sprintf(`["input",%g]`, p.angle))
}

func (p *pilot) Hear() (bot.Heard, error) {
	event, err := p.Next()
	if event == `["dead"]` {
		err = p.Emit(joinGame)
	}
	return bot.Heard{Bytes: len("42") + len(event)}, err
}
