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
	// Evict removes the nodes whose leases have run out, which frees their rooms.
	Evict bool
}

// Renew extends this node's lease, and reports whether it had to enter anew:
// at its start, or because it was evicted and so has lost its rooms.
func (s *Store) Renew(ctx context.Context, h Heartbeat) (entered bool, err error) {
	err = s.write(ctx, func(t *tx) error {
		entered = t.exec(`UPDATE nodes SET expires = `+s.now+` + $2, draining = draining OR $3 WHERE id = $1 AND expires > `+s.now,
			s.node, h.Lease.Milliseconds(), h.Draining) == 0
		if !entered {
			return nil
		}
		// While its lease was out, a node with another game may have come.
		t.lock("nodes")
		var other Node
		var fingerprint string
		if t.one(`SELECT id, address, fingerprint FROM nodes WHERE fingerprint <> $1 AND expires > `+s.now+` LIMIT 1`,
			with(h.Fingerprint), &other.ID, &other.Address, &fingerprint) {
			return fmt.Errorf("%w: node %s at %s has %s, and this one has %s", ErrOtherGame, other.ID, other.Address, fingerprint, h.Fingerprint)
		}
		t.exec(`DELETE FROM nodes WHERE fingerprint <> $1`, h.Fingerprint)
		entered = t.exec(`UPDATE nodes SET expires = `+s.now+` + $2, draining = draining OR $3 WHERE id = $1`, s.node, h.Lease.Milliseconds(), h.Draining) == 0
		if entered {
			t.exec(`INSERT INTO nodes (id, address, fingerprint, draining, expires) VALUES ($1, $2, $3, $4, `+s.now+` + $5)`,
				s.node, h.Address, h.Fingerprint, h.Draining, h.Lease.Milliseconds())
		}
		return nil
	})
	if err == nil && h.Evict {
		// Apart, since two nodes that each held their own row could wait for each other's.
		err = s.write(ctx, func(t *tx) error {
			t.exec(`DELETE FROM nodes WHERE expires < ` + s.now)
			return nil
		})
	}
	return entered, err
}

// Nodes lists the cluster's members.
func (s *Store) Nodes(ctx context.Context) (nodes []Node, err error) {
	err = s.read(ctx, func(t *tx) {
		var n Node
		t.each(`SELECT id, address, draining FROM nodes ORDER BY id`, nil, with(&n.ID, &n.Address, &n.Draining), func() { nodes = append(nodes, n) })
	})
	return nodes, err
}

// Drain stops giving rooms to a node, which learns of it from Nodes. It reports whether there is such a node.
func (s *Store) Drain(ctx context.Context, node string) (found bool, err error) {
	err = s.write(ctx, func(t *tx) error {
		found = t.exec(`UPDATE nodes SET draining = TRUE WHERE id = $1`, node) > 0
		return nil
	})
	return found, err
}

// Leave ends this node's lease.
func (s *Store) Leave(ctx context.Context) error {
	return s.write(ctx, func(t *tx) error {
		t.exec(`DELETE FROM nodes WHERE id = $1`, s.node)
		return nil
	})
}
