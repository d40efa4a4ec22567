package mesh

import (
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

// remoteClient is the link.Client of a connection on the remote node, for a room on this one.
type remoteClient struct {
	node *remoteNode
	id   uint64
}

func (c remoteClient) Deliver(l *link.Link, frame link.Frame) {
	n := c.node
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.inbound[c.id] == l { // else it has ended, and the room has yet to see that
		shared := n.outbox.share(frame.Shared)
		n.outbox.add(recordFrame, n.outbox.fields().number(c.id).flag(frame.Whole).int(frame.Tick).int(shared).bytes(frame.Data[len(frame.Shared):]))
	}
}

func (c remoteClient) Dismiss(_ *link.Link, why link.Dismissal) {
	n := c.node
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.inbound, c.id)
	n.outbox.add(recordDismissal, n.outbox.fields().number(c.id).text(string(why)))
	n.outbox.flush()
}

func (n *remoteNode) receiveAttach(r *reader) {
	id := r.number()
	claim := link.Claim{
		Character: int64(r.number()), Login: int64(r.number()), Room: storage.RoomID{Name: r.text(), Instance: r.int()},
		Token: r.text(), Late: int64(r.number()),
		Stream: len(r.rest) > 0 && r.flag(), // an older binary leaves it out
	}
	if len(r.rest) > 0 { // and these
		claim.Room.Key = r.text()
	}
	claim.Packed = len(r.rest) > 0 && r.flag()
	if r.broken {
		return
	}
	l := &link.Link{Claim: claim, Inputs: new(link.Queue), Client: remoteClient{n, id}}
	n.mu.Lock()
	n.inbound[id] = l
	n.mu.Unlock()
	n.Attach(l)
}

func (n *remoteNode) receiveInput(r *reader) {
	id, in := r.number(), link.Input{Sequence: r.int(), Action: r.text(), Refusal: link.Refusal(r.text()), Value: r.bytes()}
	n.mu.Lock()
	defer n.mu.Unlock()
	switch l := n.inbound[id]; {
	case l == nil || r.broken:
	case l.Stream:
		l.Put(in.Value)
	default:
		l.Inputs.Push(in)
	}
}

func (n *remoteNode) receiveEnd(r *reader) {
	id, how := r.number(), link.Ending(r.number())
	n.mu.Lock()
	defer n.mu.Unlock()
	if l := n.inbound[id]; l != nil {
		delete(n.inbound, id)
		l.End(max(link.Dropped, how))
	}
}
