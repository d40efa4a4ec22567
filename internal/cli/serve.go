package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"github.com/tilewire/tilewire/internal/node"
	"github.com/tilewire/tilewire/internal/scaffold"
	"github.com/tilewire/tilewire/internal/settings"
)

// serveCommand only declares the flags. Run reads them together with the other sources.
type serveCommand struct{ settings.Serve }

func (*serveCommand) Help() string {
	return `A setting comes from its flag (--room-size 50), else its variable (TILEWIRE_ROOM_SIZE=50), else the game folder's tilewire.toml (room-size = 50).

Examples:

	tilewire serve
	tilewire serve --game my-game --watch
	tilewire serve --game my-game --listen :80 --data /var/lib/my-game
	tilewire serve --database postgres://db/game --redis redis://cache`
}

func (*serveCommand) Run(env *environment, line *kong.Context) error {
	s, err := env.sources(line).Load()
	if err := errors.Join(err, s.Conflicts()); err != nil {
		return err
	}
	program := env.program
	if program.Handler == nil {
		program.Handler = scaffold.Page() // the game's own public folder comes before it
	}
	log := newLogger(env.stderr, s.LogLevel)
	if _, err := os.Stat(settings.FileName); err == nil && s.Game == "" && program.Files == nil {
		log.Warn("this is the demo: for the game in this folder, add --game .")
	}
	n, err := node.Start(env.ctx, program, s, log)
	if err != nil {
		return concealed(err)
	}
	fmt.Fprintln(env.stdout, "tilewire is serving", n.URL())
	if url := n.AdminURL(); url != "" {
		fmt.Fprintln(env.stdout, "its dashboard is at", url)
	}
	return concealed(n.Wait())
}
