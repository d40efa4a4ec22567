package memstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tilewire/tilewire/internal/storage"
)

type ticket struct {
	node  string
	group groupID
	room  *room
}

// groupID is a Booking's Name and Group.
type groupID struct{ name, group string }

// group exists for as long as it has tickets.
type group struct {
	room    *room
	tickets int
}

func (s *store) Book(ctx context.Context, b storage.Booking) (storage.RoomID, storage.Owner, error) {
	if err := s.begin(ctx); err != nil {
		return storage.RoomID{}, storage.Owner{}, err
	}
	defer s.mu.Unlock()
	if !storage.IsText(b.Ticket, b.Name, b.Group) {
		return storage.RoomID{}, storage.Owner{}, &storage.RowError{Row: fmt.Sprintf("tickets id=%q", b.Ticket), Err: storage.ErrNotText}
	}
	if s.nodes[s.id] == nil {
		return storage.RoomID{}, storage.Owner{}, storage.ErrEvicted
	}
	taker, id := s.bestNode(b.Name), groupID{b.Name, b.Group}
	earlier, repeated := s.takeTicket(b.Ticket) // so that it does not stand in its own way
	r := earlier.room
	if !repeated || earlier.group != id || r.owner.Node == "" && taker == nil || r.owner.Node != "" && slices.Contains(b.Avoid, r.id.Instance) {
		var err error
		if r, err = s.place(b, taker != nil); err != nil {
			if repeated {
				s.putTicket(b.Ticket, earlier)
			}
			return storage.RoomID{}, storage.Owner{}, err
		}
	}
	if r.owner.Node == "" {
		r.owner = taker.asOwner()
	}
	s.putTicket(b.Ticket, ticket{node: s.id, group: id, room: r})
	return r.id, r.owner, nil
}

// place finds the room for a new ticket. It has an owner, unless mayOpen says that a node can take one more.
func (db *DB) place(b storage.Booking, mayOpen bool) (*room, error) {
	if g, exists := db.groups[groupID{b.Name, b.Group}]; exists {
		if !g.room.hasSpace(b.RoomSize) || g.room.owner.Node == "" && !mayOpen {
			return nil, storage.ErrFull
		}
		return g.room, nil
	}
	size := b.RoomSize
	if b.Group != "" {
		size = 1 // a new group first looks for an empty room
	}
	if r := db.openRoom(b, size); r != nil {
		return r, nil
	}
	if mayOpen {
		return db.newRoom(b.Name, size), nil
	}
	if r := db.openRoom(b, b.RoomSize); r != nil {
		return r, nil
	}
	for _, n := range db.nodes {
		if !n.Draining && n.hasOffer(b.Name) {
			return nil, storage.ErrFull
		}
	}
	return nil, storage.ErrNoNode
}

// openRoom returns the open room with fewer than size tickets that suits a booking best, or nil.
func (db *DB) openRoom(b storage.Booking, size int) *room {
	var open []*room
	for id, r := range db.rooms {
		if n := db.nodes[r.owner.Node]; id.Name == b.Name && n != nil && !n.Draining && r.hasSpace(size) && !slices.Contains(b.Avoid, id.Instance) {
			open = append(open, r)
		}
	}
	if len(open) == 0 {
		return nil
	}
	return slices.MinFunc(open, func(x, y *room) int {
		byLoad := x.tickets - y.tickets
		if b.Group == "" {
			byLoad = -byLoad
		}
		return cmp.Or(compareBools(db.nodes[y.owner.Node].Reachable, db.nodes[x.owner.Node].Reachable), byLoad, x.id.Instance-y.id.Instance)
	})
}

// newRoom returns the lowest instance that has no owner, and fewer than size tickets.
func (db *DB) newRoom(name string, size int) *room {
	for id := (storage.RoomID{Name: name, Instance: 1}); ; id.Instance++ {
		if r := db.room(id); r.owner.Node == "" && r.hasSpace(size) {
			return r
		}
	}
}

func (r *room) hasSpace(size int) bool { return size <= 0 || r.tickets < size }

func (s *store) Return(ctx context.Context, tickets []string) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	for _, id := range tickets {
		s.takeTicket(id)
	}
	return nil
}

func (db *DB) putTicket(id string, t ticket) {
	db.tickets[id] = t
	t.room.tickets++
	if t.group.group != "" {
		db.groups[t.group] = group{t.room, db.groups[t.group].tickets + 1}
	}
}

// takeTicket undoes putTicket, if there is such a ticket.
func (db *DB) takeTicket(id string) (t ticket, found bool) {
	if t, found = db.tickets[id]; !found {
		return t, false
	}
	delete(db.tickets, id)
	t.room.tickets--
	if g := db.groups[t.group]; g.tickets > 1 {
		db.groups[t.group] = group{g.room, g.tickets - 1}
	} else {
		delete(db.groups, t.group)
	}
	return t, true
}
