package sqlstore

import (
	"context"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

// namedSave is one call of Save for a named room.
type namedSave struct {
	*storage.Save
	opening storage.Opening
	serial  int64
}

// size estimates the bytes that it takes on the line.
func (n namedSave) size() int {
	const perRow = 64
	size := len(n.Checkpoint) + perRow*(1+len(n.Sent)+len(n.Read))
	for _, letter := range n.Sent {
		size += len(letter.Body)
	}
	if n.Named != nil {
		size += perRow * (len(n.Named.Seated) + len(n.Named.Unseated))
	}
	return size
}

func (s *Store) saveNamed(ctx context.Context, save namedSave) error {
	_, err := s.saves.do(ctx, save, func() (struct{}, error) { return struct{}{}, s.saveNamedByRow(ctx, save) })
	return err
}

// saveNamedByRow has a statement for each row. That is cheapest on SQLite, and on PostgreSQL it settles a save that its group left out.
func (s *Store) saveNamedByRow(ctx context.Context, save namedSave) error {
	opening, room := save.opening, save.opening.Room.String()
	return s.write(ctx, roomLane, func(t *tx) {
		t.row = roomRow(opening.Room)
		var holds bool
		t.one(&holds, `UPDATE named_rooms SET serial = $4, checkpoint = COALESCE($5, checkpoint) WHERE `+isLatest+` AND serial < $4 RETURNING 1`,
			s.fence(opening, save.serial, textOrNull(save.Checkpoint)))
		if t.flush() && !holds {
			// If it holds now, the save was committed, and the answer was lost.
			if t.one(&holds, `SELECT 1 FROM named_rooms WHERE `+isLatest, s.fence(opening)); t.flush() && !holds {
				t.fail(storage.ErrNotOwner)
			}
			return
		}
		for _, id := range save.Read {
			t.exec(`DELETE FROM letters WHERE type = $1 AND room = $2 AND id = $3`, opening.Room.Name, room, id)
		}
		for _, letter := range save.Sent {
			t.exec(`INSERT INTO letters (type, room, body) VALUES ($1, $2, $3)`, letter.To.Name, letter.To.String(), string(letter.Body))
		}
		if save.Named != nil {
			s.saveNamedPart(t, room, save.Named)
		}
	})
}

func (s *Store) saveNamedPart(t *tx, room string, n *storage.NamedSave) {
	if n.Parting != nil && n.Parting.Delete {
		t.exec(`DELETE FROM reservations WHERE room = $1`, room)
		t.exec(`DELETE FROM named_rooms WHERE name = $1`, room)
		return
	}
	if e := n.Entry; e != nil {
		t.exec(`UPDATE named_rooms SET is_public = $2, locked = $3, labels = $4, players = $5, size = $6 WHERE name = $1`,
			room, e.Public, e.Locked, labelsText(e.Labels), e.Players, max(e.Size, 0))
	}
	if n.ClearSeats {
		t.exec(`DELETE FROM named_seats WHERE room = $1`, room)
	}
	for _, player := range slices.Concat(n.Unseated, n.Seated) {
		t.exec(`DELETE FROM reservations WHERE room = $1 AND player = $2`, room, player)
	}
	for _, player := range n.Unseated {
		t.exec(`DELETE FROM named_seats WHERE room = $1 AND player = $2`, room, player)
	}
	if len(n.Seated) > 0 {
		number := s.nextNumber(t)
		for _, player := range n.Seated {
			t.exec(`INSERT INTO named_seats (room, player, taken) VALUES ($1, $2, `+number+`)
				ON CONFLICT (room, player) DO UPDATE SET taken = excluded.taken`, room, player)
		}
	}
	if n.Parting != nil {
		t.exec(`UPDATE named_rooms SET node = NULL, due = `+s.now+` + $2 WHERE name = $1`, room, sleepOf(n.Parting))
	}
}

// sleepOf is in milliseconds, rounded up.
func sleepOf(p *storage.Parting) int64 {
	if p.WakeIn <= 0 {
		return 0
	}
	return (p.WakeIn - time.Nanosecond).Milliseconds() + 1
}
