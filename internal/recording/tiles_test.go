package recording

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/assets"
	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/world"
)

var newFixture = flag.Bool("new-fixture", false, "write the fixture of the present format")

// recordRPG plays turns that hold every field of a Turn, a Letter and a Character that the first format lacked.
func recordRPG(t *testing.T) []byte {
	game := must(assets.Load(os.DirFS("../builtin/testdata/rpg"), assets.Collision{}))
	rules := builtin.Rules(&game.Resources, builtin.Edition)
	w := must(world.New(world.Config{Map: game.Maps["town"], Instance: 1_000_000_007, Resources: &game.Resources, Rules: rules, Seed: 7}, world.State{}))
	dir := t.TempDir()
	folder := must(OpenFolder(dir, 1<<30, zap.NewNop()))
	r, now := folder.Record(w), time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, text := range []string{
		`{"joins": [{"id": 1, "place": {"map": "town", "private": "party:1-1", "exit": {"map": "crypt"}},
			"traits": {"name": "Ada", "effects": [{"name": "haste", "length": 9000000, "until": 9000000000000000}]},
			"more": [{"number": 2, "item": 1, "count": 1, "data": {"by": "<é>"}}], "balances": {"gold": 5}, "channels": ["party:1-1"], "scores": {"own": 3}},
			{"id": 2, "traits": {"name": "Bo", "vars": {"loose": [ "<é>" ]}}}]}`,
		`{"letters": [{"id": 1, "to": {"character": 1}, "name": "grant", "value": {"goods": [{"item": 2, "count": 1, "data": {"by": [ "<é>" ]}}]}},
			{"id": 2, "to": {"character": 2}, "name": "mail", "value": {"text": "<é>", "money": {"gold": 1}}}]}`,
		`{"inputs": [{"character": 1, "action": "use", "value": 1}, {"character": 1, "action": "choose", "value": 1}, {"character": 1, "action": "choose", "value": 101},
			{"character": 1, "action": "attack", "value": 3}, {"character": 2, "action": "claim", "value": 1}]}`,
		`{"inputs": [{"character": 1, "action": "trade", "value": 6}, {"character": 2, "action": "trade", "value": 5},
			{"character": 1, "action": "offer", "value": {"slots": [{"slot": 2, "count": 1}]}},
			{"character": 1, "action": "confirm", "value": 2}, {"character": 2, "action": "confirm", "value": 2}, {"character": 2, "action": "drop", "value": [1,1]}]}`,
		`{"letters": [{"id": 3, "to": {"character": 2}, "name": "tilewire.settleClaim", "call": true, "key": "3", "value": {"channel": "party", "group": "party:1-1"}, "result": {"members": [1]}},
			{"to": {"character": 1}, "name": "tilewire.follow", "call": true, "sequence": 4, "value": "Bo", "error": "nobody", "wraps": ["notFound"]}]}`,
		`{"inputs": [{"character": 1, "action": "chat", "value": "\u202e"}], "leaves": [2]}`,
	} {
		now = now.Add(time.Second)
		turn := world.Turn{Now: now}
		if err := json.Unmarshal([]byte(text), &turn); err != nil {
			t.Fatal(err)
		}
		w.Step(turn)
		r.Stepped(turn)
		if c := w.TakeChanges(); len(c.Panics)+len(c.Faults) > 0 || w.Tick() < 5 && len(c.Refused) > 0 {
			t.Fatal(w.Tick(), c.Panics, c.Faults, c.Refused)
		}
	}
	r.Close()
	folder.Close()
	return must(os.ReadFile(must(filepath.Glob(filepath.Join(dir, "*")))[0]))
}

// Every release must open these files. Never write one anew: a new format gets a fixture of its own.
func TestTheLaterFormatsReplay(t *testing.T) {
	fresh := recordRPG(t)
	if *newFixture {
		os.WriteFile(fmt.Sprintf("testdata/format-%d.recording", tileFormat), fresh, 0o644)
	}
	for name, file := range map[string][]byte{
		"fresh": fresh, "format 3": must(os.ReadFile("testdata/format-3.recording")), "format 4": must(os.ReadFile("testdata/format-4.recording")),
	} {
		if r, err := replay(file, builtin.Rules); err != nil || r.Differs != 0 || r.At != 6 {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
}

func TestARecordingReplaysByItsOwnEdition(t *testing.T) {
	first, steps, _ := bytes.Cut(recordRPG(t), []byte("\n"))
	inEdition := func(edition int) (*Replay, error) {
		var h header
		json.Unmarshal(first, &h)
		h.Start = bytes.Replace(h.Start, fmt.Append(nil, `"edition":`, builtin.Edition), fmt.Append(nil, `"edition":`, edition), 1)
		h.Hash = crc32.ChecksumIEEE(h.Start)
		return replay(fmt.Appendf(nil, "%s\n%s", must(json.Marshal(h)), steps), builtin.Rules)
	}
	if r := must(inEdition(1)); r.Differs != 4 {
		t.Errorf("tick %d differs, and not that of the drop", r.Differs)
	}
	if _, err := inEdition(99); err == nil || !strings.HasPrefix(err.Error(), "it has edition 99 of the built-in rules, from a newer tilewire") {
		t.Error(err)
	}
}
