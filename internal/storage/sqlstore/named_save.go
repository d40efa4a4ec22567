package sqlstore

import (
	"context"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

// saveNamedByRow has a statement for each row, which is cheapest on SQLite.
func (s *Store) saveNamedByRow(ctx context.Context, opening storage.Opening, serial int64, save *storage.Save) error {
	room := opening.Room.String()
	return s.write(ctx, roomLane, func(t *tx) {
		t.row = roomRow(opening.Room)
		var holds bool
		t.one(&holds, `UPDATE named_rooms SET serial = $4, checkpoint = COALESCE($5, checkpoint) WHERE `+isLatest+` AND serial < $4 RETURNING 1`,
			s.fence(opening, serial, textOrNull(save.Checkpoint)))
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
