package recording

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tilewire/tilewire/world"
)

const maxLine = 256 << 20

var errNoRecording = errors.New("it is not a recording")

// Replay is a recording that is being run again.
type Replay struct {
	// World is the room as of the latest step.
	World *world.World
	// Differs is the first tick whose state is not the recorded one, or 0.
	Differs int

	lines *bufio.Scanner
	line  int
}

// Open reads a recording's starting state.
func Open(file io.Reader, rules *world.Rules) (*Replay, error) {
	r := &Replay{lines: bufio.NewScanner(file), line: 1}
	r.lines.Buffer(nil, maxLine)
	var h header
	if !r.lines.Scan() || json.Unmarshal(r.lines.Bytes(), &h) != nil {
		return nil, errors.Join(errNoRecording, r.lines.Err())
	}
	var err error
	r.World, err = h.world(rules)
	return r, err
}

// Step runs the next tick. After the last it returns io.EOF, also if a crash cut the file within a line.
func (r *Replay) Step() error {
	if !r.lines.Scan() {
		return r.end()
	}
	r.line++
	var s step
	if err := json.Unmarshal(r.lines.Bytes(), &s); err != nil {
		if !r.lines.Scan() {
			return r.end()
		}
		return fmt.Errorf("line %d is damaged: %w", r.line, err)
	}
	r.World.Step(s.Turn)
	if r.Differs == 0 && hashState(r.World) != s.Hash {
		r.Differs = r.World.Tick()
	}
	return nil
}

func (r *Replay) end() error {
	if err := r.lines.Err(); err != nil {
		return fmt.Errorf("line %d: %w", r.line+1, err)
	}
	return io.EOF
}
