package digest

// Tracker keeps a world's digest up to date, at a cost that follows what changes.
type Tracker interface {
	// Sum returns what OfWorld would. Call it between steps.
	Sum() uint64
	// Stop frees the world of the work.
	Stop()
}

// OfWorld digests all that the Snapshot of a *world.World would hold. Package world sets it.
var OfWorld func(world any) uint64

// TrackWorld starts the one Tracker of a *world.World. It is void once the world's time is set back. Package world sets it.
var TrackWorld func(world any) Tracker
