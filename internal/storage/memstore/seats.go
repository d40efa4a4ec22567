package memstore

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

type character struct {
	storage.Character
	identity string
	room     *room     // nil if it has no seat
	reserved time.Time // zero unless its seat is a reservation
}

func (c *character) unseat() {
	if c.room != nil {
		delete(c.room.seats, c.ID)
	}
	c.room, c.reserved = nil, time.Time{}
}

func characterError(id int64, err error) error {
	return &storage.RowError{Row: fmt.Sprint("characters id=", id), Character: id, Err: err}
}

func identityError(identity string) error {
	return &storage.RowError{Row: fmt.Sprintf("characters identity=%q", identity), Err: storage.ErrNotText}
}

func (s *store) Login(ctx context.Context, identity string) (login storage.Login, err error) {
	if err := s.begin(ctx); err != nil {
		return login, err
	}
	defer s.mu.Unlock()
	if !isText([]byte(identity)) {
		return login, identityError(identity)
	}
	s.lastLogin++
	login.Number = s.lastLogin
	if c := s.identities[identity]; c != nil {
		login.Latest = c.Login
	}
	return login, nil
}

func (s *store) Seat(ctx context.Context, a storage.Arrival) (storage.Seat, error) {
	if err := s.begin(ctx); err != nil {
		return storage.Seat{}, err
	}
	defer s.mu.Unlock()
	if !isText([]byte(a.Identity), a.Traits) {
		return storage.Seat{}, identityError(a.Identity)
	}
	if s.nodes[s.id] == nil {
		return storage.Seat{}, storage.ErrEvicted
	}
	c := s.identities[a.Identity]
	if c == nil {
		c = s.newCharacter(a)
	}
	if c.Login > a.Login {
		return storage.Seat{}, storage.ErrReplaced
	}
	var bound *storage.RoomID
	if err := json.Unmarshal(c.Place, &bound); err != nil || bound == nil {
		return storage.Seat{}, characterError(c.ID, errors.Join(errors.New("its place cannot be read"), err))
	}
	c.Login = a.Login

	switch {
	case c.room == nil || c.room.owner.Node == "" && !s.isOffered(c.room.id.Name):
		c.unseat()
		if !s.isOffered(bound.Name) {
			bound.Name = a.Fallback
		}
		c.room, c.reserved = s.chooseRoom(*bound, a.RoomSize), time.Now()
		c.room.seats[c.ID] = c
	case !c.reserved.IsZero():
		c.reserved = time.Now()
	}
	return storage.Seat{Character: c.ID, Room: c.room.id, Owner: c.room.owner}, nil
}

func (db *DB) newCharacter(a storage.Arrival) *character {
	place, _ := json.Marshal(map[string]string{"map": a.Start}) // strings cannot fail
	c := &character{identity: a.Identity, Character: storage.Character{
		ID: int64(len(db.characters) + 1), Login: a.Login, Place: place, Traits: bytes.Clone(a.Traits), Medals: []byte("[]"),
	}}
	db.characters[c.ID], db.identities[a.Identity] = c, c
	return c
}

// chooseRoom takes the preferred instance if it has space, else the first that has, else a new one.
func (db *DB) chooseRoom(preferred storage.RoomID, size int) *room {
	for id, r := range db.rooms {
		if id.Name == preferred.Name {
			r.dropLapsedReservations()
		}
	}
	isFull := func(id storage.RoomID) bool { return db.rooms[id] != nil && len(db.rooms[id].seats) >= max(size, 1) }
	id := storage.RoomID{Name: preferred.Name, Instance: preferred.Instance}
	if id.Instance < 1 || isFull(id) {
		for id.Instance = 1; isFull(id); {
			id.Instance++
		}
	}
	return db.room(id)
}

func hasLapsed(reserved time.Time) bool {
	return time.Since(reserved).Abs() > storage.ReservationPeriod
}

func (r *room) dropLapsedReservations() {
	for _, c := range r.seats {
		if !c.reserved.IsZero() && hasLapsed(c.reserved) {
			c.unseat()
		}
	}
}
