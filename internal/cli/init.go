package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tilewire/tilewire/internal/scaffold"
)

type initCommand struct {
	Dir    string `arg:"" help:"The game folder to make. It may exist."`
	Go     bool   `help:"Add a Go module with one rule of its own."`
	Rooms  bool   `help:"Write a Go module with room types, in place of a tile world."`
	Source string `placeholder:"DIR" help:"A clone of tilewire or its unpacked release archive, which the module builds with."`
}

func (*initCommand) Help() string {
	return `It writes a Tiled map and its tileset, resources.json, network.json, tilewire.toml and a page. With --rooms, it writes a Go module, its test, tilewire.toml and a page. If any of them exists, it writes nothing. It adds a .gitignore for data/, unless the folder has one.

Examples:

	tilewire init my-game
	tilewire init my-game --go --source ~/src/tilewire
	tilewire init my-game --rooms --source ~/src/tilewire`
}

func (c *initCommand) Run(env *environment) error {
	switch {
	case c.Go && c.Source == "":
		return errors.New("--go needs --source DIR, a clone of tilewire or its unpacked release archive, since the module is not published")
	case c.Rooms && c.Source == "":
		return errors.New("--rooms needs --source DIR, a clone of tilewire or its unpacked release archive, since the module is not published")
	case c.Rooms:
		return c.writeRoomTypes(env)
	case !c.Go && c.Source != "":
		return errors.New("--source is for the module that --go or --rooms adds")
	}
	if err := scaffold.Write(c.Dir, c.Source); err != nil {
		return err
	}
	program := "tilewire"
	if c.Go {
		program = "go run ."
	}
	_, err := fmt.Fprintf(env.stdout, "Wrote a game. To play it:\n\n    cd %s\n    %s serve --game . --watch\n\nThen edit maps/meadow.tmx in Tiled.\n", shellWord(c.Dir), program)
	return err
}

func (c *initCommand) writeRoomTypes(env *environment) error {
	if err := scaffold.WriteRoomTypes(c.Dir, c.Source); err != nil {
		return err
	}
	_, err := fmt.Fprintf(env.stdout, "Wrote a game. To test and play it:\n\n    cd %s\n    go test\n    go run . serve\n\nThen edit main.go.\n", shellWord(c.Dir))
	return err
}

var plainWord = regexp.MustCompile(`^[\pL\d_./-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
