package recording

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/url"
	"time"

	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/internal/rawworld"
	"github.com/tilewire/tilewire/world"
)

// tileStart holds all but the rules, so a recording replays after its map has been edited.
type tileStart struct {
	Edition   int              `json:"edition"` // of the built-in rules
	Map       *world.Map       `json:"map"`
	Walls     []byte           `json:"walls"` // the map's Blocked, a bit for each tile, lowest first
	Instance  int              `json:"instance"`
	Resources *world.Resources `json:"resources"`
	State     world.State      `json:"state"`
}

type tileStep struct {
	world.Turn
	Hash uint32 `json:"hash"`
}

// hashWorld reads the whole state, unlike a recorder, so a replay misses no change that the recorder was not told of.
func hashWorld(w *world.World) uint32 { return uint32(rawworld.Digest(w)) }

// hashWorldAsJSON is the hash of the formats up to jsonTileFormat.
func hashWorldAsJSON(w *world.World) uint32 {
	hash := crc32.NewIEEE()
	_ = json.NewEncoder(hash).Encode(w.Snapshot()) // it is made for JSON
	return hash.Sum32()
}

// TileRecorder follows one opening of a tile world's room. It starts a new file, from the state at that moment, whenever it needs one.
type TileRecorder struct {
	tape
	world  *world.World
	digest rawworld.Tracker
	step   tileStep  // the one being encoded; here, so that it is not allocated
	due    time.Time // of the next handing over
}

// Record starts a recording of w, which has not yet stepped.
func (f *Folder) Record(w *world.World) *TileRecorder {
	r := &TileRecorder{tape: tape{folder: f}, world: w, digest: rawworld.Track(w), due: nextHandOver(time.Now())}
	r.startFile()
	return r
}

// nextHandOver is the same moment for all rooms, so that the folder's writer wakes once for them.
func nextHandOver(now time.Time) time.Time {
	return now.Add(handOverEvery - now.Sub(now.Truncate(handOverEvery))) // Truncate alone would lose the monotonic clock
}

func (r *TileRecorder) startFile() {
	w, m := r.world, r.world.Map()
	s := tileStart{
		Edition: builtin.Edition,
		Map:     &world.Map{Name: m.Name, Width: m.Width, Height: m.Height, TileSize: m.TileSize, Origin: m.Origin, Objects: m.Objects},
		Walls:   make([]byte, (len(m.Blocked)+7)/8), Instance: w.Instance(), Resources: w.Resources(), State: w.Snapshot(),
	}
	for i, blocked := range m.Blocked {
		if blocked {
			s.Walls[i/8] |= 1 << (i % 8)
		}
	}
	r.start(fmt.Sprint(url.QueryEscape(m.Name), "-", w.Instance()), fmt.Sprint("tick", w.Tick()), newHeader(tileFormat, s))
}

// Stepped adds a step that the world has just run. It does not keep turn.
func (r *TileRecorder) Stepped(turn world.Turn) {
	turn.Now = turn.Now.UTC()
	r.step = tileStep{turn, uint32(r.digest.Sum())}
	r.appendStep(&r.step)
	r.step = tileStep{}
	if now := time.Now(); !now.Before(r.due) {
		r.handOver()
		r.due = nextHandOver(now)
	}
	if r.NeedsStart() {
		r.startFile()
	}
}

// Close hands the rest to the folder, and lets go of the world.
func (r *TileRecorder) Close() {
	r.digest.Stop()
	r.tape.Close()
}

// tileRoom is a replayed.
type tileRoom struct {
	*world.World
	hash func(*world.World) uint32
}

func (r *Replay) openTiles(h header, game Game) error {
	s := tileStart{Edition: 1}
	if json.Unmarshal(h.Start, &s) != nil || s.Map == nil || s.Map.Width < 1 || s.Map.Height < 1 || s.Map.Height > 8*len(s.Walls)/s.Map.Width {
		return errDamagedStart
	}
	if s.Edition > builtin.Edition {
		return fmt.Errorf("it has edition %d of the built-in rules, from a newer tilewire; this one knows editions up to %d", s.Edition, builtin.Edition)
	}
	rules := game.Rules(s.Resources, s.Edition)
	s.Map.Blocked = make([]bool, s.Map.Width*s.Map.Height)
	for i := range s.Map.Blocked {
		s.Map.Blocked[i] = s.Walls[i/8]&(1<<(i%8)) != 0
	}
	w, err := world.New(world.Config{Map: s.Map, Instance: s.Instance, Resources: s.Resources, Rules: rules, Unwatched: true}, s.State)
	if err != nil {
		return err
	}
	room := tileRoom{w, hashWorld}
	if h.Format <= jsonTileFormat {
		room.hash = hashWorldAsJSON
	}
	r.room, r.Name, r.Unit, r.At = room, fmt.Sprint(s.Map.Name, "#", w.Instance()), "tick", w.Tick()
	return nil
}

func (w tileRoom) replay(line []byte) (asRecorded bool, err error) {
	var s tileStep
	if err := json.Unmarshal(line, &s); err != nil {
		return false, err
	}
	w.Step(s.Turn)
	return w.hash(w.World) == s.Hash, nil
}

func (w tileRoom) state() any { return w.Snapshot() }

func (tileRoom) whyItDiffers() string {
	return "the rules are not the recorded ones, or they depend on more than the world"
}
