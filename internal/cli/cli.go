// Package cli is the command line of tilewire, and of every game built on it.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"github.com/tilewire/tilewire/assets"
	"github.com/tilewire/tilewire/internal/node"
	"github.com/tilewire/tilewire/internal/settings"
)

// environment is what a command runs in.
type environment struct {
	ctx            context.Context
	program        node.Program
	stdout, stderr io.Writer
}

// sources are where the settings of a command line come from.
func (env *environment) sources(line *kong.Context) settings.Sources {
	return settings.Sources{Flags: line, Environment: os.Environ(), BuiltIn: cmp.Or(env.program.Files, assets.Demo()), RoomTypes: env.program.Rooms != nil}
}

type commands struct {
	Init       initCommand       `cmd:"" help:"Write a small playable game to start from."`
	Serve      serveCommand      `cmd:"" help:"Run a game."`
	Check      checkCommand      `cmd:"" help:"Report every fault of a game folder, a map, a dictionary or room types."`
	Deploy     deployCommand     `cmd:"" help:"Write the Dockerfile and docker-compose.yml of a game."`
	Copy       copyCommand       `cmd:"" help:"Move a stopped game from SQLite to an empty PostgreSQL database."`
	Bench      benchCommand      `cmd:"" help:"Load a running tile world with bots, and report what they see."`
	Replay     replayCommand     `cmd:"" help:"Run a recording again, and confirm that it gives the same states."`
	Completion completionCommand `cmd:"" help:"Print the script that completes these commands in a shell."`
	Version    versionCommand    `cmd:"" help:"Print the version."`

	VersionFlag kong.VersionFlag `name:"version" hidden:""`
}

const description = `A game server for Socket.IO clients.

Examples:

	tilewire serve                               run the demo
	tilewire serve -- node server.js             host a Node game, unchanged
	tilewire init my-game --rooms --source DIR   start a game of room types, in Go
	tilewire init my-game                        start a tile world
	tilewire serve --game my-game --watch        run that, and reload maps as they are saved`

const roomTypesDescription = `A game of room types, built on tilewire. Where an example says tilewire, run this program.

Examples:

	tilewire serve                       run the game
	tilewire serve --record recordings   and keep what its rooms are given, for replay
	tilewire check .                     report the faults of its room types and settings`

// Run carries out one command line.
func Run(ctx context.Context, p node.Program, args []string, stdout, stderr io.Writer) error {
	answered := false // by --help or --version
	about := description
	if p.Rooms != nil {
		about = roomTypesDescription
	}
	parser, err := kong.New(new(commands),
		kong.Name("tilewire"), kong.Description(about), kong.Vars{"version": version()},
		kong.Writers(stdout, stderr), kong.Exit(func(int) { answered = true }),
		kong.HelpOptions{Compact: true, WrapUpperBound: 120}, kong.ValueFormatter(fullHelp))
	if err != nil {
		return err
	}
	if len(args) == 0 || args[0] == "help" {
		args = append([]string{"--help"}, args[min(1, len(args)):]...)
	}
	args = attachValues(args)
	line, err := parser.Parse(args)
	if answered {
		return nil
	}
	if err != nil {
		_, masked := parser.Parse(maskSecrets(args)) // the same fault, with no secret to quote
		return concealed(cmp.Or(masked, err))
	}
	return concealed(line.Run(&environment{ctx, p, stdout, stderr}))
}

// fullHelp adds the kinds of game that a setting is for, and the default where a placeholder stands in its place.
func fullHelp(v *kong.Value) string {
	help := v.Help
	if kinds := settings.KindsOf(v); kinds != "" {
		help += " Only for " + kinds + "."
	}
	if v.Default == "" || v.Flag != nil && v.Flag.PlaceHolder == "" && !v.IsBool() {
		return help
	}
	return fmt.Sprintf("%s Default: %s.", help, v.Default)
}
