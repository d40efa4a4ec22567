package sqlstore

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/internal/storage"
)

// groupRoom is the instance of the map $1 where the group $3 has tickets other than $2, if it has any.
const groupRoom = `(SELECT instance FROM tickets WHERE group_name = $3 AND group_name <> '' AND map = $1 AND id <> $2 LIMIT 1)`

// ticketRoom is a table of at most one row: the instance of the map $1 for the ticket $2 of the group $3, in rooms of $4.
// $6 has the instances to avoid, each between commas.
// It ranks each room that has an owner or tickets, and the one after each, among which is the lowest that is free.
// The choices are in the order that storage.Tickets gives. Unless they are MATERIALIZED, PostgreSQL plans and runs the CASE twice.
const ticketRoom = `(
	WITH earlier AS (SELECT instance, group_name FROM tickets WHERE id = $2 AND map = $1),
	booked AS (SELECT instance, count(*) AS tickets FROM tickets WHERE map = $1 GROUP BY instance),
	owned AS (SELECT instance, draining, reachable, $6 LIKE '%,' || instance || ',%' AS avoided FROM rooms JOIN nodes ON id = node WHERE map = $1),
	used AS (SELECT instance FROM booked UNION SELECT instance FROM owned),
	candidates AS (
		SELECT instance, owned.instance IS NULL AS is_new, draining, reachable, avoided,
			COALESCE(tickets, 0) - CASE WHEN instance = (SELECT instance FROM earlier) THEN 1 ELSE 0 END AS others
		FROM (SELECT instance FROM used UNION SELECT instance + 1 FROM used UNION SELECT 1) AS instances
			LEFT JOIN booked USING (instance) LEFT JOIN owned USING (instance)),
	ranked AS MATERIALIZED (
		SELECT *, CASE
			WHEN is_new AND NOT EXISTS (SELECT 1 FROM ` + takers + `) THEN NULL
			WHEN instance = (SELECT instance FROM earlier WHERE group_name = $3) AND avoided IS NOT TRUE THEN 1
			WHEN others >= $4 THEN NULL
			WHEN ` + groupRoom + ` IS NOT NULL THEN CASE WHEN instance = ` + groupRoom + ` THEN 2 END
			WHEN draining OR avoided THEN NULL
			WHEN $3 = '' OR others = 0 THEN CASE WHEN is_new THEN 4 ELSE 3 END
			WHEN NOT is_new THEN 5
		END AS choice FROM candidates)
	SELECT instance FROM ranked WHERE choice IS NOT NULL
	ORDER BY choice, reachable DESC, CASE WHEN is_new THEN 0 WHEN $3 = '' THEN -others ELSE others END, instance LIMIT 1) AS chosen`

// Book implements storage.Store. Under the lock, no other call adds a ticket or gives a room an owner.
func (s *Store) Book(ctx context.Context, b storage.Booking) (storage.RoomID, storage.Owner, error) {
	size := int64(b.RoomSize)
	if size <= 0 {
		size = math.MaxInt64
	}
	room := storage.RoomID{Name: b.Name}
	var owner storage.Owner
	var listed, hasRooms, booked, owned bool
	err := s.write(ctx, joinLane, func(t *tx) {
		t.row = ticketRow(b.Ticket)
		s.lock(t, membership)
		t.one(&listed, `SELECT `+groupRoom+` IS NOT NULL OR EXISTS (SELECT 1 FROM offers JOIN nodes ON id = node WHERE map = $1 AND NOT draining)
			FROM nodes WHERE id = $4`, with(b.Name, b.Ticket, b.Group, s.node), &hasRooms)
		t.one(&booked, `INSERT INTO tickets (map, id, group_name, node, instance)
			SELECT $1, $2, $3, nodes.id, instance FROM nodes, `+ticketRoom+` WHERE nodes.id = $5
			ON CONFLICT (id) DO UPDATE SET map = $1, group_name = $3, node = $5, instance = excluded.instance RETURNING 1`,
			with(b.Name, b.Ticket, b.Group, size, s.node, ","+strings.Trim(toJSON(b.Avoid), "[]")+","))
		const held = `SELECT instance FROM tickets WHERE map = $1 AND id = $2 AND group_name = $3 AND node = $4`
		args := with(b.Name, b.Ticket, b.Group, s.node)
		assign(t, held, args...)
		t.one(&owned, `SELECT instance, id, protocol FROM rooms JOIN nodes ON id = node WHERE name = $1 || '#' || (`+held+`)`,
			args, &room.Instance, &owner.Node, &owner.Protocol)
	})
	switch {
	case err != nil:
	case !listed:
		err = storage.ErrEvicted
	case owned:
		return room, owner, nil
	case booked: // to drain a node or release a room takes no lock
		err = errors.New("the room lost its node while it was booked")
	case hasRooms:
		err = storage.ErrFull
	default:
		err = storage.ErrNoNode
	}
	return storage.RoomID{}, storage.Owner{}, err
}

// Return implements storage.Store.
func (s *Store) Return(ctx context.Context, tickets []string) error {
	tickets = slices.DeleteFunc(slices.Clone(tickets), func(id string) bool { return isBadText(id) })
	return s.write(ctx, joinLane, func(t *tx) {
		t.row = row{name: "tickets"}
		t.exec(`DELETE FROM tickets WHERE id IN (SELECT value ->> 0 FROM `+s.elements+`($1))`, table(tickets, func(id string) []any { return with(id) }))
	})
}
