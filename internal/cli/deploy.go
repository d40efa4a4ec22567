package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tilewire/tilewire/internal/deploy"
)

type deployCommand struct {
	Dir     string   `arg:"" optional:"" help:"The Node project, game folder or Go module. Without it, this folder."`
	Command []string `arg:"" optional:"" help:"After --, what starts a Node server, or the arguments of a Go program on package server alone."`

	Cluster    bool   `help:"Three nodes behind a proxy, with PostgreSQL and Redis, in place of one."`
	Kind       string `placeholder:"KIND" help:"hosted (a Node server), tiles (a tile world) or go (a Go module), for a folder that could be more than one."`
	Main       string `placeholder:"DIR" help:"The program to build, in a Go module that has several."`
	Source     string `placeholder:"DIR" help:"A clone of tilewire or its unpacked release archive, for the image to compile."`
	Binary     string `placeholder:"FILE" help:"A tilewire for Linux, for the image to hold in place of this one."`
	CopiesOnly bool   `help:"Write only .tilewire. To upgrade tilewire, remove that folder and repeat your command with this flag."`
}

func (*deployCommand) Help() string {
	return `It also copies tilewire into .tilewire, so that the folder builds on any machine. If any of its files exists, it writes nothing. It starts nothing.

Examples:

	tilewire deploy
	tilewire deploy my-game --cluster
	tilewire deploy --source ~/src/tilewire -- node server.js`
}

func (c *deployCommand) Run(env *environment, line *kong.Context) error {
	dir, command, err := c.arguments(line.Args)
	if err != nil {
		return err
	}
	report, err := deploy.Write(deploy.Options{
		Dir: dir, Kind: deploy.Kind(c.Kind), Command: command, Main: c.Main, Cluster: c.Cluster,
		Source: c.Source, Binary: c.Binary, CopiesOnly: c.CopiesOnly,
	})
	if err != nil {
		return err
	}
	steps := "docker compose up --build"
	if dir != "." {
		steps = "cd " + shellWord(dir) + "\n    " + steps
	}
	_, err = fmt.Fprintf(env.stdout, "%s\n\nWrote %s. To run the game on port 3000:\n\n    %s\n",
		strings.Join(report.Found, "\n"), strings.Join(report.Written, ", "), steps)
	return err
}

// arguments parts the folder from the command, since kong takes the first word for the folder even after "--".
func (c *deployCommand) arguments(line []string) (dir string, command []string, err error) {
	if dashes := slices.Index(line, "--"); dashes >= 0 {
		command = line[dashes+1:]
	}
	switch {
	case len(c.Command) > len(command):
		return "", nil, errors.New("give one folder, and a command only after --, as in: tilewire deploy -- node server.js")
	case len(c.Command) < len(command) || c.Dir == "":
		return ".", command, nil
	}
	return c.Dir, command, nil
}
