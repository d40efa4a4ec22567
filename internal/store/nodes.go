package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// LeasePeriod is how long a node keeps its rooms after it was last heard from.
const LeasePeriod = 4 * time.Second

// ErrOtherGame refuses a node whose game is not that of the running ones.
var ErrOtherGame = errors.New("a running node has another game")

// Node is a member of the cluster.
type Node struct {
	ID       string `json:"id"`
	Address  string `json:"address"`
	Draining bool   `json:"draining"`
}

// Heartbeat is what a node says of itself.
type Heartbeat struct {
	Address     string
	Fingerprint string // of its game: all nodes must have the same
	Lease       time.Duration
	Draining    bool
	// Displace lets a node enter where the leases of another game's nodes have run out.
	Displace bool
}

// Renew extends this node's lease, and reports whether it had to enter anew:
// at its start, or because it was evicted and so has lost its rooms.
func (s *Store) Renew(ctx context.Context, h Heartbeat) (entered bool, err error) {
	err = s.write(ctx, s.leases, func(t *tx) error {
		entered = t.exec(`UPDATE nodes SET expires = `+s.now+` + $2, draining = draining OR $3 WHERE id = $1`,
			s.node, h.Lease.Milliseconds(), h.Draining) == 0
		if !entered {
			return nil
		}
		s.lock(t, "nodes")
		if h.Displace {
			t.exec(`DELETE FROM nodes WHERE fingerprint <> $1 AND expires < `+s.now, h.Fingerprint)
		}
		var other Node
		var fingerprint string
		if t.one(`SELECT id, address, fingerprint FROM nodes WHERE fingerprint <> $1 LIMIT 1`,
			with(h.Fingerprint), &other.ID, &other.Address, &fingerprint) {
			return fmt.Errorf("%w: node %s at %s has %s, and this one has %s", ErrOtherGame, other.ID, other.Address, fingerprint, h.Fingerprint)
		}
		t.exec(`INSERT INTO nodes (id, address, fingerprint, draining, expires) VALUES ($1, $2, $3, $4, `+s.now+` + $5)`,
			s.node, h.Address, h.Fingerprint, h.Draining, h.Lease.Milliseconds())
		return nil
	})
	return entered, err
}

// Evict removes the nodes whose leases had run out when this one last renewed
// its own for the given period, which frees their rooms. It does not ask the
// clock: the database may have stalled meanwhile, and kept everyone from renewing.
func (s *Store) Evict(ctx context.Context, lease time.Duration) (evicted []string, err error) {
	err = s.write(ctx, s.leases, func(t *tx) error {
		var id string
		t.each(`DELETE FROM nodes WHERE expires < (SELECT expires - $2 FROM nodes WHERE id = $1) RETURNING id`,
			with(s.node, lease.Milliseconds()), with(&id), func() { evicted = append(evicted, id) })
		return nil
	})
	return evicted, err
}

// Nodes lists the cluster's members.
func (s *Store) Nodes(ctx context.Context) (nodes []Node, err error) {
	err = s.read(ctx, s.leases, func(t *tx) {
		var n Node
		t.each(`SELECT id, address, draining FROM nodes ORDER BY id`, nil, with(&n.ID, &n.Address, &n.Draining), func() { nodes = append(nodes, n) })
	})
	return nodes, err
}

// Drain stops giving rooms to a node, which learns of it from Nodes. It reports whether there is such a node.
func (s *Store) Drain(ctx context.Context, node string) (found bool, err error) {
	err = s.write(ctx, s.leases, func(t *tx) error {
		found = t.exec(`UPDATE nodes SET draining = TRUE WHERE id = $1`, node) > 0
		return nil
	})
	return found, err
}

// Leave ends this node's lease.
func (s *Store) Leave(ctx context.Context) error {
	return s.write(ctx, s.leases, func(t *tx) error {
		t.exec(`DELETE FROM nodes WHERE id = $1`, s.node)
		return nil
	})
}
