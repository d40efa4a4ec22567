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

// Run carries out one command line.
func Run(ctx context.Context, p node.Program, args []string, stdout, stderr io.Writer) error {
	var commands struct {
		Serve settings.Serve `cmd:"" help:"Run a game."`
	}
	parser, err := kong.New(&commands, kong.Name("tilewire"), kong.Writers(stdout, stderr))
	if err != nil {
		return err
	}
	if _, err := parser.Parse(args); err != nil {
		return err
	}
	log, err := zap.NewProduction()
	if err != nil {
		return err
	}
	n, err := node.Start(ctx, p, &commands.Serve, log)
	if err != nil {
		return err
	}
	fmt.Fprintln(stdout, "tilewire is serving", n.URL())
	return n.Wait()
}
