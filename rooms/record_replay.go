package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/recording"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

var errDamagedStart = errors.New("its room is damaged")

func (g wiredGame) Replay(monitor inspect.Monitor, log *zap.Logger) recording.Reopen {
	g.reportTo(monitor, log)
	g.sampled = log
	return func(id storage.RoomID, text json.RawMessage) (room recording.NamedRoom, err error) {
		var start recordedRoom
		if json.Unmarshal(text, &start) != nil || len(start.Seed) != len(Room{}.seed) || start.Period < 0 {
			return nil, errDamagedStart
		}
		panicked := caught(func() { room, err = g.reopen(id, start) })
		return room, errors.Join(err, panicked)
	}
}

func (g wiredGame) reopen(id storage.RoomID, start recordedRoom) (recording.NamedRoom, error) {
	opened, err := g.Open(id, start.Snapshot, start.Now, nowhere{})
	if err != nil {
		return nil, err
	}
	r := opened.(opening)
	stays := r.stays()
	if len(stays) != len(start.Stays) {
		return nil, errDamagedStart
	}
	for i, s := range stays {
		if s.stream, s.awaitedUntil = start.Stays[i].Stream, start.Stays[i].AwaitedUntil; s.stream != 0 {
			r.seats.byStream[s.stream] = s
		}
	}
	r.kind = new(*r.kind)
	if r.kind.grace = start.Grace; r.kind.period != 0 && start.Period != 0 {
		r.kind.period = start.Period
	}
	r.seats.nextLapse = start.NextLapse
	r.ledger.LastID, r.lastTick, r.nextTick = start.LastID, start.LastTick, start.NextTick
	r.reseed([32]byte(start.Seed))
	return replayedOpening{r}, nil
}

// replayedOpening is a recording.NamedRoom.
type replayedOpening struct{ room opening }

func (r replayedOpening) Step(now time.Time, events []runner.Event) (hash uint32, err error) {
	err = caught(func() {
		r.room.Step(now, events)
		// All counts as stored at once, or what waits for a save would reach its limits.
		r.room.saving = saving{state: r.room.saving.state}
		r.room.output.forget(0)
	})
	return r.room.hash(), err
}

func (r replayedOpening) State() any {
	type player struct {
		ID      string `json:"id"`
		Dropped bool   `json:"dropped,omitempty"`
	}
	view := struct {
		Now     time.Time `json:"now"`
		State   any       `json:"state"`
		Players []player  `json:"players"`
		ledger
	}{r.room.now, r.room.state, []player{}, r.room.ledger}
	for _, p := range r.room.seats.players {
		view.Players = append(view.Players, player{p.ID(), !p.Connected()})
	}
	return view
}

// nowhere is the runner.Outlet of a replay. It runs no call, since the recording has the results.
type nowhere struct{}

func (nowhere) Send(int64, link.Frame)                   {}
func (nowhere) Dismiss(int64, link.Dismissal)            {}
func (nowhere) Progress()                                {}
func (nowhere) Call(int64, func(context.Context) []byte) {}
