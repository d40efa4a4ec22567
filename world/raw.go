package world

import (
	"encoding/json"

	"github.com/tilewire/tilewire/internal/rawworld"
)

func init() {
	rawworld.Unsaved = func(e any) bool { return e.(*Entity).unsaved() }
	rawworld.Shown = func(e any, name string) json.RawMessage { return e.(*Entity).shownVar(name) }
	rawworld.Digest = func(w any) uint64 { return w.(*World).digest() }
	rawworld.Track = func(w any) rawworld.Tracker { return w.(*World).track() }
}
