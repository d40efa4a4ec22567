package memstore

import (
	"context"

	"github.com/tilewire/tilewire/internal/storage"
)

type node struct {
	storage.Node
	solitary   bool
	generation int // higher for newer Content
	offers     map[string]storage.Offer
}

func (n *node) hasOffer(name string) bool {
	_, found := n.offers[name]
	return found
}

func (n *node) asOwner() storage.Owner { return storage.Owner{Node: n.ID, Protocol: n.Protocol} }

func (s *store) Register(ctx context.Context, p storage.Profile) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	if s.nodes[s.id] == nil {
		for _, other := range s.nodes {
			if p.Solitary || other.solitary {
				return storage.ErrNotAlone
			}
		}
		s.lastStamp++
		s.nodes[s.id] = &node{
			Node:     storage.Node{ID: s.id, Address: p.Address, Content: p.Content, Protocol: p.Protocol, Reachable: true, Stamp: s.lastStamp},
			solitary: p.Solitary, generation: s.generationOf(p.Content),
		}
	}
	offers := map[string]storage.Offer{}
	for _, o := range p.Offers {
		twin := offers[o.Name]
		offers[o.Name] = storage.Offer{Name: o.Name, Entrance: o.Entrance || twin.Entrance, Limit: max(o.Limit, twin.Limit)}
	}
	s.nodes[s.id].offers = offers
	return nil
}

func (db *DB) generationOf(content string) int {
	newest := 0
	for _, n := range db.nodes {
		if n.Content == content {
			return n.generation
		}
		newest = max(newest, n.generation)
	}
	return newest + 1
}

func (s *store) Renew(ctx context.Context, status storage.Status) (storage.Roster, error) {
	if err := s.begin(ctx); err != nil {
		return storage.Roster{}, err
	}
	defer s.mu.Unlock()
	n := s.nodes[s.id]
	if n == nil {
		return storage.Roster{}, storage.ErrEvicted
	}
	s.lastStamp++
	n.Stamp, n.Draining, n.Reachable = s.lastStamp, n.Draining || status.Draining, status.Reachable
	return s.roster(), nil
}

func (s *store) Roster(ctx context.Context) (storage.Roster, error) {
	if err := s.begin(ctx); err != nil {
		return storage.Roster{}, err
	}
	defer s.mu.Unlock()
	return s.roster(), nil
}

func (db *DB) roster() storage.Roster {
	roster := storage.Roster{LastLogin: db.lastLogin}
	for _, n := range sortedValues(db.nodes) {
		roster.Nodes = append(roster.Nodes, n.Node)
	}
	return roster
}

func (s *store) Evict(ctx context.Context, node string, stamp int64) (bool, error) {
	if err := s.begin(ctx); err != nil {
		return false, err
	}
	defer s.mu.Unlock()
	if n := s.nodes[node]; n == nil || n.Stamp != stamp {
		return false, nil
	}
	s.remove(node)
	return true, nil
}

func (s *store) Drain(ctx context.Context, node string) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	if n := s.nodes[node]; n != nil {
		n.Draining = true
	}
	return nil
}

func (s *store) Leave(ctx context.Context) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	s.remove(s.id)
	return nil
}

func (db *DB) remove(node string) {
	delete(db.nodes, node)
	for id, t := range db.tickets {
		if t.node == node {
			db.takeTicket(id)
		}
	}
	for _, rooms := range []map[storage.RoomID]*room{db.rooms, db.named} {
		for _, r := range rooms {
			if r.owner.Node == node {
				r.owner = storage.Owner{}
			}
		}
	}
}

func (s *store) Offered(ctx context.Context, name string) (offer storage.Offer, found bool, err error) {
	if err := s.begin(ctx); err != nil {
		return offer, false, err
	}
	defer s.mu.Unlock()
	for _, n := range s.nodes {
		if o, ok := n.offers[name]; ok {
			offer, found = storage.Offer{Name: name, Entrance: offer.Entrance || o.Entrance}, true
		}
	}
	return offer, found, nil
}

func (db *DB) isOffered(name string) bool {
	for _, n := range db.nodes {
		if n.hasOffer(name) {
			return true
		}
	}
	return false
}
