package sqlstore

import (
	"slices"

	"github.com/tilewire/tilewire/internal/storage"
)

// heldRooms has the saves that are new and pass their fence, and locks their rooms. It leaves out a room that is
// locked already, so that the others do not wait for it, and no eviction can deadlock with the group.
//
// A group finds each row by its key, and then writes it by its address. Given a join by key, PostgreSQL
// would go through a whole table for each save for as long as its statistics say that the table is empty.
const heldRooms = `WITH new AS MATERIALIZED (
	SELECT new.*, held.address FROM unnest($2::text[], $3::bigint[], $4::bigint[], $5::boolean[], $6::text[])
		WITH ORDINALITY AS new (name, epoch, serial, has_checkpoint, checkpoint, n),
	LATERAL (SELECT ctid AS address FROM named_rooms WHERE name = new.name AND ` + ownerOfRow + ` = $1 AND epoch = new.epoch AND serial < new.serial
		FOR NO KEY UPDATE SKIP LOCKED) AS held
)`

const setCheckpoint = `UPDATE named_rooms r SET serial = new.serial, checkpoint = CASE WHEN has_checkpoint THEN new.checkpoint ELSE r.checkpoint END`

// onlyCheckpoints takes a fraction of the time that wholeGroup takes to plan.
const onlyCheckpoints = heldRooms + setCheckpoint + ` FROM new WHERE r.ctid = address RETURNING n`

// wholeGroup finds a save's values, and its room's name, by its place n in the arrays.
// As in wholeSave, "seated" counts what must be deleted before it runs.
const wholeGroup = heldRooms + `, updated AS (
	` + setCheckpoint + `,
		node = CASE WHEN ($8::bigint[])[n] < 0 THEN node END,
		due = CASE WHEN $8[n] < 0 THEN due ELSE ` + postgresNow + ` + $8[n] END,
		is_public = CASE WHEN ($9::boolean[])[n] THEN ($10::boolean[])[n] ELSE is_public END,
		locked = CASE WHEN $9[n] THEN ($11::boolean[])[n] ELSE locked END,
		labels = CASE WHEN $9[n] THEN ($12::text[])[n] ELSE labels END,
		players = CASE WHEN $9[n] THEN ($13::bigint[])[n] ELSE players END,
		size = CASE WHEN $9[n] THEN ($14::bigint[])[n] ELSE size END
	FROM new WHERE r.ctid = address AND NOT ($7::boolean[])[n] RETURNING n, r.name
), deleted AS (
	DELETE FROM named_rooms r USING new WHERE r.ctid = address AND $7[n] RETURNING n, r.name
), saved AS (
	SELECT n FROM updated UNION ALL SELECT n FROM deleted
), moved AS (
	SELECT $2[n] AS room, player, sits FROM unnest($16::bigint[], $17::text[], $18::boolean[]) AS moves (n, player, sits)
	WHERE n = ANY (ARRAY(SELECT n FROM updated))
), arrived AS (
	DELETE FROM reservations WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM reservations WHERE room = moved.room AND player = moved.player) FROM moved))
), turned_away AS (
	DELETE FROM reservations WHERE room = ANY (ARRAY(SELECT name FROM deleted))
), cleared AS (
	DELETE FROM named_seats WHERE room = ANY (ARRAY(SELECT name FROM updated WHERE ($15::boolean[])[n])) RETURNING 1
), unseated AS (
	DELETE FROM named_seats WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM named_seats WHERE room = moved.room AND player = moved.player) FROM moved))
	RETURNING 1
), seated AS (
	INSERT INTO named_seats (room, player, taken) SELECT room, player, nextval('room_numbers') FROM moved
	WHERE sits AND (SELECT count(*) FROM cleared) + (SELECT count(*) FROM unseated) >= 0
), taken AS (
	DELETE FROM letters WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM letters WHERE type = read.type AND room = $2[n] AND id = read.id)
		FROM unnest($19::bigint[], $20::text[], $21::bigint[]) AS read (n, type, id) WHERE n = ANY (ARRAY(SELECT n FROM saved))))
), sent AS (
	INSERT INTO letters (type, room, body)
	SELECT type, room, body FROM unnest($22::bigint[], $23::text[], $24::text[], $25::text[]) WITH ORDINALITY AS sent (n, type, room, body, place)
	WHERE n = ANY (ARRAY(SELECT n FROM saved)) ORDER BY place
)
SELECT n FROM saved`

// saveGroup is one statement, so PostgreSQL has received all of it before it locks anything.
func (s *Store) saveGroup(saves []namedSave) group[struct{}] {
	query, args := onlyCheckpoints, with(s.node,
		column(saves, func(s namedSave) string { return s.opening.Room.String() }), // $2
		column(saves, func(s namedSave) int64 { return s.opening.Epoch }),
		column(saves, func(s namedSave) int64 { return s.serial }),
		column(saves, func(s namedSave) bool { return s.Checkpoint != nil }),
		column(saves, func(s namedSave) string { return string(s.Checkpoint) }),
	)
	if slices.ContainsFunc(saves, func(s namedSave) bool { return s.Named != nil || len(s.Sent)+len(s.Read) > 0 }) {
		parts := column(saves, func(s namedSave) storage.NamedSave { return orZero(s.Named) })
		query, args = wholeGroup, slices.Concat(args, roomColumns(parts), seatColumns(parts), letterColumns(saves))
	}
	return func(t *tx, settle func(int, struct{})) {
		var place int
		t.each(query, args, with(&place), func() { settle(place, struct{}{}) })
	}
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func roomColumns(parts []storage.NamedSave) []any {
	const staysOpen = -1
	entries := column(parts, func(n storage.NamedSave) storage.Entry { return orZero(n.Entry) })
	return with(
		column(parts, func(n storage.NamedSave) bool { return orZero(n.Parting).Delete }), // $7
		column(parts, func(n storage.NamedSave) int64 {
			if n.Parting == nil {
				return staysOpen
			}
			return sleepOf(n.Parting)
		}),
		column(parts, func(n storage.NamedSave) bool { return n.Entry != nil }),
		column(entries, func(e storage.Entry) bool { return e.Public }), // $10
		column(entries, func(e storage.Entry) bool { return e.Locked }),
		column(entries, func(e storage.Entry) string { return labelsText(e.Labels) }),
		column(entries, func(e storage.Entry) int64 { return int64(e.Players) }),
		column(entries, func(e storage.Entry) int64 { return int64(max(e.Size, 0)) }),
	)
}

func seatColumns(parts []storage.NamedSave) []any {
	type move struct {
		n      int
		player string
		sits   bool
	}
	var moves []move
	for i, part := range parts {
		for j, player := range slices.Concat(part.Unseated, part.Seated) {
			moves = append(moves, move{i + 1, player, j >= len(part.Unseated)})
		}
	}
	moves = lastOfEach(moves, func(m move) move { return move{n: m.n, player: m.player} })
	return with(
		column(parts, func(n storage.NamedSave) bool { return n.ClearSeats }), // $15
		column(moves, func(m move) int64 { return int64(m.n) }),
		column(moves, func(m move) string { return m.player }),
		column(moves, func(m move) bool { return m.sits }),
	)
}

func letterColumns(saves []namedSave) []any {
	type letter struct {
		n int64
		storage.Letter
	}
	var read, sent []letter
	for i, s := range saves {
		for _, id := range s.Read {
			read = append(read, letter{int64(i + 1), storage.Letter{ID: id, To: s.opening.Room}})
		}
		for _, l := range s.Sent {
			sent = append(sent, letter{int64(i + 1), l})
		}
	}
	place, typeOf := func(l letter) int64 { return l.n }, func(l letter) string { return l.To.Name }
	return with(
		column(read, place), column(read, typeOf), column(read, func(l letter) int64 { return l.ID }), // $19 to $21
		column(sent, place), column(sent, typeOf),
		column(sent, func(l letter) string { return l.To.String() }),
		column(sent, func(l letter) string { return string(l.Body) }),
	)
}
