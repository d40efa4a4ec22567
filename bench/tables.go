package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tilewire/tilewire/internal/bot"
)

const (
	waitingTables = 10_000
	// sleepsWithin is longer than a room with nobody connected stays awake.
	sleepsWithin = 15 * time.Second
)

// drawnGame fills the board of four in a row, and nobody wins.
const drawnGame = "010101" + "101010" + "232323" + "323232" + "454545" + "545454" + "666666"

func startTables(flags ...string) *process {
	return serveProgram("four-in-a-row", freeAddress(), append(flags, "--data", must(os.MkdirTemp(scratch, "data")))...)
}

func startPostgres() (url string, stop func()) {
	cmd := exec.Command("node", peerScript("postgres"))
	cmd.Stderr = os.Stderr
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	return strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n'))), func() {
		check(in.Close())
		check(cmd.Wait())
	}
}

func sitter(p *process) *bot.Socket {
	return must(bot.Connect(context.Background(), p.endpoint, map[string]string{"player": rand.Text()}))
}

func askTable(s *bot.Socket, event string, arg any) {
	if answer := must(s.Ask(fmt.Sprintf("[%q,%#v]", event, arg))); !strings.HasPrefix(answer, `[{"moves":`) {
		log.Panicf("%s %v was answered with %s", event, arg, answer)
	}
}

func moves() workload {
	w := workload{title: "Four in a row, every move stored", columns: []string{"Moves a second", "Median to an ack, ms", "p99 to an ack, ms", "CPU, µs a move"}}
	for _, database := range []string{"SQLite", "PostgreSQL"} {
		for _, tables := range []int{20, 500} {
			w.rows = append(w.rows, row{fmt.Sprintf("%s, %d at once", database, tables), func() []float64 {
				var flags []string
				if database == "PostgreSQL" {
					url, stop := startPostgres()
					defer stop()
					flags = []string{"--database", url}
				}
				return playTables(startTables(flags...), tables)
			}})
		}
	}
	return w
}

// playTables has pairs of players move as fast as they are answered. After each game, they go to a new table.
func playTables(p *process, tables int) []float64 {
	defer p.stop()
	pairs := make([][2]*bot.Socket, tables)
	for i := range pairs { // before any plays, since handshakes yield to other work
		pairs[i] = [2]*bot.Socket{sitter(p), sitter(p)}
	}
	from := time.Now().Add(settleFor)
	until := from.Add(*duration)
	waits := make([][]float64, tables)
	var playing sync.WaitGroup
	for i, pair := range pairs {
		playing.Go(func() {
			defer pair[0].Close()
			defer pair[1].Close()
			for turn := 0; time.Now().Before(until); turn = (turn + 1) % len(drawnGame) {
				if code := rand.Text(); turn == 0 {
					askTable(pair[0], "join", code)
					askTable(pair[1], "join", code)
				}
				began := time.Now()
				if askTable(pair[turn%2], "drop", int(drawnGame[turn]-'0')); began.After(from) {
					waits[i] = append(waits[i], time.Since(began).Seconds()*1000)
				}
			}
		})
	}
	time.Sleep(time.Until(from))
	cpu := p.family.cpu()
	p.observe()
	cpu = p.family.cpu() - cpu
	playing.Wait()
	all := slices.Concat(waits...)
	slices.Sort(all)
	return []float64{float64(len(all)) / duration.Seconds(), all[len(all)/2], all[len(all)*99/100], cpu * 1e6 / float64(len(all))}
}

// A waiter opens a table, and returns how to hear its next message and how to leave.
type waiter func(*process) (hear func() error, leave func())

func waiting() workload {
	w := workload{title: "10,000 tables wait for a second player", columns: []string{"MB in all", "KB a table", "Share of a core, %"}}
	for _, connected := range []bool{true, false} {
		first := map[bool]string{true: "the first connected", false: "the first gone"}[connected]
		w.rows = append(w.rows, row{"tilewire, " + first, func() []float64 {
			return holdTables(startTables(), connected, func(p *process) (func() error, func()) {
				s := sitter(p)
				askTable(s, "join", rand.Text())
				return func() error { _, err := s.Next(); return err }, s.Close
			})
		}}, row{"Colyseus, " + first, func() []float64 {
			return holdTables(startPeer("colyseus-tables"), connected, func(p *process) (func() error, func()) {
				ws := must(joinColyseus(context.Background(), p, "create/table", "{}"))
				return func() error { _, _, err := ws.NextReader(); return err }, func() { _ = ws.Close() }
			})
		}})
	}
	return w
}

func holdTables(p *process, connected bool, open waiter) []float64 {
	defer p.stop()
	time.Sleep(time.Second)
	emptyKB := p.family.residentKB()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var opening errgroup.Group
	opening.SetLimit(joinAtOnce)
	for range waitingTables {
		opening.Go(func() error {
			hear, leave := open(p)
			if !connected {
				leave()
				return nil
			}
			context.AfterFunc(ctx, leave)
			go func() {
				for hear() == nil { //nolint:revive // reading is what answers pings
				}
				if ctx.Err() == nil {
					log.Panic("a waiting player was disconnected")
				}
			}()
			return nil
		})
	}
	check(opening.Wait())
	time.Sleep(sleepsWithin)
	cpu := p.family.cpu()
	p.observe()
	kb := p.family.residentKB()
	return []float64{kb / 1024, (kb - emptyKB) / waitingTables, (p.family.cpu() - cpu) * 100 / duration.Seconds()}
}
