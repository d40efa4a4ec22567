package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/tilewire/tilewire/internal/storage"
)

// namedTakers joins the nodes that can take a named room of the type $1 with their offers of it.
const namedTakers = `nodes JOIN offers ON offers.node = nodes.id WHERE offers.map = $1 AND NOT draining`

// namedTaker is a table of at most one row: the best of namedTakers for a call of the node $2. It needs
// a share of the lock of membership, so that the node is still listed when a room's row refers to it.
const namedTaker = `(SELECT id FROM ` + namedTakers + ` ORDER BY reachable DESC, generation DESC, id <> $2, id LIMIT 1) AS best`

// namedID undoes RoomID.String.
func namedID(name string) (room storage.RoomID) {
	room.Name, room.Key, _ = strings.Cut(name, "/")
	return room
}

// placement is what a transaction that gives a named room an owner finds at its end.
type placement struct {
	name    string // empty if there is no such room
	owner   storage.Owner
	mayOpen bool // a node can take the room
}

// place runs statements that give a room an owner, and reads the room whose name an expression of $2 gives.
// It starts again if the room was released or deleted in between, as a call that finds an owner waits for no save.
func (s *Store) place(ctx context.Context, room storage.RoomID, name string, arg any, do func(*tx), isSettled func(placement) bool) (placement, error) {
	const attempts = 5
	for range attempts {
		var p placement
		err := s.write(ctx, joinLane, func(t *tx) {
			t.row = roomRow(room)
			s.share(t, membership)
			do(t)
			t.scan(`SELECT COALESCE(name, ''), COALESCE(id, ''), COALESCE(protocol, ''), EXISTS (SELECT 1 FROM `+namedTakers+`)
				FROM (SELECT 1) AS one LEFT JOIN named_rooms ON name = `+name+` LEFT JOIN nodes ON id = node`,
				with(room.Name, arg), &p.name, &p.owner.Node, &p.owner.Protocol, &p.mayOpen)
		})
		switch {
		case err != nil:
			return placement{}, err
		case p.owner.Node != "" || isSettled != nil && isSettled(p):
			return p, nil
		case !p.mayOpen:
			return placement{}, storage.ErrNoNode
		}
	}
	return placement{}, errors.New("the room keeps losing its owner while it is assigned")
}

// upsertNamed gives an owner to the room whose name a query selects, unless it has one. If there is no such room
// and its name is that of fresh, it makes it with an entry. The query's own arguments are from $7.
func (s *Store) upsertNamed(t *tx, fresh storage.RoomID, entry storage.Entry, wanted string, more ...any) {
	number := s.nextNumber(t)
	t.exec(`INSERT INTO named_rooms (name, type, born, node, is_public, labels, size)
		SELECT wanted.name, $1, `+number+`, best.id, $4, $5, $6 FROM (`+wanted+`) AS wanted, `+namedTaker+`
		WHERE COALESCE((SELECT node IS NULL FROM named_rooms WHERE name = wanted.name), wanted.name = $3)
		ON CONFLICT (name) DO UPDATE SET node = excluded.node, opened = FALSE WHERE named_rooms.node IS NULL`,
		append(with(fresh.Name, s.node, fresh.String(), entry.Public, labelsText(entry.Labels), max(entry.Size, 0)), more...)...)
}

func (s *Store) assignNamed(ctx context.Context, room storage.RoomID) (storage.Owner, error) {
	if err := room.CheckNamed(); err != nil {
		return storage.Owner{}, err
	}
	p, err := s.place(ctx, room, `$2`, room.String(), func(t *tx) {
		s.upsertNamed(t, room, storage.Entry{}, `SELECT CAST($3 AS TEXT) AS name`)
	}, nil)
	return p.owner, err
}

// Find implements storage.Store.
func (s *Store) Find(ctx context.Context, room storage.RoomID) (storage.Owner, error) {
	if room.CheckNamed() != nil {
		return storage.Owner{}, storage.ErrNoRoom
	}
	p, err := s.place(ctx, room, `$2`, room.String(), func(t *tx) {
		t.exec(`UPDATE named_rooms SET node = best.id, opened = FALSE FROM `+namedTaker+` WHERE name = $3 AND `+ownerOfRow+` = ''`,
			room.Name, s.node, room.String())
	}, func(p placement) bool { return p.name == "" })
	return p.owner, unless(p.name != "", err, storage.ErrNoRoom)
}

// bestMatch is the name of the room of the type $1 for the player $2, with the labels $3 and not among the names $4, if one suits.
// Its first conditions are those of the index named_rooms_joinable.
func (s *Store) bestMatch() string {
	reserved := `FROM reservations WHERE room = name AND abs(expires - ` + s.reservationEnd() + `) <= ` + fmt.Sprint(storage.ReservationPeriod.Milliseconds())
	return `(WITH candidates AS MATERIALIZED (
			SELECT name, born, EXISTS (SELECT 1 ` + reserved + ` AND player = $2) AS expects,
				CASE WHEN size > 0 THEN size - players - (SELECT count(*) ` + reserved + ` AND player <> $2) END AS space
			FROM named_rooms WHERE type = $1 AND is_public AND NOT locked AND (size = 0 OR players < size)
				AND ` + fmt.Sprintf(s.hasLabels, "$3") + ` AND name NOT IN (SELECT value ->> 0 FROM ` + s.elements + `($4))
				AND (` + ownerOfRow + ` <> '' OR EXISTS (SELECT 1 FROM ` + namedTakers + `)))
		SELECT name FROM candidates WHERE space IS NULL OR space > 0 ORDER BY expects DESC, space NULLS LAST, born LIMIT 1)`
}

// Match implements storage.Store. Under the type's lock, no other call adds a reservation.
// Saves go on meanwhile, so the choice is made once, and later statements find it by the reservation's id.
func (s *Store) Match(ctx context.Context, m storage.Match) (storage.RoomID, storage.Owner, error) {
	if err := m.Check(); err != nil {
		return storage.RoomID{}, storage.Owner{}, err
	}
	id := rand.Int64()
	avoid := table(m.Avoid, func(key string) []any { return with(storage.RoomID{Name: m.New.Name, Key: key}.String()) })
	p, err := s.place(ctx, m.New, `(SELECT room FROM reservations WHERE reservations.id = $2)`, id, func(t *tx) {
		s.lock(t, "match "+m.New.Name)
		t.exec(`DELETE FROM reservations WHERE id = $1`, id) // of an earlier attempt
		t.exec(`WITH chosen AS MATERIALIZED (SELECT COALESCE(`+s.bestMatch()+`, (SELECT CAST($5 AS TEXT) WHERE EXISTS (SELECT 1 FROM `+namedTakers+`))) AS name)
			INSERT INTO reservations (room, player, id, expires) SELECT name, $2, $6, `+s.reservationEnd()+` FROM chosen WHERE name IS NOT NULL
			ON CONFLICT (room, player) DO UPDATE SET id = excluded.id, expires = excluded.expires`,
			m.New.Name, m.Player, labelsText(m.Labels), avoid, m.New.String(), id)
		s.upsertNamed(t, m.New, storage.Entry{Public: true, Labels: m.Labels, Size: m.Size}, `SELECT room AS name FROM reservations WHERE id = $7`, id)
		// This comes last, so that it holds no row that a save wants while it waits for that save's room.
		t.exec(`DELETE FROM reservations WHERE id IN (SELECT id FROM reservations WHERE expires < (SELECT ` + s.now + `)` + s.skipLocked + `)`)
	}, nil)
	return namedID(p.name), p.owner, err
}

func (s *Store) openNamed(ctx context.Context, room storage.RoomID) (storage.Opening, storage.State, error) {
	opening := storage.Opening{Room: room}
	var state storage.State
	var opened bool
	var epochRead int64
	err := s.write(ctx, roomLane, func(t *tx) {
		t.row = roomRow(room)
		t.one(&opened, `UPDATE named_rooms SET epoch = `+s.nextNumber(t)+`, serial = 0, opened = TRUE, due = 0
			WHERE name = $1 AND `+ownerOfRow+` = $2 RETURNING epoch`, with(room.String(), s.node), &opening.Epoch)
		s.snapshot(t)
		t.scan(`SELECT epoch, checkpoint FROM named_rooms WHERE name = $1`, with(room.String()), &epochRead, &state.Checkpoint)
	})
	if err := unless(opened && epochRead == opening.Epoch, err, storage.ErrNotOwner); err != nil {
		return storage.Opening{}, storage.State{}, err
	}
	return opening, state, nil
}
