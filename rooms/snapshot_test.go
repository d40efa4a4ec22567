package rooms_test

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tilewire/tilewire/internal/roomtypes"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/rooms"
)

// Databases hold such rooms, so the file never changes.
func TestTheFirstFormatOfStoredRoomsOpensWhole(t *testing.T) {
	stored := must(os.ReadFile("testdata/snapshot-1.json"))
	game := must(roomtypes.Build(tallies(func(k *rooms.Type[tally]) { k.Version = 3 }), roomtypes.Settings{}))
	opened := must(game.(runner.EventType).Open(storage.RoomID{Name: "tally", Key: "a"}, stored, time.Now(), nil))
	var want, got any
	same(t, json.Unmarshal(stored, &want), nil)
	same(t, json.Unmarshal(opened.TakeSave(true).Checkpoint, &got), nil)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-stored +stored again):\n%s", diff)
	}
}
