package runner_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/runner/testdata/tally"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/memstore"
)

// tables is an EventType whose rooms have a player for each byte of their key. The one named "stuck" waits to be freed.
type tables struct {
	calls atomic.Int64
	freed chan struct{}
}

type table struct {
	*tables
	key string
}

func (t *tables) Open(id storage.RoomID, _ []byte, _ time.Time, _ runner.Outlet) (runner.EventRoom, error) {
	return table{t, id.Key}, nil
}

func (t table) Step(time.Time, []runner.Event) runner.Needs {
	if t.calls.Add(1); t.key == "stuck" {
		<-t.freed
	}
	return runner.Needs{Players: len(t.key)}
}

func (t table) TakeSave(last bool) *storage.Save {
	if !last {
		return nil
	}
	return &storage.Save{Named: &storage.NamedSave{Parting: &storage.Parting{Delete: true}}}
}

func (t table) Inspect(inspect.Question) runner.Report {
	t.calls.Add(1)
	return runner.Report{}
}

func (table) Saved() {}
func (table) Close() {}

func TestACensusWakesNoRoomAndListsFew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game, n := &tables{freed: make(chan struct{})}, tally.NewNode(memstore.New().Store("the-node"))
		expect(t, "registering", n.Store.Register(t.Context(), storage.Profile{Offers: []storage.Offer{{Name: "table"}}}), nil)
		r := runner.New(runner.Config{
			EventType: game, Period: period, Store: n.Store, Retrier: n.Retrier, Clock: n.Clock, Monitor: n.Monitor, Log: n.Log,
			Permit: func() runner.Permit { return runner.Run },
		})
		defer r.Close(t.Context())
		defer close(game.freed)
		open := func(key string) {
			id := storage.RoomID{Name: "table", Key: key}
			must(n.Store.Assign(t.Context(), id))
			r.Open(id)
		}
		for i := range 300 {
			open(fmt.Sprintf("%03d", i))
		}
		open("stuck")
		open("Fullest")
		pass(runner.AnswerWithin)

		calls, asked := game.calls.Load(), time.Now()
		answer := r.Answer(t.Context(), inspect.Question{Chosen: &storage.RoomID{Name: "table", Key: "299"}})
		expect(t, "the count", answer.Census.Types, map[string]inspect.Count{"table": {Rooms: 302, Players: 907, Stalled: 1}})
		expect(t, "rooms listed", len(answer.Rooms), 101)
		for i, key := range map[int]string{0: "stuck", 1: "Fullest", 2: "000", 99: "097", 100: "299"} {
			expect(t, fmt.Sprint("room ", i), answer.Rooms[i].Room.Key, key)
		}
		answer = r.Answer(t.Context(), inspect.Question{Search: "LE/full"})
		expect(t, "found", []any{answer.Census.Found, len(answer.Rooms), answer.Rooms[0].Players}, "[1 1 7]")
		synctest.Wait()
		expect(t, "calls into rooms, and the wait", []any{game.calls.Load() - calls, time.Since(asked)}, "[0 0s]")
	})
}
