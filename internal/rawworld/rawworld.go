// Package rawworld lets the runtime ask of a world what package world does not promise to games.
// Package world sets these functions, which take a *world.World or a *world.Entity. Call them between steps.
package rawworld

import "encoding/json"

var (
	// Unsaved reports whether a player has gained or lost something that is not stored yet.
	// Its private Vars should then be told from the Save.
	Unsaved func(player any) bool
	// Shown lends a Var as clients may know it, which is as it was before any exchange that is not stored yet.
	Shown func(entity any, name string) json.RawMessage

	// Digest digests all that the world's Snapshot would hold.
	Digest func(world any) uint64
	// Track starts the world's one Tracker. It is void once the world's time is set back.
	Track func(world any) Tracker
)

// Tracker keeps a world's digest up to date, at a cost that follows what changes.
type Tracker interface {
	// Sum returns what Digest would.
	Sum() uint64
	// Stop frees the world of the work.
	Stop()
}
