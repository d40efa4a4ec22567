package mesh

import (
	"maps"
	"slices"

	"github.com/tilewire/tilewire/internal/link"
)

// outboundLink is a link from a connection on this node to a room on the remote one.
type outboundLink struct {
	*link.Link
	shown bool // a whole view has come over it; inputs wait for that
}

func (n *remoteNode) attach(id uint64, l *link.Link) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.outbound[id] = &outboundLink{Link: l, shown: l.Stream}
	n.outbox.add(recordAttach, n.outbox.fields().number(id).number(uint64(l.Character)).number(uint64(l.Login)).
		text(l.Room.Name).int(l.Room.Instance).text(l.Token).number(uint64(l.Late)).flag(l.Stream).text(l.Room.Key).flag(l.Packed))
	n.outbox.flush()
	if l.Stream {
		l.ReportTo(n.news, id)
	}
}

// sendNews sends what streams have, which waits for no tick.
func (n *remoteNode) sendNews() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.newsRead = n.news.Take(n.newsRead)
	for _, id := range n.newsRead {
		if l := n.outbound[id]; l != nil {
			n.forward(id, l)
		}
	}
	n.outbox.flush()
}

// forward adds what a link's connection has done to the next message. The caller holds the lock.
func (n *remoteNode) forward(id uint64, l *outboundLink) {
	ending := l.Ending() // read before the inputs, so that the last of them count
	if l.shown && ending != link.Superseded {
		l.Inputs.Drain(func(in link.Input) {
			n.outbox.add(recordInput, n.outbox.fields().number(id).int(in.Sequence).text(in.Action).text(string(in.Refusal)).bytes(in.Value))
		})
	}
	if ending != link.Open {
		n.end(id, ending)
	}
}

// end forgets a link, and tells its room. The caller holds the lock.
func (n *remoteNode) end(id uint64, how link.Ending) {
	delete(n.outbound, id)
	n.outbox.add(recordEnd, n.outbox.fields().number(id).int(int(how)))
}

// loseOutbound has all our connections to the node's rooms make new links.
func (n *remoteNode) loseOutbound() {
	n.mu.Lock()
	lost := slices.Collect(maps.Values(n.outbound))
	for id, l := range n.outbound {
		l.End(link.Superseded)
		n.end(id, l.Ending())
	}
	n.mu.Unlock()
	for _, l := range lost {
		l.Dismiss(link.Lost)
	}
}

func (n *remoteNode) receiveFrame(r *reader) {
	id, whole, tick, shared, data := r.number(), r.flag(), r.int(), r.int(), r.bytes()
	if r.broken || shared > len(n.shared) {
		r.fail()
		return
	}
	if shared > 0 {
		n.frame = append(append(n.frame[:0], n.shared[shared-1]...), data...)
		data = n.frame
	}
	n.mu.Lock()
	l := n.outbound[id]
	if l == nil { // in case its end was lost, which would leave a player standing for good
		n.end(id, link.Dropped)
	}
	n.mu.Unlock()
	if l != nil {
		l.Client.Deliver(l.Link, link.Frame{Data: data, Whole: whole, Tick: tick, Batch: &n.batch})
		l.shown = l.shown || whole
	}
}

func (n *remoteNode) receiveDismissal(r *reader) {
	id, why := r.number(), link.Dismissal(r.text())
	if r.broken {
		return
	}
	n.mu.Lock()
	l := n.outbound[id]
	delete(n.outbound, id)
	n.mu.Unlock()
	if l != nil {
		l.Dismiss(why)
	}
}
