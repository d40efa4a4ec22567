package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tilewire/tilewire/internal/storage"
)

// membership is the lock of all that adds or removes a node, gives one a room, or books a ticket. Renew does not take it.
// Named rooms are given under a share of it, as their nodes are not chosen by load.
const membership = "nodes"

// leaseEnd is for operators to read. As a Stamp, it is never compared with a clock.
func (s *Store) leaseEnd() string { return fmt.Sprintf("(%s + %d)", s.now, leasePeriod.Milliseconds()) }

// Register implements storage.Store.
func (s *Store) Register(ctx context.Context, p storage.Profile) error {
	var listed bool
	err := s.write(ctx, clusterLane, func(t *tx) {
		t.row = nodeRow(s.node)
		s.lock(t, membership)
		t.exec(`INSERT INTO nodes (id, address, fingerprint, protocol, solitary, reachable, expires, generation)
			SELECT $1, $2, $3, $4, $5, TRUE, `+s.leaseEnd()+`,
				COALESCE((SELECT max(generation) FROM nodes WHERE fingerprint = $3), (SELECT max(generation) + 1 FROM nodes), 1)
			WHERE NOT EXISTS (SELECT 1 FROM nodes WHERE id = $1 OR solitary OR $5)`,
			s.node, p.Address, p.Content, p.Protocol, p.Solitary)
		t.exec(`DELETE FROM node_formats WHERE node = $1 OR node NOT IN (SELECT id FROM nodes)`, s.node)
		t.exec(`INSERT INTO node_formats (node, format) VALUES ($1, $2)`, s.node, len(migrationFiles))
		t.exec(`DELETE FROM offers WHERE node = $1`, s.node)
		t.exec(`INSERT INTO offers (node, map, entrance, room_limit)
			SELECT nodes.id, value ->> 0, count(*) FILTER (WHERE CAST(value ->> 1 AS BOOLEAN)) > 0, max(CAST(value ->> 2 AS BIGINT))
			FROM nodes, `+s.elements+`($2) WHERE nodes.id = $1 GROUP BY 1, 2`,
			s.node, table(p.Offers, func(o storage.Offer) []any { return with(o.Name, o.Entrance, max(o.Limit, 0)) }))
		t.one(&listed, `SELECT 1 FROM nodes WHERE id = $1`, with(s.node))
	})
	return unless(listed, err, storage.ErrNotAlone)
}

// unless returns a transaction's error or else, if its condition did not hold, a denial.
func unless(held bool, err error, denial storage.Denial) error {
	if err == nil && !held {
		return denial
	}
	return err
}

// Renew implements storage.Store.
func (s *Store) Renew(ctx context.Context, status storage.Status) (storage.Roster, error) {
	var listed bool
	var roster storage.Roster
	err := s.write(ctx, leaseLane, func(t *tx) {
		t.row = nodeRow(s.node)
		t.one(&listed, `UPDATE nodes SET draining = draining OR $2, reachable = $3,
			expires = CASE WHEN expires < `+s.leaseEnd()+` - 1 THEN `+s.leaseEnd()+` ELSE expires + 1 END
			WHERE id = $1 RETURNING 1`, with(s.node, status.Draining, status.Reachable))
		s.readRoster(t, &roster)
	})
	return sorted(roster, unless(listed, err, storage.ErrEvicted))
}

// Roster implements storage.Store.
func (s *Store) Roster(ctx context.Context) (storage.Roster, error) {
	var roster storage.Roster
	err := s.read(ctx, leaseLane, func(t *tx) { s.readRoster(t, &roster) })
	return sorted(roster, err)
}

func (s *Store) readRoster(t *tx, roster *storage.Roster) {
	var n storage.Node
	t.row = row{name: "nodes"}
	t.each(`SELECT id, address, fingerprint, protocol, draining, reachable, expires FROM nodes`, nil,
		with(&n.ID, &n.Address, &n.Content, &n.Protocol, &n.Draining, &n.Reachable, &n.Stamp), func() { roster.Nodes = append(roster.Nodes, n) })
	s.lastLogin(t, &roster.LastLogin)
}

// sorted orders a roster here, as the database's order of text depends on its locale.
func sorted(roster storage.Roster, err error) (storage.Roster, error) {
	if err != nil {
		return storage.Roster{}, err
	}
	slices.SortFunc(roster.Nodes, func(a, b storage.Node) int { return cmp.Compare(a.ID, b.ID) })
	return roster, nil
}

// Evict implements storage.Store.
func (s *Store) Evict(ctx context.Context, node string, stamp int64) (bool, error) {
	stalledErr := s.endStalled(ctx) // matters only if a lock is then in the way
	evicted, err := s.remove(ctx, node, `id = $1 AND expires = $2`, stamp)
	if err != nil {
		return false, errors.Join(err, stalledErr)
	}
	return evicted, nil
}

// Leave implements storage.Store.
func (s *Store) Leave(ctx context.Context) error {
	_, err := s.remove(ctx, s.node, `id = $1`)
	return err
}

// remove waits for a node's rooms before it takes the node's row, or a renewal would wait for them too.
func (s *Store) remove(ctx context.Context, node, condition string, more ...any) (removed bool, err error) {
	args := append(with(node), more...)
	err = s.write(ctx, clusterLane, func(t *tx) {
		t.row = nodeRow(node)
		s.lock(t, membership)
		for _, rooms := range []string{"rooms", "named_rooms"} {
			t.exec(`SELECT count(*) FROM (SELECT 1 FROM `+rooms+` WHERE node = (SELECT id FROM nodes WHERE `+condition+`)`+s.forUpdate+`) AS held`, args...)
		}
		t.one(&removed, `DELETE FROM nodes WHERE `+condition+` RETURNING 1`, args)
	})
	return removed, err
}

// Drain implements storage.Store.
func (s *Store) Drain(ctx context.Context, node string) error {
	if isBadText(node) {
		return nil
	}
	return s.write(ctx, clusterLane, func(t *tx) {
		t.row = nodeRow(node)
		t.exec(`UPDATE nodes SET draining = TRUE WHERE id = $1`, node)
	})
}

// Offered implements storage.Store.
func (s *Store) Offered(ctx context.Context, name string) (offer storage.Offer, found bool, err error) {
	if isBadText(name) {
		return offer, false, nil
	}
	err = s.read(ctx, joinLane, func(t *tx) {
		t.brief = true
		t.one(&found, `SELECT map, entrance FROM offers WHERE map = $1 ORDER BY entrance DESC LIMIT 1`, with(name), &offer.Name, &offer.Entrance)
	})
	return offer, found, err
}
