package recording

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tilewire/tilewire/assets"
	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/world"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// record plays the demo's dungeon as a room would, saves and all, and returns the files in dir.
func record(dir string, size int64, ticks int, log *zap.Logger) []string {
	game := must(assets.Load(assets.Demo(), assets.Collision{}))
	m := game.Maps["undercroft"]
	w := must(world.New(world.Config{Map: m, Resources: &game.Resources, Rules: builtin.Rules(&game.Resources, builtin.Edition), Seed: 7}, world.State{}))
	folder := must(OpenFolder(dir, size, log))
	r := folder.Record(w)
	random, now := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 1, 2, 3, 4, 5, 0, time.Local)
	for range ticks {
		now = now.Add(200 * time.Millisecond)
		turn := world.Turn{Now: now, CannotSave: random.IntN(20) == 0}
		character := 1 + random.Int64N(4)
		send := func(action, format string, args ...any) {
			turn.Inputs = append(turn.Inputs, world.Input{Character: character, Sequence: w.Tick(), Action: action, Value: fmt.Appendf(nil, format, args...)})
		}
		switch choice := random.IntN(20); {
		case w.Player(character) == nil:
			turn.Joins = []world.Character{{ID: character, Traits: world.Traits{Name: "<é>"}, Inventory: [world.InventorySlots]world.Stack{{Item: 1, Count: 1}}}}
		case choice == 0:
			turn.Leaves = []int64{character}
		case choice == 1:
			send("drop", "[1, 1]")
			send("chat", `"<b>\u2028"`)
			send("stop", "null")
		case choice < 4:
			send("steer", "%d", random.IntN(4))
		case choice == 4:
			tile := w.Player(character).NextTile()
			send("atTile", `[%d, %d, "moveTo", [ %d, %d ]]`, tile.X, tile.Y, tile.X+random.IntN(5), tile.Y)
			send("atTile", `[%d, %d, "chat", "<é>"]`, tile.X+1, tile.Y)
			send("atTile", `[%d, %d, "moveTo", [ %d, %d ]]`, tile.X+2, tile.Y, tile.X, tile.Y)
		case choice == 5:
			send("steer", "null")
		case choice < 10:
			tile := image.Pt(random.IntN(m.Width), random.IntN(m.Height))
			send("moveTo", "[%d,%d]", tile.X, tile.Y)
		default:
			for monster := range w.Entities(world.TypeMonster) {
				if monster.Distance(w.Player(character).Tile()) < 3 {
					send("attack", "%d", monster.ID())
				}
			}
		}
		w.Step(turn)
		r.Stepped(turn)
		w.TakeChanges()
		if s := w.TakeSave(false); s != nil {
			w.Saved(s)
		}
	}
	r.Close()
	folder.Close()
	return must(filepath.Glob(filepath.Join(dir, "*"+extension)))
}

func replay(file []byte, rules func(*world.Resources, int) *world.Rules) (*Replay, error) {
	r, err := Open(bytes.NewReader(file), Game{Rules: rules})
	for err == nil {
		err = r.Step()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return r, err
}

func fixture() []byte { return must(os.ReadFile("testdata/format-1.recording")) }

const fixtureTicks = 120

// Every release must open this file. Never write it anew: a new format gets a fixture of its own.
func TestTheFirstFormatReplays(t *testing.T) {
	for name, file := range map[string][]byte{"as written": fixture(), "with CRLF": bytes.ReplaceAll(fixture(), []byte("\n"), []byte("\r\n"))} {
		if r, err := replay(file, builtin.Rules); err != nil || r.Differs != 0 || r.At != fixtureTicks {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
}

func TestOtherRulesDifferAtTheirFirstTick(t *testing.T) {
	const secret = world.Var[int]("secret")
	files := map[string][]byte{"format 1": fixture(), "fresh": must(os.ReadFile(record(t.TempDir(), 1<<30, 80, zap.NewNop())[0]))}
	for name, change := range map[string]func(w *world.World, player *world.Entity){
		"the chance":     func(w *world.World, _ *world.Entity) { w.Random(2) },
		"a world's Var":  func(w *world.World, _ *world.Entity) { secret.Set(w, 0) },
		"a player's Var": func(_ *world.World, p *world.Entity) { secret.Set(p, 0) },
		"a bag":          func(_ *world.World, p *world.Entity) { p.Give(world.Stack{Item: 1, Count: 1}) },
		"a score":        func(_ *world.World, p *world.Entity) { p.SetScore("best", 1) },
		"a path": func(w *world.World, p *world.Entity) {
			p.WalkTo(slices.Collect(w.Entities(world.TypeMonster))[0].Tile())
		},
		"a mark": func(w *world.World, _ *world.Entity) {
			w.Spend(world.Origin{Object: w.Map().Objects[0].ID, Index: 99}, time.Hour)
		},
	} {
		rules := func(resources *world.Resources, edition int) *world.Rules {
			r := builtin.Rules(resources, edition)
			r.OnTick(func(w *world.World) {
				if w.Tick() == 77 {
					change(w, slices.Collect(w.Entities(world.TypePlayer))[0])
				}
			})
			return r
		}
		for format, file := range files {
			if r := must(replay(file, rules)); r.Differs != 77 {
				t.Errorf("%s, with a change to %s: tick %d was named", format, name, r.Differs)
			}
		}
	}
}

func TestAFolderStaysWithinItsSizeAndEachFileStandsAlone(t *testing.T) {
	const size, ticks = 80 << 10, 800
	dir := t.TempDir()
	earlier, foreign := filepath.Join(dir, "earlier"+extension), filepath.Join(dir, "notes.txt")
	os.WriteFile(earlier, make([]byte, size/2), 0o600)
	os.WriteFile(foreign, make([]byte, size), 0o600)
	files := record(dir, size, ticks, zap.NewNop())
	total, last := 0, 0
	for _, name := range files {
		file := must(os.ReadFile(name))
		r, err := replay(file, builtin.Rules)
		if err != nil || r.Differs != 0 {
			t.Fatalf("%s: %+v, %v", name, r, err)
		}
		total, last = total+len(file), max(last, r.At)
	}
	if _, err := os.Stat(foreign); err != nil || total > size || len(files) < 2 || last != ticks {
		t.Errorf("%d files of %d bytes end at tick %d; the other file: %v", len(files), total, last, err)
	}
}

func TestAStateLargerThanTheFolderIsReported(t *testing.T) {
	core, logs := observer.New(zap.InfoLevel)
	if files := record(t.TempDir(), 100, 3, zap.New(core)); len(files) > 0 || logs.Len() != 1 {
		t.Errorf("wrote %q, and logged %v", files, logs.All())
	}
}

func TestAFileCutByACrashReplaysUpToTheCut(t *testing.T) {
	file := fixture()
	if r, err := replay(file[:len(file)-10], builtin.Rules); err != nil || r.At != fixtureTicks-1 {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestFaultyFilesAreNamed(t *testing.T) {
	change := func(from, to string) string { return strings.Replace(string(fixture()), from, to, 1) }
	for _, c := range []struct{ file, want string }{
		{"", "it is not a recording"},
		{"{}\n", "it is not a recording"},
		{change(`"format":1`, `"format":5`), "it has format 5, from a newer tilewire; this one knows formats up to 4"},
		{change(`"instance":1`, `"instance":2`), "its starting state is damaged"},
		{change(`{"now"`, `{now`), "line 2 is damaged"},
	} {
		if _, err := replay([]byte(c.file), builtin.Rules); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func FuzzReplay(f *testing.F) {
	lines := bytes.SplitAfter(fixture(), []byte("\n"))
	f.Add(bytes.Join(lines[1:20], nil))
	f.Add([]byte(`{"now":"0001-01-01T00:00:00Z","joins":[{"id":1,"place":{"map":"undercroft","tile":{"X":-1,"Y":9999}}}],"leaves":[1,1]}`))
	f.Fuzz(func(t *testing.T, steps []byte) {
		r, _ := replay(append(bytes.Clone(lines[0]), steps...), builtin.Rules)
		if most := bytes.Count(steps, []byte("\n")) + 1; r.At > most {
			t.Errorf("%d lines made %d ticks", most, r.At)
		}
	})
}
