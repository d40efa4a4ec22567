// Package recording keeps what a room was given, and runs it again.
package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/tilewire/tilewire/world"
)

// A recording is lines of JSON: a header, then a step for each tick. It holds
// all but the rules, so it replays after its map has been edited.
//
//	{"format":1,"hash":…,"start":{"map":…,"walls":…,"instance":1,"resources":…,"state":…}}
//	{"now":"2026-01-02T03:04:05.05Z","inputs":[…],"hash":…}
const (
	format    = 1
	extension = ".recording"
)

type header struct {
	Format int             `json:"format"`
	Hash   uint32          `json:"hash"` // of Start, which the world takes on trust
	Start  json.RawMessage `json:"start"`
}

type start struct {
	Map       *world.Map       `json:"map"`
	Walls     []byte           `json:"walls"` // the map's Blocked, a bit for each tile, lowest first
	Instance  int              `json:"instance"`
	Resources *world.Resources `json:"resources"`
	State     world.State      `json:"state"`
}

type step struct {
	world.Turn
	Hash uint32 `json:"hash"` // of the state after it
}

// appendLine adds a value to a recording.
func appendLine(dst *bytes.Buffer, value any) {
	_ = json.NewEncoder(dst).Encode(value) // what came from JSON, or is made for it, cannot fail
}

func hashState(w *world.World) uint32 {
	hash := crc32.NewIEEE()
	_ = json.NewEncoder(hash).Encode(w.Snapshot()) // as above
	return hash.Sum32()
}

func describe(w *world.World) header {
	m := w.Map()
	s := start{
		Map:   &world.Map{Name: m.Name, Width: m.Width, Height: m.Height, TileSize: m.TileSize, Origin: m.Origin, Objects: m.Objects},
		Walls: make([]byte, (len(m.Blocked)+7)/8), Instance: w.Instance(), Resources: w.Resources(), State: w.Snapshot(),
	}
	for i, blocked := range m.Blocked {
		if blocked {
			s.Walls[i/8] |= 1 << (i % 8)
		}
	}
	text, _ := json.Marshal(s) // as above
	return header{format, crc32.ChecksumIEEE(text), text}
}

func (h header) world(rules *world.Rules) (*world.World, error) {
	var s start
	switch {
	case h.Format > format:
		return nil, fmt.Errorf("it has format %d, from a newer tilewire; this one knows formats up to %d", h.Format, format)
	case h.Format < 1:
		return nil, errNoRecording
	case crc32.ChecksumIEEE(h.Start) != h.Hash || json.Unmarshal(h.Start, &s) != nil ||
		s.Map == nil || s.Map.Width < 1 || s.Map.Height < 1 || s.Map.Height > 8*len(s.Walls)/s.Map.Width:
		return nil, errors.New("its starting state is damaged")
	}
	s.Map.Blocked = make([]bool, s.Map.Width*s.Map.Height)
	for i := range s.Map.Blocked {
		s.Map.Blocked[i] = s.Walls[i/8]&(1<<(i%8)) != 0
	}
	return world.New(world.Config{Map: s.Map, Instance: s.Instance, Resources: s.Resources, Rules: rules, Unwatched: true}, s.State)
}
