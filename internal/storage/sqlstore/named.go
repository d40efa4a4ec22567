package sqlstore

import (
	"context"
	"errors"
	"strings"

	"github.com/tilewire/tilewire/internal/storage"
)

// namedTakers joins the nodes that can take a named room, of the type that an expression gives, with their offers of it.
func namedTakers(roomType string) string {
	return `nodes JOIN offers ON offers.node = nodes.id WHERE offers.map = ` + roomType + ` AND NOT draining`
}

// namedTaker is a table of at most one row: the best of namedTakers for a call of the node $2. It needs
// a share of the lock of membership, so that the node is still listed when a room's row refers to it.
func namedTaker(roomType string) string {
	return `(SELECT id FROM ` + namedTakers(roomType) + ` ORDER BY reachable DESC, generation DESC, id <> $2, id LIMIT 1) AS best`
}

// hasTaker is the condition that a node can take a named room of the type $1.
var hasTaker = `EXISTS (SELECT 1 FROM ` + namedTakers(`$1`) + `)`

// takingOwnerless ends an INSERT of a room that may exist.
const takingOwnerless = `ON CONFLICT (name) DO UPDATE SET node = excluded.node, opened = FALSE WHERE named_rooms.node IS NULL`

// namedID undoes RoomID.String.
func namedID(name string) (room storage.RoomID) {
	room.Name, room.Key, _ = strings.Cut(name, "/")
	return room
}

// placing is a call that gives a named room an owner.
type placing struct {
	room  storage.RoomID // or another of its type
	run   func(*tx)
	name  string // an expression of $2, for the name of the room that run has chosen
	arg   any    // $2
	makes bool   // run makes the room if there is none
}

// place starts again if the room is released or deleted between its statements, as a call that finds an owner waits for no save.
func (s *Store) place(ctx context.Context, p placing) (storage.RoomID, storage.Owner, error) {
	const attempts = 5
	for range attempts {
		var name string
		var owner storage.Owner
		var mayOpen bool
		err := s.write(ctx, joinLane, func(t *tx) {
			t.row = roomRow(p.room)
			s.share(t, membership)
			p.run(t)
			t.scan(`SELECT COALESCE(name, ''), COALESCE(id, ''), COALESCE(protocol, ''), `+hasTaker+`
				FROM (SELECT 1) AS one LEFT JOIN named_rooms ON name = `+p.name+` LEFT JOIN nodes ON id = node`,
				with(p.room.Name, p.arg), &name, &owner.Node, &owner.Protocol, &mayOpen)
		})
		switch {
		case err != nil:
		case owner.Node != "":
			return namedID(name), owner, nil
		case name == "" && !p.makes:
			err = storage.ErrNoRoom
		case !mayOpen:
			err = storage.ErrNoNode
		default:
			continue
		}
		return storage.RoomID{}, storage.Owner{}, err
	}
	return storage.RoomID{}, storage.Owner{}, errors.New("the room keeps losing its owner while it is assigned")
}

// upsertNamed gives an owner to the room whose name a query selects, unless it has one. If there is no such room
// and its name is that of fresh, it makes it with an entry. The query's own arguments are from $7.
func (s *Store) upsertNamed(t *tx, fresh storage.RoomID, entry storage.Entry, wanted string, more ...any) {
	number := s.nextNumber(t)
	t.exec(`INSERT INTO named_rooms (name, type, born, node, is_public, labels, size)
		SELECT wanted.name, $1, `+number+`, best.id, $4, $5, $6 FROM (`+wanted+`) AS wanted, `+namedTaker(`$1`)+`
		WHERE COALESCE((SELECT node IS NULL FROM named_rooms WHERE name = wanted.name), wanted.name = $3) `+takingOwnerless,
		append(with(fresh.Name, s.node, fresh.String(), entry.Public, labelsText(entry.Labels), max(entry.Size, 0)), more...)...)
}

func (s *Store) assignNamed(ctx context.Context, room storage.RoomID) (storage.Owner, error) {
	if err := room.CheckNamed(); err != nil {
		return storage.Owner{}, err
	}
	return s.assigns.do(ctx, room, func() (storage.Owner, error) {
		_, owner, err := s.place(ctx, placing{room: room, name: `$2`, arg: room.String(), makes: true, run: func(t *tx) {
			s.upsertNamed(t, room, storage.Entry{}, `SELECT CAST($3 AS TEXT) AS name`)
		}})
		return owner, err
	})
}

// Find implements storage.Store.
func (s *Store) Find(ctx context.Context, room storage.RoomID) (storage.Owner, error) {
	if room.CheckNamed() != nil {
		return storage.Owner{}, storage.ErrNoRoom
	}
	_, owner, err := s.place(ctx, placing{room: room, name: `$2`, arg: room.String(), run: func(t *tx) {
		t.exec(`UPDATE named_rooms SET node = best.id, opened = FALSE FROM `+namedTaker(`$1`)+` WHERE name = $3 AND `+ownerOfRow+` = ''`,
			room.Name, s.node, room.String())
	}})
	return owner, err
}

// opened is the result of opening a named room.
type opened struct {
	epoch      int64
	checkpoint []byte
}

// startEpoch is the part of an UPDATE that opens a named room.
func (s *Store) startEpoch(t *tx) string {
	return `SET epoch = ` + s.nextNumber(t) + `, serial = 0, opened = TRUE, due = 0`
}

func (s *Store) openNamed(ctx context.Context, room storage.RoomID) (storage.Opening, storage.State, error) {
	if room.CheckNamed() != nil {
		return storage.Opening{}, storage.State{}, storage.ErrNotOwner
	}
	o, err := s.opens.do(ctx, room, func() (o opened, err error) {
		var owned bool
		var epoch int64
		err = s.write(ctx, roomLane, func(t *tx) {
			t.row = roomRow(room)
			t.one(&owned, `UPDATE named_rooms `+s.startEpoch(t)+` WHERE name = $1 AND `+ownerOfRow+` = $2 RETURNING epoch`, with(room.String(), s.node), &epoch)
			s.snapshot(t)
			t.scan(`SELECT epoch, checkpoint FROM named_rooms WHERE name = $1 AND `+ownerOfRow+` = $2`, with(room.String(), s.node), &o.epoch, &o.checkpoint)
		})
		return o, unless(owned && o.epoch == epoch, err, storage.ErrNotOwner)
	})
	if err != nil {
		return storage.Opening{}, storage.State{}, err
	}
	return storage.Opening{Room: room, Epoch: o.epoch}, storage.State{Checkpoint: o.checkpoint}, nil
}
