package main

import (
	"cmp"
	"context"
	"log"
	"math"
	"os"
	"time"

	"github.com/tilewire/tilewire/internal/bot"
)

const (
	clickEvery = 2 * time.Second
	settleFor  = 3 * time.Second
	joinAtOnce = 20
	// busyBots is the share of their core from which the bots may be late.
	busyBots = 0.9
)

type joiner = func(ctx context.Context, n int) (bot.Bot, error)

var playerColumns = []string{"CPU, µs a player-second", "KB a player", "Bytes a player-second", "p99 between frames, ms", "p99 to an ack, ms"}

// Places in playerColumns.
const cpuColumn, memoryColumn, bytesColumn = 0, 1, 2

// play measures playerColumns on a server that has just started, and stops it.
func play(p *process, players int, every time.Duration, join joiner) []float64 {
	defer p.stop()
	time.Sleep(time.Second)
	emptyKB := p.family.residentKB()
	load := gather(players, every, join)
	defer load.Close()

	load.Measure()
	bots := pids{os.Getpid()}
	cpu, botsCPU := p.family.cpu(), bots.cpu()
	p.observe()
	r, n := report(load), float64(players)
	if share := (bots.cpu() - botsCPU) / r.Seconds; share > busyBots {
		log.Printf("the bots took %.0f%% of their core, so the next row's delays may be theirs", share*100)
	}
	return []float64{(p.family.cpu() - cpu) * 1e6 / n / r.Seconds, (p.family.residentKB() - emptyKB) / n, r.Bytes, r.Gap.P99, cmp.Or(r.Ack.P99, math.NaN())}
}

// gather returns a crowd that has settled into its play.
func gather(players int, every time.Duration, join joiner) *bot.Load {
	load := bot.NewLoad(context.Background(), every)
	load.Add(players, joinAtOnce, join)
	time.Sleep(settleFor)
	return load
}

func report(load *bot.Load) bot.Report {
	r := load.Report()
	if len(r.Errors) > 0 {
		log.Panicf("bots failed: %v", r.Errors)
	}
	return r
}

// walkers play the tile world. So that their one core can keep up, only some
// decode what they get; the rest count it.
func walkers(p *process, maps []string, checkEvery int) joiner {
	return walkersWithEncoding("json", p, maps, checkEvery)
}

func walkersWithEncoding(encoding string, p *process, maps []string, checkEvery int) joiner {
	return func(ctx context.Context, n int) (bot.Bot, error) {
		player, err := bot.Join(ctx, p.endpoint, map[string]string{"map": maps[n%len(maps)], "encoding": encoding})
		if err != nil {
			return nil, err
		}
		if checkEvery > 0 && n%checkEvery == 0 {
			return bot.NewWalker(player), nil
		}
		return counter{bot.NewWalker(player), player.Socket}, nil
	}
}

const someCheck = 23 // a prime, so that they are spread over the maps

type counter struct {
	bot.Bot
	socket *bot.Socket
}

func (c counter) Act() (int, error) {
	_, err := c.Bot.Act()
	return 0, err
}

func (c counter) Hear() (bot.Heard, error) {
	event, err := c.socket.Next()
	return bot.Heard{Bytes: len("42") + len(event)}, err
}
