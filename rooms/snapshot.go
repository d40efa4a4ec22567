package rooms

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

// snapshotFormat is that of all in a snapshot but the game's own state.
const snapshotFormat = 1

// snapshot is a room as it is stored.
type snapshot struct {
	Format  int             `json:"format"`
	Version int             `json:"version"` // of the Type
	State   json.RawMessage `json:"state"`
	Players []seat          `json:"players,omitempty"`
	ledger
}

func (r *Room) snapshot() []byte {
	s := snapshot{Format: snapshotFormat, Version: r.kind.version, State: r.saving.state, ledger: r.ledger}
	if !r.isGated() {
		s.State = r.encodeState()
	}
	for _, p := range r.seats.players {
		s.Players = append(s.Players, p.seat)
	}
	text, err := json.Marshal(s)
	must(err)
	return text
}

// Open implements runner.EventType.
func (g wiredGame) Open(id storage.RoomID, checkpoint []byte, now time.Time, out runner.Outlet) (runner.EventRoom, error) {
	k, err := g.kind(id.Name)
	if err != nil {
		return nil, err
	}
	now = now.Round(0).UTC()
	r := &Room{
		game: g.Game, kind: k, id: id, out: out, now: now, busyAt: now,
		seats: seats{byID: map[string]*Player{}, byStream: map[int64]*stay{}},
	}
	_, _ = rand.Read(r.seed[:]) // it never fails
	r.saving.clearSeats = len(checkpoint) == 0
	if len(checkpoint) > 0 {
		if err := r.restore(checkpoint); err != nil {
			return nil, fmt.Errorf("its stored state cannot be read, and is kept as it is: %w", err)
		}
	}
	return opening{r}.recorded(), nil
}

func (r *Room) restore(checkpoint []byte) error {
	var s snapshot
	switch err := json.Unmarshal(checkpoint, &s); {
	case err != nil:
		return err
	case s.Format != snapshotFormat:
		return fmt.Errorf("it has format %d, and this tilewire reads %d", s.Format, snapshotFormat)
	case s.Version > r.kind.version:
		return fmt.Errorf("it has Version %d, and this build has %d", s.Version, r.kind.version)
	}
	r.ledger, r.restarting = s.ledger, true
	for _, seat := range s.Players {
		p := &Player{room: r, seat: seat}
		r.seats.add(p)
		r.seats.nextLapse = r.now
		for _, stay := range seat.Stays {
			stay.player = p
			if p.Connected() {
				r.await(stay)
			}
		}
	}
	r.saving.clearState = r.kind.saves == NoSaves
	if !r.ledger.Public { // else the type's Size may have changed
		r.saving.entry = new(r.entry())
	}
	return r.restoreState(s.Version, s.State)
}

func (r *Room) restoreState(version int, stored json.RawMessage) error {
	r.state = r.kind.newState()
	strict := json.NewDecoder(bytes.NewReader(stored))
	strict.DisallowUnknownFields()
	misfit := strict.Decode(r.state)
	if version < r.kind.version && r.kind.migrate != nil {
		if err := r.kind.migrate(r, version, stored); err != nil {
			return fmt.Errorf("Migrate from Version %d: %w", version, err) //nolint:staticcheck // it starts with a field's name
		}
	} else if misfit != nil {
		if err := json.Unmarshal(stored, r.kind.newState()); err != nil {
			return fmt.Errorf("%w; the type needs a Version above %d, and a Migrate", err, version)
		}
		r.game.sampled.Warn("a room's state has a field that this build lacks, and loses it", zap.Stringer("room", r.id), zap.Error(misfit))
	}
	r.kind.init(r.state)
	if r.isGated() {
		r.saving.state = r.encodeState()
	}
	return nil
}

// restartCalls starts those that were under way when the room was stored.
func (r *Room) restartCalls() {
	if r.restarting {
		r.restarting = false
		for _, c := range r.ledger.Calls {
			r.startCall(c)
		}
	}
}
