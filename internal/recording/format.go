// Package recording keeps what a room was given, and runs it again.
package recording

import (
	"encoding/json"
	"hash/crc32"
)

// A recording is lines of JSON: a header, and then the room's steps, each with the hash of the state after it.
//
//	{"format":4,"hash":…,"start":{"edition":2,"map":…,"walls":…,"instance":1,"resources":…,"state":…}}
//	{"now":"2026-01-02T03:04:05.05Z","inputs":[…],"hash":…}
//
//	{"format":2,"hash":…,"start":{"type":"table","key":"main","step":0,"room":…}}
//	{"now":"2026-01-02T03:04:05.05Z","events":[…],"hash":…}
const (
	firstTileFormat = 1 // it has no edition, and no letters
	namedFormat     = 2
	jsonTileFormat  = 3 // the last whose hash is the CRC-32 of the state as JSON
	tileFormat      = 4
	newestFormat    = tileFormat

	extension = ".recording"
)

type header struct {
	Format int             `json:"format"`
	Hash   uint32          `json:"hash"` // of Start, which the room takes on trust
	Start  json.RawMessage `json:"start"`
}

func newHeader(format int, start any) header {
	text, _ := json.Marshal(start) // what came from JSON, or is made for it, cannot fail
	return header{format, crc32.ChecksumIEEE(text), text}
}
