package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tilewire/tilewire/internal/bot"
)

const (
	clickEvery = 2 * time.Second
	settleFor  = 3 * time.Second
	joinAtOnce = 20

	arenaPlayers, arenaSize = 1000, 50
)

type joiner = func(ctx context.Context, n int) (bot.Bot, error)

var playerColumns = []string{"CPU, µs a player-second", "KB a player", "Bytes a player-second", "p99 between frames, ms", "p99 to an ack, ms"}

// play measures playerColumns on a server that has just started, and stops it.
func play(p *process, players int, every time.Duration, join joiner) []float64 {
	defer p.stop()
	time.Sleep(time.Second)
	emptyKB := p.family.residentKB()
	load := gather(players, every, join)
	defer load.Close()

	load.Measure()
	cpu := p.family.cpu()
	p.observe()
	r, n := report(load), float64(players)
	return []float64{(p.family.cpu() - cpu) * 1e6 / n / r.Seconds, (p.family.residentKB() - emptyKB) / n, r.Bytes, r.Gap.P99, r.Ack.P99}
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
	return func(ctx context.Context, n int) (bot.Bot, error) {
		player, err := bot.Join(ctx, p.endpoint, map[string]string{"map": maps[n%len(maps)]})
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

// contenders play the same walking game.
func contenders(players, roomSize, side int) map[string]row {
	game, maps := walkingGame(side, players/roomSize)
	return map[string]row{
		"floor": {"floor", func() []float64 {
			p := start(must(os.Executable()), "-floor")
			return play(p, players, clickEvery, walkers(p, maps, 0))
		}},
		"tilewire": {"tilewire", func() []float64 {
			p := startTilewire(game, "--room-size", strconv.Itoa(roomSize))
			return play(p, players, clickEvery, walkers(p, maps, someCheck))
		}},
		"socketio": {"Node Socket.IO", func() []float64 {
			p := startPeer("socketio", game)
			return play(p, players, clickEvery, walkers(p, maps, someCheck))
		}},
		"hosted": {"Node, hosted", func() []float64 {
			p := startHosted("socketio", game)
			return play(p, players, clickEvery, walkers(p, maps, someCheck))
		}},
		"colyseus": {"Colyseus", func() []float64 {
			p := startPeer("colyseus", game)
			return play(p, players, clickEvery, colyseusWalkers(p, maps, pillars(side)))
		}},
	}
}

func arenas() workload {
	c := contenders(arenaPlayers, arenaSize, 32)
	return workload{"1,000 players in rooms of 50", playerColumns, []row{c["floor"], c["tilewire"], c["socketio"], c["hosted"], c["colyseus"]}, true}
}

func bigMap() workload {
	c := contenders(1000, 1000, 256)
	return workload{"1,000 players on one 256×256 map", playerColumns, []row{c["floor"], c["tilewire"], c["socketio"]}, true}
}

func scale() workload {
	w := workload{title: "tilewire, in rooms of 50", columns: playerColumns, ratio: true}
	for _, players := range []int{200, 2000} {
		w.rows = append(w.rows, row{fmt.Sprint(players, " players"), contenders(players, 50, 32)["tilewire"].measure})
	}
	return w
}

func recording() workload {
	game, maps := walkingGame(32, 20)
	with := func(flags ...string) func() []float64 {
		return func() []float64 {
			p := startTilewire(game, flags...)
			return play(p, 1000, clickEvery, walkers(p, maps, someCheck))
		}
	}
	return workload{"1,000 players in rooms of 50", playerColumns, []row{
		{"not recorded", with()}, {"recorded", with("--record", filepath.Join(scratch, "recordings"))},
	}, true}
}
