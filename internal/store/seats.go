package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

// seatHeld is how long a seat waits for its room to take the character in. One
// outlasts that only if a node died or a message was lost on the way.
const seatHeld = 10 * time.Second

var errNoNode = errors.New("no node can take a room now")

// Knows implements host.Store.
func (s *Store) Knows(ctx context.Context, identity string) (known bool, err error) {
	err = s.read(ctx, s.joins, func(t *tx) { known = t.one(`SELECT 1 FROM characters WHERE identity = $1`, with(identity), new(int)) })
	return known, err
}

// Seat implements host.Store.
func (s *Store) Seat(ctx context.Context, a host.Arrival) (seat host.Seat, err error) {
	var owner sql.NullString
	err = s.write(ctx, s.joins, func(t *tx) error {
		var room sql.NullString
		var place world.Place
		newLogins := 0
		if a.Login == 0 {
			newLogins = 1
		}
		// Ids are random so that one statement serves both databases, and fit JavaScript's numbers.
		t.one(`INSERT INTO characters (id, identity, logins, place, traits, medals) VALUES ($1, $2, 1, $3, $4, '[]')
			ON CONFLICT (identity) DO UPDATE SET logins = characters.logins + $5
			RETURNING id, logins, room, place`,
			with(1+rand.Int64N(1<<53-1), a.Identity, toJSON(world.Place{Map: a.Map}), toJSON(world.Traits{Name: a.Name}), newLogins),
			&seat.Character, &seat.Login, &room, fromJSON{&place})
		if a.Login != 0 && a.Login != seat.Login {
			return host.ErrReplaced
		}
		seated := room.Valid &&
			t.one(`SELECT map, instance, node FROM rooms WHERE name = $1`, with(room), &seat.Room.Map, &seat.Room.Instance, &owner)
		if seated && a.Resolve(seat.Room.Map) == seat.Room.Map {
			return nil
		}
		seat.Room, owner = s.chooseRoom(t, a.Resolve(place.Map), place.Instance, a.RoomSize)
		t.exec(`UPDATE characters SET room = $2, seat_expires = `+s.now+` + $3 WHERE id = $1`,
			seat.Character, seat.Room.String(), seatHeld.Milliseconds())
		return nil
	})
	if seat.Node = owner.String; err == nil && !owner.Valid {
		// Apart from the above, since a save locks a room before its characters.
		seat.Node, err = s.assign(ctx, seat.Room)
	}
	return seat, err
}

// chooseRoom takes the preferred instance if it has space, else the first that has, else a new one.
func (s *Store) chooseRoom(t *tx, name string, preferred, size int) (room host.Room, owner sql.NullString) {
	s.lock(t, "map "+name)
	t.exec(`UPDATE characters SET room = NULL, seat_expires = NULL
		WHERE seat_expires < `+s.now+` AND EXISTS (SELECT 1 FROM rooms WHERE name = characters.room AND map = $1)`, name)
	var instance, count int
	seats, owners := map[int]int{}, map[int]sql.NullString{}
	t.each(`SELECT instance, node, (SELECT count(*) FROM characters WHERE room = rooms.name) FROM rooms WHERE map = $1`,
		with(name), with(&instance, &owner, &count), func() { seats[instance], owners[instance] = count, owner })
	room = host.Room{Map: name, Instance: preferred}
	if preferred < 1 || seats[preferred] >= size {
		room.Instance = 1
		for seats[room.Instance] >= size {
			room.Instance++
		}
	}
	owner, exists := owners[room.Instance]
	if !exists {
		t.exec(`INSERT INTO rooms (name, map, instance) VALUES ($1, $2, $3)`, room.String(), name, room.Instance)
	}
	return room, owner
}

// assign gives a room that has no owner to the node with the fewest players, and returns its owner.
func (s *Store) assign(ctx context.Context, room host.Room) (string, error) {
	var owner sql.NullString
	err := s.write(ctx, s.joins, func(t *tx) error {
		s.lock(t, "assign") // or rooms that open together would all see the same node as the least loaded
		t.one(`UPDATE rooms SET node = COALESCE(node, (
				SELECT id FROM nodes WHERE NOT draining AND expires > `+s.now+`
				ORDER BY (SELECT count(*) FROM rooms r JOIN characters c ON c.room = r.name WHERE r.node = nodes.id), id LIMIT 1))
			WHERE name = $1 RETURNING node`, with(room.String()), &owner)
		return nil
	})
	if err == nil && !owner.Valid {
		err = errNoNode
	}
	return owner.String, err
}

// Occupied implements host.Store.
func (s *Store) Occupied(ctx context.Context) (mine []host.Room, err error) {
	var orphans []host.Room
	err = s.read(ctx, s.saves, func(t *tx) {
		var room host.Room
		var owner sql.NullString
		t.each(`SELECT map, instance, node FROM rooms WHERE (node IS NULL OR node = $1)
			AND EXISTS (SELECT 1 FROM characters WHERE room = rooms.name AND seat_expires IS NULL)`,
			with(s.node), with(&room.Map, &room.Instance, &owner), func() {
				if owner.Valid {
					mine = append(mine, room)
				} else {
					orphans = append(orphans, room)
				}
			})
	})
	for i := 0; err == nil && i < len(orphans); i++ {
		var owner string
		if owner, err = s.assign(ctx, orphans[i]); owner == s.node {
			mine = append(mine, orphans[i])
		}
	}
	return mine, err
}

func toJSON(value any) string {
	text, _ := json.Marshal(value) // the types stored here cannot fail
	return string(text)
}

// fromJSON scans a column of JSON text.
type fromJSON struct{ into any }

func (f fromJSON) Scan(column any) error {
	var text sql.NullString
	if err := text.Scan(column); err != nil || !text.Valid {
		return err
	}
	return json.Unmarshal([]byte(text.String), f.into)
}
