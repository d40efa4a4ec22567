package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"github.com/tilewire/tilewire/internal/metrics"
	"github.com/tilewire/tilewire/internal/node"
	"github.com/tilewire/tilewire/internal/recording"
	"github.com/tilewire/tilewire/internal/settings"
)

type replayCommand struct {
	Path string `arg:"" name:"file" help:"A file that serve --record has written."`
	Tick *int   `xor:"stop" placeholder:"N" help:"Stop after this tick of a tile world, and print the state as JSON."`
	Step *int   `xor:"stop" placeholder:"N" help:"The same, for a step of room types."`
	Game string `placeholder:"DIR" help:"The game folder, for room types that read it."`
	settings.File
}

func (c *replayCommand) Help() string {
	return `A game with rules or room types in Go replays with its own binary.

Examples:

    tilewire replay recordings/village-1-20260102T030405.000Z-tick0.recording
    tilewire replay --tick 812 FILE > state.json
    go run . replay --step 40 FILE`
}

func (c *replayCommand) Run(env *environment, line *kong.Context) error {
	file, err := os.Open(c.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	game := recording.Game{Rules: env.program.AllRules}
	if env.program.Rooms != nil {
		if game.Reopen, err = replayRoomTypes(env, line); err != nil {
			return err
		}
	} else if c.Game != "" || c.Settings != "" {
		return errors.New("--game and --settings are for a game with room types: a tile world's recording holds its map")
	}
	if err := c.replay(env, file, game); err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	return nil
}

// replayRoomTypes sets the game up as serve would. Its log has what the handlers cause, such as a panic's stack.
func replayRoomTypes(env *environment, line *kong.Context) (recording.Reopen, error) {
	s, err := env.sources(line).Load()
	if err != nil {
		return nil, err
	}
	s.Guests = true // nobody connects, so it needs no --jwt-key
	types, err := node.DefineRoomTypes(env.program, s)
	if err != nil {
		return nil, err
	}
	return types.Replay(metrics.New(), newLogger(env.stderr, s.LogLevel)), nil
}

func (c *replayCommand) replay(env *environment, file io.Reader, game recording.Game) error {
	r, err := recording.Open(file, game)
	if err != nil {
		return err
	}
	first := r.At
	stop := cmp.Or(c.Tick, c.Step)
	chosen := func() bool { return stop != nil && r.At == *stop }
	for err == nil && !chosen() {
		if err = env.ctx.Err(); err == nil {
			err = r.Step()
		}
	}
	switch {
	case chosen():
		out := json.NewEncoder(env.stdout)
		out.SetIndent("", "  ")
		err = out.Encode(r.State())
	case !errors.Is(err, io.EOF):
	case stop != nil:
		err = fmt.Errorf("it holds %ss %d to %d, and not %d", r.Unit, first, r.At, *stop)
	case r.Differs == 0:
		_, err = fmt.Fprintf(env.stdout, "%s: %ss %d to %d are as recorded\n", r.Name, r.Unit, first, r.At)
	default:
		err = nil
	}
	return errors.Join(r.Difference(), err)
}
