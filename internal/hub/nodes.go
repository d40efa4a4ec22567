package hub

import (
	"context"
	"errors"

	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

// Nodes is a front's view of the cluster.
type Nodes struct {
	hub *Hub
	*cluster.Member
}

// Attach passes a link to its room on a node. It does not block.
func (n Nodes) Attach(node string, l *link.Link) {
	switch h := n.hub; {
	case node == h.config.Store.Node():
		h.runner.Attach(l)
	case h.mesh != nil:
		h.mesh.Attach(node, l)
	default: // a solitary node that has been displaced, and is about to stop
		l.Dismiss(link.Moved)
	}
}

// Open starts a room of this node unless it runs.
func (n Nodes) Open(room storage.RoomID) { n.hub.runner.Open(room) }

// Runs reports whether a room is open on this node.
func (n Nodes) Runs(room storage.RoomID) bool { return n.hub.runner.Runs(room) }

// OpenRooms counts those of this node.
func (n Nodes) OpenRooms() int { return n.hub.runner.Count() }

// Serving is false while this node should have no players.
func (n Nodes) Serving() bool { return n.hub.permit() < runner.HandOver }

// Describe returns the Description of another node's front.
func (n Nodes) Describe(ctx context.Context, node string) ([]byte, error) {
	if n.hub.mesh == nil {
		return nil, errors.New("a solitary node cannot ask another")
	}
	return n.hub.askNode(ctx, node, request{Protocol: true})
}
