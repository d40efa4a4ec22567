package assets

// The limits on one map. Each is checked before the memory or time is spent.
const (
	maxTiles      = 4096 * 4096 // width times height
	maxCells      = 1 << 28     // the tiles of all layers together: 1 GiB, once inflated
	maxTileSize   = 1 << 14     // pixels along a side
	maxCoordinate = 1 << 30     // of a chunk in tiles, and of an object in pixels
	maxLayers     = 1024
	maxGroupDepth = 64
	maxTilesets   = 1024
	maxObjects    = 250_000
	maxProperties = 4_000_000 // on all objects, with those that they inherit and the corners of inherited shapes
	maxCrossings  = 1 << 23   // of rows of tiles by the outlines of blocking objects, upright rectangles aside
)

// The limits on what clients are told of a map's looks. Past one, the map plays without that part.
const (
	maxAppearance = 1 << 20 // bytes of JSON
	maxFrames     = 100_000 // of the animations of all its tilesets
)

// The limits on numbers in properties and resources.
const (
	maxNumber   = 1_000_000_000
	maxReach    = 1000 // a range, a sight or a speed
	maxName     = 64   // bytes, of a currency, a channel, a leaderboard, a flag or a node
	maxMonsters = 10_000
)
