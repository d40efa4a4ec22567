package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"log"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tilewire/tilewire/internal/bot"
)

// never is how often an idle bot acts.
const never = 1000 * time.Hour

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
		return []float64{r[cpuColumn] * players / 1e4, r[bytesColumn], r[3]}
	}, 250, 1000)
}

// hugeMap has the worst click that there is: on a tile behind a shut door, which no search can rule out early.
func hugeMap() workload {
	columns := []string{"Start to the first map init, ms", "Server's MB", "Walled-in tile refused, ms", "Tile behind a door refused, ms", "Tick time spent on that, ms"}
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
		return []float64{started, p.family.residentKB() / 1024, walledIn, behindDoor, (p.metric("tilewire_tick_seconds_sum") - ticking) * 1000}
	}, 256, 1024)
}

func milliseconds(since time.Time) float64 { return time.Since(since).Seconds() * 1000 }

func idle() workload {
	game, maps := walkingGame(32, 1)
	return sizes("Standing still, in rooms of 100", playerColumns[:2], "%d connections", func(players int) []float64 {
		p := startTilewire(game)
		return play(p, players, never, walkers(p, maps, 0))[:2]
	}, 2500, 10_000)
}

var bystanderColumns = []string{"Others' p99 between frames, ms", "Others' p99 to an ack, ms"}

// beside has 500 play beside those present, disturbs the server, and returns bystanderColumns for eight seconds.
// They have a process of their own, or they would queue behind the disturbance in this one.
func beside(p *process, maps []string, present int, disturb func()) []float64 {
	const bystanders, measured = 500, 8 * time.Second
	p.awaitPlayers(present)
	var output bytes.Buffer
	others := exec.Command(filepath.Join(scratch, "tilewire"), "bench", p.url, "--json",
		"--players="+strconv.Itoa(bystanders), "--duration="+measured.String(), "--map="+strings.Join(maps, ","))
	others.Stdout = &output
	check(others.Start())
	p.awaitPlayers(present + bystanders)
	began := time.Now()
	time.Sleep(time.Second)
	disturb()
	if time.Since(began) > measured {
		log.Print("the next row's disturbance went on after the others had left")
	}
	if err := others.Wait(); err != nil {
		log.Panicf("the others failed: %v: %s", err, &output)
	}
	var r bot.Report
	check(json.Unmarshal(output.Bytes(), &r))
	return []float64{r.Gap.P99, r.Ack.P99}
}

func storm() workload {
	game, maps := walkingGame(32, 20)
	columns := append([]string{"All are back in, ms"}, bystanderColumns...)
	return sizes("Reconnecting at once, while 500 play", columns, "%d clients", func(clients int) []float64 {
		p := startTilewire(game, "--room-size", "50")
		defer p.stop()
		tokens := make([]string, clients)
		dropped := gather(clients, never, func(ctx context.Context, n int) (bot.Bot, error) {
			player, err := bot.Join(ctx, p.endpoint, map[string]string{"map": maps[10+n%10]})
			for ; err == nil && tokens[n] == ""; tokens[n] = player.Token {
				_, err = player.Read()
			}
			if err != nil {
				return nil, err
			}
			return dropper{counter{bot.NewWalker(player), player.Socket}}, nil
		})
		report(dropped)
		dropped.Close()

		back := bot.NewLoad(context.Background(), never)
		defer back.Close()
		var took float64
		others := beside(p, maps[:10], 0, func() {
			began := time.Now()
			back.Add(clients, clients, func(ctx context.Context, n int) (bot.Bot, error) {
				player, err := bot.Join(ctx, p.endpoint, map[string]string{"token": tokens[n]})
				return bot.NewWalker(player), err
			})
			took = milliseconds(began)
		})
		report(back)
		return append([]float64{took}, others...)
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
	game, maps := walkingGame(32, 10)
	return sizes("Flooding the rooms of 500 players", bystanderColumns, "%d flooders", func(flooders int) []float64 {
		p := startTilewire(game)
		defer p.stop()
		noise := gather(flooders, 200*time.Microsecond, func(ctx context.Context, n int) (bot.Bot, error) {
			player, err := bot.Join(ctx, p.endpoint, map[string]string{"map": maps[n%len(maps)]})
			if err != nil {
				return nil, err
			}
			return flooder{counter{bot.NewWalker(player), player.Socket}, player}, nil
		})
		defer noise.Close()
		return beside(p, maps, flooders, func() {})
	}, 0, 10)
}

// churn has 100 more players come, walk and go every two seconds, for 60 times -for.
// Its rows are one server's life, so it takes one run.
func churn() workload {
	const visitors, rounds = 100, 5
	var p *process
	var others *bot.Load
	game, maps := walkingGame(32, 20)
	var visits int64
	columns := []string{"Visitors so far", "Goroutines", "Descriptors", "Live heap, KB", "Resident, MB"}
	w := sizes("Churn, while 500 play", columns, "after fifth %d", func(round int) []float64 {
		if round == 1 {
			p = startTilewire(game, "--grace", "2s", "--room-size", "50")
			others = gather(500, clickEvery, walkers(p, maps[:10], someCheck))
		}
		if round == rounds {
			defer p.stop()
			defer others.Close()
		}
		for end := time.Now().Add(60 * *duration / rounds); time.Now().Before(end); {
			visit := bot.NewLoad(context.Background(), clickEvery/2)
			visit.Add(visitors, visitors, func(ctx context.Context, n int) (bot.Bot, error) {
				b, err := walkers(p, maps[10:], 0)(ctx, n)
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
		return []float64{float64(visits), p.metric("go_goroutines"), p.metric("process_open_fds"), p.metric("go_memstats_heap_alloc_bytes") / 1024, p.family.residentKB() / 1024}
	}, 1, 2, 3, 4, rounds)
	w.once, w.whole = true, true
	return w
}
