package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tilewire/tilewire/internal/recording"
)

type replayCommand struct {
	File string `arg:"" help:"A file that serve --record has written."`
	Tick *int   `placeholder:"N" help:"Stop after this tick, and print the state as JSON."`
}

func (c *replayCommand) Help() string {
	return `A game with rules in Go replays with its own binary.

Examples:

    tilewire replay recordings/village-1-20260102T030405.000Z-tick0.recording
    tilewire replay --tick 812 FILE > state.json`
}

func (c *replayCommand) Run(env *environment) error {
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := c.replay(env, file); err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	return nil
}

func (c *replayCommand) replay(env *environment, file io.Reader) error {
	r, err := recording.Open(file, env.program.AllRules())
	if err != nil {
		return err
	}
	w, first := r.World, r.World.Tick()
	chosen := func() bool { return c.Tick != nil && w.Tick() == *c.Tick }
	for err == nil && !chosen() {
		if err = env.ctx.Err(); err == nil {
			err = r.Step()
		}
	}
	switch {
	case chosen():
		out := json.NewEncoder(env.stdout)
		out.SetIndent("", "  ")
		err = out.Encode(w.Snapshot())
	case !errors.Is(err, io.EOF):
	case c.Tick != nil:
		err = fmt.Errorf("it holds ticks %d to %d, and not %d", first, w.Tick(), *c.Tick)
	case r.Differs == 0:
		_, err = fmt.Fprintf(env.stdout, "%s#%d: ticks %d to %d are as recorded\n", w.Map().Name, w.Instance(), first, w.Tick())
	default:
		err = nil
	}
	if r.Differs != 0 {
		err = errors.Join(fmt.Errorf("tick %d is the first that differs: the rules are not the recorded ones, or they depend on more than the world", r.Differs), err)
	}
	return err
}
