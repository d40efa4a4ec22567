package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/internal/storage"
)

// Login implements storage.Store.
func (s *Store) Login(ctx context.Context, identity string) (storage.Login, error) {
	login, err := s.login(ctx, identity)
	if err != nil || login.Number > login.Latest {
		return login, err
	}
	// Logical replication, for one, copies the tables without the sequence.
	if err := s.catchUpLogins(ctx); err != nil {
		return storage.Login{}, err
	}
	return s.login(ctx, identity)
}

func (s *Store) login(ctx context.Context, identity string) (login storage.Login, err error) {
	var id int64
	var latest integer
	var banned bool
	err = s.read(ctx, joinLane, func(t *tx) {
		t.row, t.brief = identityRow(identity), true
		t.scan(`SELECT id, logins, `+s.isBanned()+` FROM characters WHERE identity = $1`, with(identity), &id, &latest, &banned)
		s.nextLogin(t, &login.Number)
	})
	if err == nil && banned {
		err = s.checkBan(ctx, identity)
	}
	if err != nil {
		return storage.Login{}, err
	}
	if !areWhole(latest) {
		err = characterRow(id).refused(errNotInteger)
	}
	login.Latest = latest.n
	return login, err
}

// keepsSeat is the condition under which a row of characters stays where it is seated.
const keepsSeat = `EXISTS (SELECT 1 FROM rooms WHERE rooms.name = characters.room
	AND (rooms.node IS NOT NULL OR EXISTS (SELECT 1 FROM offers WHERE offers.map = rooms.map)))`

// freeInstance is a table of one row: the instance of the map $1 that has fewer
// than $3 seats. It is $2 if that has fewer than a factor times as many, else the first that has, else a new one.
func freeInstance(factor int) string {
	return fmt.Sprintf(`(
	WITH filled AS (SELECT instance FROM rooms WHERE map = $1 AND instance < %d
		AND (SELECT count(*) FROM characters WHERE room = rooms.name) >= CAST($3 AS BIGINT) * CASE WHEN instance = $2 THEN %d ELSE 1 END)
	SELECT $1 || '#' || instance AS name, instance
	FROM (SELECT CAST($2 AS BIGINT) AS instance UNION SELECT 1 UNION SELECT instance + 1 FROM filled) AS candidates
	WHERE instance >= 1 AND instance NOT IN (SELECT instance FROM filled)
	ORDER BY instance <> $2, instance LIMIT 1) AS free`, storage.FirstPrivate, factor)
}

// arriving is an arrival, and its character as it was read.
type arriving struct {
	storage.Arrival
	id        int64
	exists    bool
	keepsSeat bool
	room      string // empty if it has no seat
	place     string
	bound     storage.Place // where to seat it, unless it keeps its seat

	leavesLapsed bool // others' lapsed reservations are not to be dropped
}

// uniqueName returns the folded name that no other character may have, or "".
func (c *arriving) uniqueName() string {
	if !c.UniqueName {
		return ""
	}
	return storage.Fold(c.Name)
}

var lapsedRows = row{name: "characters whose reservations have lapsed"}

// Seat implements storage.Store. It reads the character, and then writes it if it is still
// as it was read, so that neither its row nor its map is locked during a round trip.
func (s *Store) Seat(ctx context.Context, a storage.Arrival) (storage.Seat, error) {
	const attempts = 5
	for range attempts {
		c, err := s.find(ctx, a)
		if err != nil {
			return storage.Seat{}, err
		}
		seat, unchanged, err := s.seat(ctx, c)
		if fault, ok := errors.AsType[*storage.RowError](err); ok && fault.Row == lapsedRows.name {
			c.leavesLapsed = true // another character's fault must not keep this one out
			seat, unchanged, err = s.seat(ctx, c)
		}
		if err != nil {
			return storage.Seat{}, err
		}
		if unchanged {
			return seat, nil
		}
	}
	return storage.Seat{}, errors.New("the character keeps changing while it is seated")
}

func (s *Store) find(ctx context.Context, a storage.Arrival) (*arriving, error) {
	// Ids are random so that one statement serves both databases, and fit JavaScript's numbers.
	c := &arriving{Arrival: a, id: 1 + rand.Int64N(1<<53-1), place: toJSON(map[string]string{"map": a.Start})}
	var listed, banned, nameIsTaken bool
	var latest integer
	err := s.read(ctx, joinLane, func(t *tx) {
		t.row, t.brief = identityRow(a.Identity), true
		t.one(&listed, `SELECT 1 FROM nodes WHERE id = $1`, with(s.node))
		t.one(&c.exists, `SELECT id, logins, COALESCE(room, ''), place, `+keepsSeat+`, `+s.isBanned()+` FROM characters WHERE identity = $1`,
			with(a.Identity), &c.id, &latest, &c.room, &c.place, &c.keepsSeat, &banned)
		if name := c.uniqueName(); name != "" {
			t.one(&nameIsTaken, `SELECT 1 FROM characters WHERE folded_name = $1 AND identity <> $2 LIMIT 1`, with(name, a.Identity))
		}
	})
	if err = unless(listed, err, storage.ErrEvicted); err == nil && banned {
		err = s.checkBan(ctx, a.Identity)
	}
	switch {
	case err != nil:
		return nil, err
	case !c.exists && a.Known:
		return nil, storage.ErrNoCharacter
	case !c.exists && nameIsTaken:
		return nil, storage.ErrNameTaken
	case !areWhole(latest):
		return nil, characterRow(c.id).refused(errNotInteger)
	case latest.n > a.Login:
		return nil, storage.ErrReplaced
	}
	if c.bound, err = storage.ReadPlace([]byte(c.place)); err != nil {
		return nil, characterRow(c.id).refused(err)
	}
	if !c.keepsSeat {
		c.bound, err = s.reachable(ctx, c.bound, a.Fallback)
	}
	return c, err
}

// reachable returns a place, or what stands in for it if it cannot be had.
func (s *Store) reachable(ctx context.Context, p storage.Place, fallback string) (storage.Place, error) {
	if p.IsPrivate() {
		if may, err := s.mayEnter(ctx, p); may || err != nil {
			return p, err
		}
		p = p.Outside()
	}
	if p.Map == fallback {
		return p, nil
	}
	_, offered, err := s.Offered(ctx, p.Map)
	if !offered {
		p.Map = fallback
	}
	return p, err
}

func (s *Store) seat(ctx context.Context, c *arriving) (seat storage.Seat, unchanged bool, err error) {
	err = s.write(ctx, joinLane, func(t *tx) {
		if t.row = characterRow(c.id); !c.exists {
			t.row = identityRow(c.Identity)
		}
		if c.keepsSeat {
			t.one(&unchanged, `UPDATE characters SET logins = $2, seat_expires = CASE WHEN seat_expires IS NOT NULL THEN `+s.reservationEnd()+` END
				WHERE id = $1 AND logins <= $2 AND room = $3 AND EXISTS (SELECT 1 FROM nodes WHERE nodes.id = $4) RETURNING 1`,
				with(c.id, c.Login, c.room, s.node))
		} else {
			s.reserve(t, c, &unchanged)
		}
		t.scan(`SELECT characters.id, map, instance, COALESCE(node, ''), COALESCE(protocol, '')
			FROM characters JOIN rooms ON rooms.name = room LEFT JOIN nodes ON nodes.id = node WHERE characters.id = $1`,
			with(c.id), &seat.Character, &seat.Room.Name, &seat.Room.Instance, &seat.Owner.Node, &seat.Owner.Protocol)
	})
	return seat, unchanged, err
}

func (s *Store) reservationEnd() string {
	return fmt.Sprintf("(%s + %d)", s.now, storage.ReservationPeriod.Milliseconds())
}

// reserve gives a character a new seat.
func (s *Store) reserve(t *tx, c *arriving, unchanged *bool) {
	var chosen string
	var args []any
	if c.bound.IsPrivate() {
		chosen, args = s.choosePrivate(t, c.bound)
	} else {
		chosen, args = s.choosePublic(t, c)
	}
	const listed = `EXISTS (SELECT 1 FROM nodes WHERE nodes.id = $4)`
	args = slices.Concat(args, with(s.node, c.id, c.Login, c.place))
	if c.exists {
		t.one(unchanged, `UPDATE characters SET logins = $6, room = chosen.name, seat_expires = `+s.reservationEnd()+` FROM (SELECT name FROM `+chosen+`) AS chosen
			WHERE id = $5 AND logins <= $6 AND CAST(place AS TEXT) = $7 AND COALESCE(room, '') = $8 AND NOT `+keepsSeat+` AND `+listed+`
			RETURNING 1`, append(args, c.room))
		return
	}
	unique := c.uniqueName()
	if unique != "" {
		s.lock(t, "name "+unique)
	}
	// A node of an older format would not say that a guest has played, so none is swept that was made beside one.
	const allMarkGuests = `NOT EXISTS (SELECT 1 FROM nodes WHERE nodes.id NOT IN (SELECT node FROM node_formats))`
	t.one(unchanged, `INSERT INTO characters (id, logins, place, identity, traits, medals, room, seat_expires, display_name, folded_name, unplayed_since)
		SELECT $5, $6, $7, $8, $9, '[]', name, `+s.reservationEnd()+`, $10, $11, CASE WHEN $12 AND `+allMarkGuests+` THEN `+s.now+` END
		FROM `+chosen+` WHERE `+listed+` AND NOT ($13 AND EXISTS (SELECT 1 FROM characters WHERE folded_name = $11))
		ON CONFLICT DO NOTHING RETURNING 1`,
		append(args, c.Identity, string(c.Traits), storage.ListedName(c.Name), storage.Fold(c.Name), strings.HasPrefix(c.Identity, storage.GuestPrefix), unique != ""))
}

// choosePublic makes a character's room if need be, and returns a table of its name, with that table's three arguments.
// Under the map's lock, seats can only be freed, so the room that a later statement finds in the table exists.
func (s *Store) choosePublic(t *tx, c *arriving) (chosen string, args []any) {
	s.lock(t, "map "+c.bound.Map)
	if own := t.row; !c.leavesLapsed {
		t.row = lapsedRows
		s.dropLapsedReservations(t, `map = $1`, c.bound.Map)
		t.row = own
	}
	chosen, args = freeInstance(c.bound.Fill()), with(c.bound.Map, c.bound.Instance, max(c.RoomSize, 1))
	// Without the WHERE, it would wait for a save to the room.
	t.exec(`INSERT INTO rooms (name, map, instance) SELECT name, $1, instance FROM `+chosen+`
		WHERE NOT EXISTS (SELECT 1 FROM rooms WHERE rooms.name = free.name) ON CONFLICT DO NOTHING`, args...)
	return chosen, args
}

// dropLapsedReservations works on the rooms that meet a condition. It drops those from the far future too, which a clock that was set back has left.
func (s *Store) dropLapsedReservations(t *tx, condition string, args ...any) {
	t.exec(fmt.Sprintf(`UPDATE characters SET room = NULL, seat_expires = NULL WHERE id IN (
		SELECT id FROM characters WHERE seat_expires IS NOT NULL AND abs(seat_expires - %s) > %d
			AND EXISTS (SELECT 1 FROM rooms WHERE name = room AND %s)%s)`,
		s.reservationEnd(), storage.ReservationPeriod.Milliseconds(), condition, s.skipLocked), args...)
}
