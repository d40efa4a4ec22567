package sqlstore

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/tilewire/tilewire/internal/storage"
)

// bestMatch is the name of the room of the type $1 for the player $2, with the labels $3 and not among the names $4, if one suits.
// Its first conditions are those of the index named_rooms_joinable.
func (s *Store) bestMatch() string {
	reserved := fmt.Sprintf(`FROM reservations WHERE room = name AND abs(expires - (SELECT %s)) <= %d`, s.reservationEnd(), storage.ReservationPeriod.Milliseconds())
	return `(WITH candidates AS MATERIALIZED (
			SELECT name, born, CASE WHEN size > 0 THEN size - players - (SELECT count(*) ` + reserved + ` AND player <> $2) END AS space
			FROM named_rooms WHERE type = $1 AND is_public AND NOT locked AND (size = 0 OR players < size)
				AND ` + fmt.Sprintf(s.hasLabels, "$3") + ` AND name NOT IN (SELECT value ->> 0 FROM ` + s.elements + `($4))
				AND (` + ownerOfRow + ` <> '' OR ` + hasTaker + `))
		SELECT name FROM candidates WHERE space IS NULL OR space > 0
		ORDER BY (SELECT count(*) ` + reserved + ` AND player = $2) DESC, space NULLS LAST, born LIMIT 1)`
}

// Match implements storage.Store. Under the type's lock, no other call adds a reservation.
// Saves go on meanwhile, so the choice is made once, and later statements find it by the reservation's id.
func (s *Store) Match(ctx context.Context, m storage.Match) (storage.RoomID, storage.Owner, error) {
	if err := m.Check(); err != nil {
		return storage.RoomID{}, storage.Owner{}, err
	}
	id := rand.Int64()
	avoid := table(m.Avoid, func(key string) []any { return with(storage.RoomID{Name: m.New.Name, Key: key}.String()) })
	return s.place(ctx, placing{room: m.New, name: `(SELECT room FROM reservations WHERE reservations.id = $2)`, arg: id, makes: true, run: func(t *tx) {
		s.lock(t, "match "+m.New.Name)
		t.exec(`DELETE FROM reservations WHERE id = $1`, id) // of an earlier attempt
		t.exec(`WITH chosen AS MATERIALIZED (SELECT COALESCE(`+s.bestMatch()+`, (SELECT CAST($5 AS TEXT) WHERE `+hasTaker+`)) AS name)
			INSERT INTO reservations (room, player, id, expires) SELECT name, $2, $6, `+s.reservationEnd()+` FROM chosen WHERE name IS NOT NULL
			ON CONFLICT (room, player) DO UPDATE SET id = excluded.id, expires = excluded.expires`,
			m.New.Name, m.Player, labelsText(m.Labels), avoid, m.New.String(), id)
		s.upsertNamed(t, m.New, storage.Entry{Public: true, Labels: m.Labels, Size: m.Size}, `SELECT room AS name FROM reservations WHERE id = $7`, id)
		// This comes last, so that it holds no row that a save wants while it waits for that save's room.
		t.exec(`DELETE FROM reservations WHERE id IN (SELECT id FROM reservations WHERE expires < (SELECT ` + s.now + `)` + s.skipLocked + `)`)
	}})
}
