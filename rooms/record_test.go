package rooms_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"

	"github.com/tilewire/tilewire/internal/metrics"
	"github.com/tilewire/tilewire/internal/recording"
	"github.com/tilewire/tilewire/internal/roomtypes"
	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

var newRecording = flag.Bool("new-recording", false, "write the fixture of the present format of recordings")

// Sizes of a folder.
const (
	shortFiles  = 24 << 10
	filePerStep = 8
)

// diary is a state that all that reaches a room leaves a mark on.
type diary struct {
	Entries int
	Last    string
	Sum     uint32
	Odd     float64
}

func (d *diary) note(r *room, what ...any) {
	d.Entries, d.Last = d.Entries+1, fmt.Sprint(what, r.Now().UnixMilli(), r.Rand().IntN(1000))
	for _, b := range []byte(d.Last) {
		d.Sum = 31*d.Sum + uint32(b)
	}
}

// diaries is a game that uses all that a room can. The fixture depends on it, so it only ever gains handlers.
type diaries struct {
	saves    rooms.Saves
	tickRate int
	slipsOn  string // the text at which it strays from the recorded game
	calls    atomic.Int64
}

func (game *diaries) setUp(g *rooms.Game) error {
	onPlayer := func(what string) func(*diary, *room, *seated) {
		return func(d *diary, r *room, p *seated) { d.note(r, what, p.ID()) }
	}
	t := rooms.Type[diary]{
		Name: "diary", OnDemand: true, Size: 3, Saves: game.saves, Expiry: time.Minute, TickRate: game.tickRate,
		Create: func(d *diary, r *room, options json.RawMessage) error {
			if d.note(r, "create"); string(options) == `"banned"` {
				return errBanned
			}
			return r.Publish(nil)
		},
		Join: func(d *diary, r *room, p *seated, _ json.RawMessage) error {
			d.note(r, "join", p.ID())
			return nil
		},
		Drop: onPlayer("drop"), Resume: onPlayer("resume"), Leave: onPlayer("leave"),
		Watch: "diary", Listed: func(d *diary, r *room, list []rooms.Listing) { d.note(r, "listed", len(list)) },
		Events: rooms.Handlers{
			"write": func(d *diary, r *room, _ *seated, text string, data []byte, ack rooms.Ack) {
				if d.note(r, text, data); text == game.slipsOn {
					d.Sum++
				}
				ack(d.Sum)
			},
			"later": func(_ *diary, r *room, _ *seated, ms time.Duration) { r.After(ms*time.Millisecond, "note", "timer") },
			"post":  func(_ *diary, r *room, _ *seated, key string) error { return r.Send("diary", key, "note", "letter") },
			"fetch": func(d *diary, r *room, _ *seated) { r.Call("fetch", d.Entries) },
			"spoil": func(d *diary, _ *room, _ *seated, spoilt bool) {
				if d.Odd = 0; spoilt {
					d.Odd = math.NaN()
				}
			},
		},
		Messages: rooms.Handlers{"note": func(d *diary, r *room, text string) { d.note(r, text) }},
		Calls: map[string]rooms.Call{"fetch": {
			Do: func(ctx context.Context, _ int) (int64, error) {
				select {
				case <-time.After(700 * time.Millisecond):
				case <-ctx.Done():
				}
				return game.calls.Add(1), nil
			},
			Then: func(d *diary, r *room, in int, out int64, err error) { d.note(r, "fetched", in, out, err) },
		}},
	}
	if game.tickRate > 0 {
		t.Tick = func(d *diary, r *room, elapsed time.Duration) { d.note(r, "tick", elapsed) }
	}
	rooms.Define(g, t)
	withDoor(g)
	return nil
}

// record plays the game, and returns the folder of its recordings.
func (game *diaries) record(t *testing.T, size int64, play func(t *testing.T, s *node)) string {
	dir := t.TempDir()
	folder := must(recording.OpenFolder(dir, size, zaptest.NewLogger(t)))
	defer folder.Close()
	roomtest.Run(t, func(g *rooms.Game) error {
		rooms.RecordTo(g, folder)
		return game.setUp(g)
	}, play)
	return dir
}

// replay runs a whole recording, under other settings than those that it was made with.
func (game *diaries) replay(file []byte) (*recording.Replay, error) {
	built := must(roomtypes.Build(game.setUp, roomtypes.Settings{TickRate: 1, Grace: time.Hour}))
	r, err := recording.Open(bytes.NewReader(file), recording.Game{Reopen: built.Replay(metrics.New(), zap.NewNop())})
	for err == nil {
		err = r.Step()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return r, err
}

func recordingsIn(dir string) []string { return must(filepath.Glob(filepath.Join(dir, "*"))) }

func playAtRandom(s *node, seed uint64, moves int, keys ...string) {
	random := rand.New(rand.NewPCG(seed, 0))
	var clients [4]*roomtest.Client
	for range moves {
		i, key := random.IntN(len(clients)), keys[random.IntN(len(keys))]
		if clients[i] == nil || !clients[i].Connected() {
			clients[i] = named(s, []string{"ada", "ada", "<b>é", ""}[i])
			clients[i].Emit("enter", "diary", key)
		}
		switch c := clients[i]; random.IntN(24) {
		case 0:
			c.Close()
		case 1:
			c.Emit("exit", "diary")
		case 2, 3:
			c.Emit("enter", "diary", key)
		case 4, 5:
			c.Emit("later", random.IntN(4000))
		case 6, 7:
			c.Emit("post", key)
		case 8, 9:
			c.Emit("fetch")
		case 10:
			c.Emit("ask", "diary", key, "note", "question")
		case 11:
			if random.IntN(3) == 0 {
				s.Restart(time.Second)
			} else {
				s.Wait(time.Duration(random.IntN(20)) * time.Second)
			}
		default:
			c.Emit("write", "words", []byte{0, 255})
		}
		s.Wait(time.Duration(1+random.IntN(400)) * time.Millisecond)
	}
	s.Log() // a letter may have found its room closed
}

func TestEveryRecordingReplaysAloneAndRunsNoCall(t *testing.T) {
	var midway, calls int64
	for seed := range 12 {
		game := &diaries{saves: rooms.Saves(seed % 3), tickRate: seed % 4}
		dir := game.record(t, shortFiles, func(_ *testing.T, s *node) {
			playAtRandom(s, uint64(seed), 60, "a", "../"+strings.Repeat("é", 100))
		})
		calls += game.calls.Swap(0)
		for _, name := range recordingsIn(dir) {
			if r, err := game.replay(must(os.ReadFile(name))); err != nil || r.Differs != 0 || game.calls.Load() > 0 {
				t.Fatalf("seed %d, %s: %+v, %v, and %d calls", seed, name, r, err, game.calls.Load())
			}
			if !strings.HasSuffix(name, "step0.recording") {
				midway++
			}
		}
	}
	if midway < 12 || calls == 0 {
		t.Errorf("only %d files start midway, and %d calls were played", midway, calls)
	}
}

func TestOnlyStepsThatDoSomethingInARoomThatExistsAreRecorded(t *testing.T) {
	game := &diaries{saves: rooms.Checkpoints}
	dir := game.record(t, 1<<30, func(t *testing.T, s *node) {
		ada := named(s, "ada")
		same(t, ada.Emit("enter", "diary", "refused", "banned"), refusal("banned"))
		ada.Emit("enter", "diary", "quiet")
		s.Wait(time.Hour)
	})
	files := recordingsIn(dir)
	same(t, len(files), 1)
	same(t, filepath.Base(files[0]), "diary-quiet-20000101T000000.000Z-step0.recording")
	if text := must(os.ReadFile(files[0])); bytes.Count(text, []byte(`"events"`)) != bytes.Count(text, []byte("\n"))-1 {
		t.Errorf("a step has no event:\n%s", text)
	}
}

func TestAQuietRoomsStepsReachTheFolderWithinASecond(t *testing.T) {
	game, dir := &diaries{}, t.TempDir()
	folder := must(recording.OpenFolder(dir, 1<<30, zap.NewNop()))
	roomtest.Run(t, func(g *rooms.Game) error {
		rooms.RecordTo(g, folder)
		return game.setUp(g)
	}, func(t *testing.T, s *node) {
		ada := named(s, "ada")
		ada.Emit("enter", "diary", "quiet")
		s.Wait(time.Minute)
		sum := ada.Emit("write", "last words")
		s.Wait(time.Second)
		folder.Close() // as a crash would, with the room still open
		state := must(json.Marshal(must(game.replay(must(os.ReadFile(recordingsIn(dir)[0])))).State()))
		if !bytes.Contains(state, []byte(`"Sum":`+sum)) {
			t.Errorf("the sum was %s, and the recording ends with %s", sum, state)
		}
	})
}

func TestAStateWithNoJSONFormDoesNotStopARecordedRoom(t *testing.T) {
	new(diaries).record(t, filePerStep, func(t *testing.T, s *node) {
		ada := named(s, "ada")
		ada.Emit("enter", "diary", "a")
		ada.Emit("spoil", true)
		same(t, ada.Emit("spoil", false), "")
		logs(t, s, "a room is not recorded", "NaN")
	})
}

const recordingFixture = "testdata/format-2.recording"

// Every release must open this file. Never write it anew: a new format gets a fixture of its own.
func TestTheSecondFormatOfRecordingsReplays(t *testing.T) {
	if *newRecording {
		dir := (&diaries{tickRate: 1}).record(t, 128<<10, func(_ *testing.T, s *node) { playAtRandom(s, 3, 400, "a") })
		var longest []byte // of those that start midway
		for _, name := range recordingsIn(dir) {
			if file := must(os.ReadFile(name)); len(file) > len(longest) && !strings.HasSuffix(name, "step0.recording") {
				longest = file
			}
		}
		os.WriteFile(recordingFixture, longest, 0o644)
	}
	fixture := must(os.ReadFile(recordingFixture))
	r := must((&diaries{tickRate: 1}).replay(fixture))
	same(t, r.Differs, 0)
	same(t, r.At-must((&diaries{}).replay(bytes.SplitN(fixture, []byte("\n"), 2)[0])).At, bytes.Count(fixture, []byte("\n"))-1)
}

func TestOtherHandlersDifferAtTheirFirstStep(t *testing.T) {
	dir := new(diaries).record(t, 1<<30, func(_ *testing.T, s *node) {
		ada := named(s, "ada")
		ada.Emit("enter", "diary", "a")
		s.Wait(time.Second)
		for _, text := range []string{"one", "slip", "three"} {
			ada.Emit("write", text)
		}
	})
	r := must((&diaries{slipsOn: "slip"}).replay(must(os.ReadFile(recordingsIn(dir)[0]))))
	same(t, r.Differs, r.At-1)
}

func FuzzReplayOfARoomType(f *testing.F) {
	start, steps, _ := bytes.Cut(must(os.ReadFile(recordingFixture)), []byte("\n"))
	f.Add(steps)
	f.Add([]byte(`{"events":[{"kind":"message","id":99,"data":"eyJ3YW50IjoiYXNrIn0="},{"kind":"result","id":1},{"kind":"kick","id":-1}]}`))
	f.Fuzz(func(t *testing.T, steps []byte) {
		first := must((&diaries{tickRate: 1}).replay(start)).At
		r, _ := (&diaries{tickRate: 1}).replay(bytes.Join([][]byte{start, steps}, []byte("\n")))
		if most := bytes.Count(steps, []byte("\n")) + 1; r.At-first > most {
			t.Errorf("%d lines made %d steps", most, r.At-first)
		}
	})
}
