package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Kind is a kind of game, as a field's tag names it.
type Kind string

// The kinds.
const (
	TileWorld Kind = "tiles"
	RoomTypes Kind = "rooms"
	hosted    Kind = "hosted"
)

var kindNames = map[Kind]string{TileWorld: "a tile world", RoomTypes: "room types", hosted: "a hosted game"}

// KindsOf words the kinds of game that a flag is for. It is empty for one that all have.
func KindsOf(flag *kong.Value) string {
	var names []string
	for kind := range strings.FieldsSeq(flag.Tag.Get("for")) {
		names = append(names, kindNames[Kind(kind)])
	}
	return strings.Join(names, " or ")
}

func (s setting) isFor(kind Kind) bool {
	return !s.Tag.Has("for") || slices.Contains(strings.Fields(s.Tag.Get("for")), string(kind))
}

func (s *Serve) kind() Kind {
	switch {
	case s.Hosted():
		return hosted
	case s.RoomTypes:
		return RoomTypes
	}
	return TileWorld
}

// Unused returns a warning for each setting that was given, and means nothing for this kind of game.
func (s *Serve) Unused() (warnings []error) {
	for _, setting := range declare(new(Serve)) {
		if s.Given[setting.Name] && !setting.isFor(s.kind()) {
			warnings = append(warnings, fmt.Errorf("--%s means nothing for this kind of game, and is not used: it is for %s, not %s",
				setting.Name, KindsOf(setting.Value), kindNames[s.kind()]))
		}
	}
	return warnings
}
