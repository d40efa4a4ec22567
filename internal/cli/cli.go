// Package cli is the command line of tilewire, and of every game built on it.
package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/alecthomas/kong"
	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/node"
	"github.com/tilewire/tilewire/internal/settings"
)

// environment is what a command runs in.
type environment struct {
	ctx            context.Context
	program        node.Program
	stdout, stderr io.Writer
}

type commands struct {
	Serve  serveCommand  `cmd:"" help:"Run a game."`
	Bench  benchCommand  `cmd:"" help:"Load a running server with bots, and report what they see."`
	Replay replayCommand `cmd:"" help:"Run a recording again, and confirm that it gives the same states."`
}

// Run carries out one command line.
func Run(ctx context.Context, p node.Program, args []string, stdout, stderr io.Writer) error {
	parser, err := kong.New(new(commands), kong.Name("tilewire"), kong.Writers(stdout, stderr))
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return err
	}
	return parsed.Run(&environment{ctx, p, stdout, stderr})
}

type serveCommand struct{ settings.Serve }

func (c *serveCommand) Run(env *environment) error {
	log, err := zap.NewProduction()
	if err != nil {
		return err
	}
	n, err := node.Start(env.ctx, env.program, &c.Serve, log)
	if err != nil {
		return err
	}
	fmt.Fprintln(env.stdout, "tilewire is serving", n.URL())
	if url := n.AdminURL(); url != "" {
		fmt.Fprintln(env.stdout, "its dashboard is at", url)
	}
	return n.Wait()
}
