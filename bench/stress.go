package main

import (
	"context"
	"fmt"
	"image"
	"log"
	"strconv"
	"time"

	"github.com/tilewire/tilewire/internal/bot"
)

// sizes makes a row for each size of one job, to show how its cost grows.
func sizes(title string, columns []string, label string, measure func(size int) []float64, sizes ...int) workload {
	w := workload{title: title, columns: columns}
	for _, size := range sizes {
		w.rows = append(w.rows, row{fmt.Sprintf(label, size), func() []float64 { return measure(size) }})
	}
	return w
}

func crowd() workload {
	game, maps := walkingGame(16, 1)
	return sizes("In one segment", playerColumns, "%d players", func(players int) []float64 {
		p := startTilewire(game, "--room-size", strconv.Itoa(players))
		return play(p, players, clickEvery, walkers(p, maps, someCheck))
	}, 50, 200)
}

func chase() workload {
	const players = 50
	columns := []string{"Share of a core, %", "Bytes a player-second", "p99 between frames, ms"}
	return sizes("Chasing 50 players on 64×64", columns, "%d monsters", func(monsters int) []float64 {
		g := pillars(64)
		g.place("spawn", g.bounds(), nil)
		g.place("monster", g.bounds(), object{"monster": 1, "count": monsters})
		game, maps := g.game(1, object{"monsters": object{"1": object{"name": "Hound", "speed": 3, "sight": 64}}})
		p := startTilewire(game)
		r := play(p, players, clickEvery, walkers(p, maps, someCheck))
		return []float64{r[0] * players / 1e4, r[2], r[3]}
	}, 250, 1000)
}

// hugeMap has the worst click that there is: on a tile behind a shut door, which no search can rule out early.
func hugeMap() workload {
	columns := []string{"Start to the first map init, ms", "Server's MB", "Walled-in tile refused, ms", "Tile behind a door refused, ms", "Longest tick then, ms"}
	return sizes("One map", columns, "%[1]d×%[1]d", func(side int) []float64 {
		g := pillars(side)
		g.walls[1], g.walls[side], g.walls[2*side-1] = 1, 1, 1 // tile 0,0 is walled in, and the next corner has a door
		g.place("door", image.Rect(side-2, 0, side-1, 1), nil)
		g.place("spawn", image.Rect(side/2, side/2, side/2+1, side/2+1), nil)
		game, _ := g.game(1, nil)

		began := time.Now()
		p := startTilewire(game)
		defer p.stop()
		player := must(bot.Join(context.Background(), p.endpoint, nil))
		defer player.Close()
		started := milliseconds(began)
		refused := func(x int) float64 {
			began := time.Now()
			must(player.Send("moveTo", fmt.Sprintf("[%d,0]", x)))
			for must(player.Read()); len(player.Refused) == 0; {
				must(player.Read())
			}
			return milliseconds(began)
		}
		walledIn, ticking := refused(0), p.metric("tilewire_tick_seconds_sum")
		behindDoor := refused(side - 1)
		return []float64{started, p.residentKB() / 1024, walledIn, behindDoor, (p.metric("tilewire_tick_seconds_sum") - ticking) * 1000}
	}, 256, 1024)
}

func milliseconds(since time.Time) float64 { return time.Since(since).Seconds() * 1000 }

func idle() workload {
	game, maps := walkingGame(32, 1)
	return sizes("Standing still, in rooms of 100", playerColumns[:2], "%d connections", func(players int) []float64 {
		p := startTilewire(game)
		return play(p, players, 1000*time.Hour, walkers(p, maps, 0))[:2]
	}, 2500, 10_000)
}

// bystanders starts a server on which 500 play in rooms of 50, and returns the maps that are left for others.
func bystanders(flags ...string) (p *process, load *bot.Load, others []string) {
	game, maps := walkingGame(32, 20)
	p = startTilewire(game, append(flags, "--room-size", "50")...)
	return p, gather(500, clickEvery, walkers(p, maps[:10], someCheck)), maps[10:]
}

var bystanderColumns = []string{"Others' p99 between frames, ms", "Others' p99 to an ack, ms"}

func storm() workload {
	columns := append([]string{"All are back in, ms", "Server's CPU for each, µs"}, bystanderColumns...)
	return sizes("Reconnecting at once, while 500 play", columns, "%d clients", func(clients int) []float64 {
		p, others, maps := bystanders()
		defer p.stop()
		defer others.Close()
		tokens := make([]string, clients)
		dropped := gather(clients, 1000*time.Hour, func(ctx context.Context, n int) (bot.Bot, error) {
			player, err := bot.Join(ctx, p.endpoint, map[string]string{"map": maps[n%len(maps)]})
			for ; err == nil && tokens[n] == ""; tokens[n] = player.Token {
				_, err = player.Read()
			}
			return dropper{counter{bot.NewWalker(player), player.Socket}}, err
		})
		report(dropped)
		dropped.Close()
		time.Sleep(time.Second)

		back := bot.NewLoad(context.Background(), 1000*time.Hour)
		defer back.Close()
		others.Measure()
		began, cpu := time.Now(), p.cpu()
		back.Add(clients, clients, func(ctx context.Context, n int) (bot.Bot, error) {
			player, err := bot.Join(ctx, p.endpoint, map[string]string{"token": tokens[n]})
			return bot.NewWalker(player), err
		})
		took, r := milliseconds(began), report(others)
		report(back)
		return []float64{took, (p.cpu() - cpu) * 1e6 / float64(clients), r.Gap.P99, r.Ack.P99}
	}, 500, 2000)
}

// dropper goes without a goodbye, so its character stays for the grace time.
type dropper struct{ counter }

func (d dropper) Leave() { d.socket.Close() }

// flooder asks for a map init, and for a walk, as fast as the server reads.
type flooder struct {
	counter
	player *bot.Player
}

func (f flooder) Act() (int, error) {
	_, _ = f.player.Send("resync", "1") // the next write fails too
	return f.counter.Act()
}

func flood() workload {
	columns := append([]string{"Share of a core, %"}, bystanderColumns...)
	return sizes("Flooding the rooms of 500 players", columns, "%d flooders", func(flooders int) []float64 {
		game, maps := walkingGame(32, 10)
		p := startTilewire(game)
		noise := gather(flooders, 200*time.Microsecond, func(ctx context.Context, n int) (bot.Bot, error) {
			player, err := bot.Join(ctx, p.endpoint, map[string]string{"map": maps[n%len(maps)]})
			if err != nil {
				return nil, err
			}
			return flooder{counter{bot.NewWalker(player), player.Socket}, player}, nil
		})
		defer noise.Close()
		r := play(p, 500, clickEvery, walkers(p, maps, someCheck))
		return []float64{r[0] * 500 / 1e4, r[3], r[4]}
	}, 0, 10)
}

// churn has 100 more players come, walk and go every two seconds, for 60 times -for.
// Its rows are one server's life, so it takes one run.
func churn() workload {
	const visitors, rounds = 100, 5
	*runs = 1
	var p *process
	var others *bot.Load
	var maps []string
	var visits int64
	columns := []string{"Visitors so far", "Goroutines", "Descriptors", "Live heap, MB", "Resident, MB"}
	return sizes("Churn, while 500 play", columns, "after fifth %d", func(round int) []float64 {
		if round == 1 {
			p, others, maps = bystanders("--grace", "2s")
		}
		if round == rounds {
			defer p.stop()
			defer others.Close()
		}
		for end := time.Now().Add(60 * *duration / rounds); time.Now().Before(end); {
			visit := bot.NewLoad(context.Background(), clickEvery/2)
			visit.Add(visitors, visitors, func(ctx context.Context, n int) (bot.Bot, error) {
				b, err := walkers(p, maps, 0)(ctx, n)
				if err == nil && n%2 == 0 {
					b = dropper{b.(counter)}
				}
				return b, err
			})
			time.Sleep(clickEvery)
			visits += report(visit).Joined
			visit.Close()
		}
		time.Sleep(settleFor)
		if report(others).Playing != 500 {
			log.Panic("a bystander has gone")
		}
		p.get("/debug/pprof/heap?gc=1")
		return []float64{float64(visits), p.metric("go_goroutines"), p.metric("process_open_fds"), p.metric("go_memstats_heap_alloc_bytes") / (1 << 20), p.residentKB() / 1024}
	}, 1, 2, 3, 4, rounds)
}
