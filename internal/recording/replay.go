package recording

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/tilewire/tilewire/world"
)

const maxLine = 256 << 20

var (
	errNoRecording  = errors.New("it is not a recording")
	errDamagedStart = errors.New("its starting state is damaged")
)

// Game is the code that a recording lacks.
type Game struct {
	Rules  func(resources *world.Resources, edition int) *world.Rules
	Reopen Reopen // nil if it has no room types
}

// Replay is a recording that is being run again.
type Replay struct {
	Name    string // of the room, safe to print
	Unit    string // "tick" or "step"
	At      int    // the latest of those
	Differs int    // the first whose state is not the recorded one, or 0

	room  replayed
	lines *bufio.Scanner
	line  int
}

// replayed is a room of either format.
type replayed interface {
	// replay runs one line. An error is a failure, or else says that the line cannot be read.
	replay(line []byte) (asRecorded bool, err error)
	state() any
	whyItDiffers() string
}

// failure is what has stopped a room in a step.
type failure struct{ error }

// Open reads a recording's starting state.
func Open(file io.Reader, game Game) (*Replay, error) {
	r := &Replay{lines: bufio.NewScanner(file), line: 1}
	r.lines.Buffer(nil, maxLine)
	var h header
	switch {
	case !r.lines.Scan() || json.Unmarshal(r.lines.Bytes(), &h) != nil || h.Format < firstTileFormat:
		return nil, errors.Join(errNoRecording, r.lines.Err())
	case h.Format > newestFormat:
		return nil, fmt.Errorf("it has format %d, from a newer tilewire; this one knows formats up to %d", h.Format, newestFormat)
	case crc32.ChecksumIEEE(h.Start) != h.Hash:
		return nil, errDamagedStart
	case h.Format == namedFormat:
		return r, r.openNamed(h.Start, game.Reopen)
	}
	return r, r.openTiles(h, game)
}

// Step runs the next. After the last it returns io.EOF, also if a crash cut the file within a line.
func (r *Replay) Step() error {
	if !r.lines.Scan() {
		return r.end()
	}
	r.line++
	asRecorded, err := r.room.replay(r.lines.Bytes())
	if _, failed := errors.AsType[failure](err); failed {
		return fmt.Errorf("%s %d stops the room: %w", r.Unit, r.At+1, err)
	} else if err != nil {
		if !r.lines.Scan() {
			return r.end()
		}
		return fmt.Errorf("line %d is damaged: %w", r.line, err)
	}
	if r.At++; r.Differs == 0 && !asRecorded {
		r.Differs = r.At
	}
	return nil
}

func (r *Replay) end() error {
	if err := r.lines.Err(); err != nil {
		return fmt.Errorf("line %d: %w", r.line+1, err)
	}
	return io.EOF
}

// State returns the room as of the latest step, to be written as JSON.
func (r *Replay) State() any { return r.room.state() }

// Difference explains Differs, or is nil.
func (r *Replay) Difference() error {
	if r.Differs == 0 {
		return nil
	}
	return fmt.Errorf("%s %d is the first that differs: %s", r.Unit, r.Differs, r.room.whyItDiffers())
}
