package cli

import (
	"errors"
	"fmt"

	"github.com/alecthomas/kong"

	"github.com/tilewire/tilewire/internal/node"
	"github.com/tilewire/tilewire/internal/scaffold"
	"github.com/tilewire/tilewire/internal/settings"
)

// serveCommand only declares the flags. Run reads them together with the other sources.
type serveCommand struct {
	settings.Serve
	Program []string `arg:"" optional:"" passthrough:"partial" name:"-- command" help:"A Node Socket.IO server to host, unchanged, in place of the game."`
}

func (*serveCommand) Help() string {
	return `A setting comes from its flag (--room-size 50), else its variable (TILEWIRE_ROOM_SIZE=50), else the game folder's tilewire.toml (room-size = 50).

There are three kinds of game: a tile world, room types and a hosted game. A setting is for all three, unless it says which it is for.

Examples:

	tilewire serve
	tilewire serve -- node server.js
	tilewire serve --room-size 50 -- npm start
	tilewire serve --game my-game --watch
	tilewire serve --game my-game --listen :80 --data /var/lib/my-game
	tilewire serve --database postgres://db/game --redis redis://cache`
}

func (c *serveCommand) Validate() error {
	if len(c.Program) > 0 && (c.Program[0] != "--" || len(c.Program) == 1) {
		return fmt.Errorf("unexpected argument %s: a game folder goes after --game, and a command to host after --", c.Program[0])
	}
	return nil
}

func (c *serveCommand) Run(env *environment, line *kong.Context) error {
	sources := env.sources(line)
	if len(c.Program) > 0 {
		sources.Command = c.Program[1:]
	}
	s, err := sources.Load()
	if err := errors.Join(err, s.Conflicts()); err != nil {
		return err
	}
	program := env.program
	if s.Game != "" {
		if err := otherKind(program, s.Game); err != nil {
			return err
		}
	}
	if program.Handler == nil && !s.RoomTypes {
		program.Handler = scaffold.Page() // the game's own public folder comes before it
	}
	log := newLogger(env.stderr, s.LogLevel)
	if s.Game == "" && program.Files == nil && !s.Hosted() {
		if advice := insteadOfDemo(env.program); advice != "" {
			log.Warn("this is the demo: for the game in this folder, " + advice)
		}
	}
	for _, warning := range s.Unused() {
		log.Warn(warning.Error())
	}
	n, err := node.Start(env.ctx, program, s, log)
	if err != nil {
		return err
	}
	lines := fmt.Sprintln("tilewire is serving", n.URL())
	if url := n.AdminURL(); url != "" {
		lines += fmt.Sprintln("its dashboard is at", url)
	}
	fmt.Fprintln(env.stdout, lines+conceal(n.Summary())) // one write, since a reader may close the pipe after the first line
	return n.Wait()
}
