package sqlstore

import (
	"cmp"
	"context"
	"slices"

	"github.com/tilewire/tilewire/internal/storage"
)

// takers joins the nodes that can take one more room of the map $1 with their offers of it.
const takers = `nodes JOIN offers ON offers.node = nodes.id WHERE offers.map = $1 AND NOT draining
	AND (room_limit = 0 OR room_limit > (SELECT count(*) FROM rooms r WHERE r.node = nodes.id AND r.map = $1))`

// assign gives an owner to the instance of the map $1 that a query selects, unless it has one. It needs
// the lock of membership, or rooms that open together would all see the same node as the least loaded.
func assign(t *tx, instance string, args ...any) {
	t.exec(`INSERT INTO rooms (name, map, instance, node) SELECT $1 || '#' || instance, $1, instance, id
		FROM (`+instance+`) AS wanted, (SELECT id FROM `+takers+` ORDER BY reachable DESC, generation DESC,
			(SELECT count(*) FROM rooms r JOIN characters c ON c.room = r.name WHERE r.node = nodes.id),
			(SELECT count(*) FROM rooms r WHERE r.node = nodes.id AND r.map = $1
				AND (room_limit > 0 OR EXISTS (SELECT 1 FROM tickets WHERE tickets.map = $1 AND tickets.instance = r.instance))),
			id LIMIT 1) AS best
		WHERE NOT EXISTS (SELECT 1 FROM rooms WHERE name = $1 || '#' || wanted.instance AND node IS NOT NULL)
		ON CONFLICT (name) DO UPDATE SET node = excluded.node`, args...)
}

// Assign implements storage.Store.
func (s *Store) Assign(ctx context.Context, room storage.RoomID) (owner storage.Owner, err error) {
	if room.IsNamed() {
		return s.assignNamed(ctx, room)
	}
	var owned, exists bool
	err = s.write(ctx, clusterLane, func(t *tx) {
		t.row = roomRow(room)
		s.lock(t, membership)
		wanted := `SELECT CAST($2 AS BIGINT) AS instance`
		if room.IsPrivate() {
			s.share(t, privateRooms)
			wanted = `SELECT instance FROM rooms WHERE map = $1 AND instance = $2`
			t.one(&exists, wanted, with(room.Name, room.Instance))
		}
		assign(t, wanted, room.Name, room.Instance)
		t.one(&owned, `SELECT id, protocol FROM rooms JOIN nodes ON id = node WHERE name = $1`, with(room.String()), &owner.Node, &owner.Protocol)
	})
	err = unless(exists || !room.IsPrivate(), err, storage.ErrNoRoom)
	if err := unless(owned, err, storage.ErrNoNode); err != nil {
		return storage.Owner{}, err
	}
	return owner, nil
}

// StoredMaps lists, in order, the maps that have a room.
func (s *Store) StoredMaps(ctx context.Context) (names []string, err error) {
	err = s.read(ctx, joinLane, func(t *tx) {
		var name string
		t.each(`SELECT DISTINCT map FROM rooms ORDER BY map`, nil, with(&name), func() { names = append(names, name) })
	})
	return names, err
}

// Directory implements storage.Store.
func (s *Store) Directory(ctx context.Context) (list []storage.Listing, err error) {
	const occupied = `(EXISTS (SELECT 1 FROM characters WHERE room = rooms.name AND seat_expires IS NULL)
		OR EXISTS (SELECT 1 FROM letters WHERE type = '` + toRoom + `' AND room = rooms.name))`
	var addressees []addressee
	err = s.read(ctx, leaseLane, func(t *tx) {
		s.preferIndexes(t)
		var l storage.Listing
		var instance, epoch integer // one damaged row must not hide the others
		t.each(`SELECT map, instance, epoch, COALESCE(id, ''), COALESCE(protocol, ''), `+occupied+`
			FROM rooms LEFT JOIN nodes ON id = node
			WHERE id IS NOT NULL OR (`+occupied+` AND EXISTS (SELECT 1 FROM offers WHERE offers.map = rooms.map))`, nil,
			with(&l.Room.Name, &instance, &epoch, &l.Owner.Node, &l.Owner.Protocol, &l.Occupied), func() {
				if l.Room.Instance, l.Epoch = int(instance.n), epoch.n; areWhole(instance) {
					list = append(list, l)
				}
			})
		s.readDue(t, &list)
		readAddressees(t, &addressees)
	})
	if err != nil {
		return nil, err
	}
	for _, a := range addressees {
		if !a.exists && a.isOffered && a.mayReceive() {
			list = append(list, storage.Listing{Opening: storage.Opening{Room: a.room}, Occupied: true})
		}
	}
	slices.SortFunc(list, storage.CompareListings)
	return list, nil
}

// Open implements storage.Store.
func (s *Store) Open(ctx context.Context, room storage.RoomID) (storage.Opening, storage.State, error) {
	if room.IsNamed() {
		return s.openNamed(ctx, room)
	}
	opening, name := storage.Opening{Room: room}, room.String()
	var state storage.State
	var opened bool
	var epochRead int64
	err := s.write(ctx, roomLane, func(t *tx) {
		t.row = roomRow(room)
		t.one(&opened, `UPDATE rooms SET epoch = epoch + 1, serial = 0, closed = NULL WHERE name = $1 AND node = $2 RETURNING epoch`, with(name, s.node), &opening.Epoch)
		s.snapshot(t)
		t.scan(`SELECT epoch, checkpoint FROM rooms WHERE name = $1`, with(name), &epochRead, &state.Checkpoint)
		readCharacters(t, &state.Characters, `room = $1 AND seat_expires IS NULL`, name)
		readGround(t, &state.Ground, name)
		readMarks(t, &state.Marks, name)
	})
	if err := unless(opened && epochRead == opening.Epoch, err, storage.ErrNotOwner); err != nil {
		return storage.Opening{}, storage.State{}, err
	}
	return opening, state, nil
}

// ownerOfRow is the column "node" in a form that no index serves. PostgreSQL's statistics say that a new node
// has no rooms, so it would look for one room among all of that node's.
const ownerOfRow = `COALESCE(node, '')`

func tableOf(room storage.RoomID) string {
	if room.IsNamed() {
		return "named_rooms"
	}
	return "rooms"
}

// isLatest finds the row of the room whose latest opening is the one given, with the arguments of Store.fence. While a
// transaction has locked it, no other node can take the room.
const isLatest = `name = $1 AND ` + ownerOfRow + ` = $2 AND epoch = $3`

func (s *Store) fence(opening storage.Opening, more ...any) []any {
	return append(with(opening.Room.String(), s.node, opening.Epoch), more...)
}

// Enter implements storage.Store.
func (s *Store) Enter(ctx context.Context, opening storage.Opening, characters []int64) ([]storage.Character, error) {
	var entered []storage.Character
	var letters []storage.Letter
	var holds bool
	err := s.write(ctx, roomLane, func(t *tx) {
		t.row = roomRow(opening.Room)
		t.one(&holds, `SELECT 1 FROM `+tableOf(opening.Room)+` WHERE `+isLatest+s.forUpdate, s.fence(opening))
		for _, id := range characters {
			t.row = characterRow(id)
			t.exec(`UPDATE characters SET seat_expires = NULL
				WHERE id = $4 AND seat_expires IS NOT NULL AND room = (SELECT name FROM rooms WHERE `+isLatest+`)`, s.fence(opening, id)...)
		}
		t.row = roomRow(opening.Room)
		s.snapshot(t)
		hasEntered, args := `room = $1 AND seat_expires IS NULL AND id IN (`+s.numbersIn(`$2`)+`)`, with(opening.Room.String(), listOf(characters))
		readCharacters(t, &entered, hasEntered, args...)
		s.readWelcome(t, &letters, hasEntered, args...)
	})
	if err := unless(holds, err, storage.ErrNotOwner); err != nil {
		return nil, err
	}
	for _, letter := range letters {
		i, _ := slices.BinarySearchFunc(entered, letter.Character, func(c storage.Character, id int64) int { return cmp.Compare(c.ID, id) })
		entered[i].Letters = append(entered[i].Letters, letter)
	}
	return entered, nil
}

// Release implements storage.Store.
func (s *Store) Release(ctx context.Context, opening storage.Opening) error {
	var holds bool
	err := s.write(ctx, roomLane, func(t *tx) {
		t.row = roomRow(opening.Room)
		t.one(&holds, `UPDATE `+tableOf(opening.Room)+` SET node = NULL WHERE `+isLatest+` RETURNING 1`, s.fence(opening))
	})
	return unless(holds, err, storage.ErrNotOwner)
}

// readCharacters fails for no damaged character: a column that is not a number gives it a Login of 0, a Slot of -1 or a Count of 0.
func readCharacters(t *tx, list *[]storage.Character, where string, args ...any) {
	var c storage.Character
	var login, worn, slot, item, count integer
	var data string
	index := map[int64]int{}
	t.each(`SELECT id, logins, place, traits, medals FROM characters WHERE `+where+` ORDER BY id`, args,
		with(&c.ID, &login, &c.Place, &c.Traits, &c.Medals), func() {
			c.Login, index[c.ID] = login.n, len(*list)
			*list = append(*list, c)
		})
	t.each(`SELECT id, worn, slot, item, count, data FROM characters JOIN carried_items ON character_id = id WHERE `+where+` ORDER BY id, worn, slot`, args,
		with(&c.ID, &worn, &slot, &item, &count, &data), func() {
			carried := storage.CarriedItem{Worn: worn.n == 1, Slot: int(slot.n), Item: int(item.n), Count: int(count.n), Data: data}
			if !areWhole(worn, slot) || worn.n != 0 && worn.n != 1 {
				carried.Slot = -1
			}
			if !areWhole(item, count) {
				carried.Count = 0
			}
			owner := &(*list)[index[c.ID]]
			owner.Items = append(owner.Items, carried)
		})
}

func readGround(t *tx, list *[]storage.GroundItem, room string) {
	var id, item, count integer
	var detail []byte
	t.each(`SELECT id, item, count, detail FROM ground_items WHERE room = $1 ORDER BY id`, with(room), with(&id, &item, &count, &detail), func() {
		if !areWhole(id, item, count) {
			t.fail(groundRow(room, id).refused(errNotInteger))
		}
		*list = append(*list, storage.GroundItem{ID: int(id.n), Item: int(item.n), Count: int(count.n), Detail: detail})
	})
}

func readMarks(t *tx, list *[]storage.Mark, room string) {
	var object, number, until integer
	t.each(`SELECT object, number, until_micros FROM spent_origins WHERE room = $1 ORDER BY object, number`, with(room), with(&object, &number, &until), func() {
		if !areWhole(object, number, until) {
			t.fail(markRow(room, object, number).refused(errNotInteger))
		}
		*list = append(*list, storage.Mark{Object: int(object.n), Index: int(number.n), Until: until.n})
	})
}
