package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tilewire/tilewire/internal/bot"
)

type benchCommand struct {
	URL      string        `arg:"" help:"The server, such as http://localhost:3000. A path replaces /socket.io."`
	Players  int           `default:"100" help:"How many bots join, each as a new guest."`
	Duration time.Duration `default:"10s" help:"How long to measure, once they have joined."`
	Map      []string      `placeholder:"NAME" help:"The maps to spread them over. Without it, the start map."`
	Every    time.Duration `default:"2s" help:"How often each bot picks a new place to walk to."`
	AtOnce   int           `default:"50" help:"How many may be joining at one time."`
	Packed   bool          `help:"Have the bots ask for packed packets."`
	JSON     bool          `name:"json" help:"Print the report as JSON."`
}

func (c *benchCommand) Help() string {
	return `The bots play the tile world, and no other kind of game. Their characters stay in the server's database, so give it a --data of its own.

Examples:

    tilewire bench http://localhost:3000 --players 1000 --duration 30s
    tilewire bench http://localhost:3000 --map village,forest --json`
}

func (c *benchCommand) Validate() error {
	const mostPlayers = 100_000
	if c.Players < 1 || c.Players > mostPlayers {
		return fmt.Errorf("--players must be from 1 to %d", mostPlayers)
	}
	if c.AtOnce < 1 || c.Duration <= 0 || c.Every <= 0 {
		return errors.New("--duration, --every and --at-once must be above 0")
	}
	return nil
}

func (c *benchCommand) Run(env *environment) error {
	if env.program.Rooms != nil {
		return errors.New("bench's bots play only the tile world, and do not know this game's events; load it with clients of your own")
	}
	endpoint, err := bot.Endpoint(c.URL)
	if err != nil {
		return err
	}
	const patience = 3 * time.Second
	if bot.IsOtherGame(env.ctx, endpoint, patience) {
		return fmt.Errorf("the server is no tile world: it takes a client, and has not sent the dictionary after %v; "+
			"load a hosted game or room types with clients of your own", patience)
	}
	load := bot.NewLoad(env.ctx, c.Every)
	defer load.Close()
	running, finish := context.WithCancel(env.ctx)
	var progress sync.WaitGroup
	progress.Go(func() { c.showProgress(running, env.stderr, load) })

	load.Add(c.Players, c.AtOnce, bot.Walkers(endpoint, c.Map, c.Packed))
	if load.Measure(); load.Report().Joined > 0 {
		select {
		case <-time.After(c.Duration):
		case <-env.ctx.Done():
		}
	}
	report := load.Report()
	finish()
	progress.Wait()

	if c.JSON {
		err = json.NewEncoder(env.stdout).Encode(report)
	} else {
		c.print(env.stdout, report)
	}
	switch {
	case len(report.Errors) > 0 && report.Joined == 0:
		return errors.New("some bots failed, and none joined; they need a running tile world that takes guests")
	case len(report.Errors) > 0:
		return errors.New("some bots failed")
	}
	return err
}

func (c *benchCommand) showProgress(ctx context.Context, to io.Writer, load *bot.Load) {
	began, shown := time.Now(), false
	for {
		select {
		case <-time.After(time.Second):
			r := load.Report()
			fmt.Fprintf(to, "\r%4.0f s: %d of %d playing, %6.0f bytes a second each", time.Since(began).Seconds(), r.Playing, c.Players, r.Bytes)
			shown = true
		case <-ctx.Done():
			if shown {
				fmt.Fprintln(to)
			}
			return
		}
	}
}

func (c *benchCommand) print(to io.Writer, r bot.Report) {
	fmt.Fprintf(to, "joined    %d of %d; %d still played after %.1f s\n", r.Joined, c.Players, r.Playing, r.Seconds)
	fmt.Fprintf(to, "received  %.0f bytes in %.1f frames, for a player and a second\n", r.Bytes, r.Frames)
	fmt.Fprintf(to, "sent      %d inputs, of which %d were refused\n\n", r.Inputs, r.Refused)
	fmt.Fprintf(to, "%-15s %9s %9s\n", "milliseconds", "p50", "p99")
	row := func(name string, t bot.Times) { fmt.Fprintf(to, "%-15s %9.1f %9.1f\n", name, t.P50, t.P99) }
	row("to join", r.Join)
	row("between frames", r.Gap)
	row("input to ack", r.Ack)
	if len(r.Errors) == 0 {
		fmt.Fprintln(to, "\nno errors")
		return
	}
	fmt.Fprintln(to, "\nerrors")
	for _, message := range slices.Sorted(maps.Keys(r.Errors)) {
		fmt.Fprintf(to, "%6d  %s\n", r.Errors[message], message)
	}
}
