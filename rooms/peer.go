package rooms

import (
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

const (
	heartbeatEvery = 250 * time.Millisecond
	silenceLimit   = 1500 * time.Millisecond
	forgetPeerIn   = time.Minute
	peerBacklog    = 4096 // messages; more are lost, which shows as a gap
)

// peer is the traffic with one other node. The bus may lose any message, so
// they are numbered, and heartbeats show the loss of a last one. There is one
// cure for every loss: all links between the two end, and their sessions join again.
type peer struct {
	hub   *Hub
	node  string
	inbox chan reader

	mu        sync.Mutex
	away      map[uint64]*link // our connections in its rooms
	guests    map[uint64]*link // its connections in ours
	questions map[uint64]chan []byte
	pending   writer // records that go with the next message
	sent      uint64
	lastSent  time.Time
	lastHeard time.Time // or when there began to be something to hear
	retired   bool

	// Only its goroutine uses these.
	received uint64
	bases    [][]byte
	frame    []byte
	silent   bool
}

func newPeer(h *Hub, node string) *peer {
	return &peer{
		hub: h, node: node, inbox: make(chan reader, peerBacklog), lastHeard: time.Now(),
		away: map[uint64]*link{}, guests: map[uint64]*link{}, questions: map[uint64]chan []byte{},
	}
}

func (h *Hub) peer(node string) *peer {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.peers[node] == nil {
		p := newPeer(h, node)
		h.peers[node] = p
		if h.ctx.Err() == nil {
			h.background.Go(p.run)
		}
	}
	return h.peers[node]
}

// listen sorts the bus's messages by sender, so that each peer's players are written to on a core of their own.
func (h *Hub) listen() {
	for {
		select {
		case message := <-h.config.Bus.Messages():
			r := reader{rest: message}
			if from := r.text(); !r.broken {
				select {
				case h.peer(from).inbox <- r:
				default:
				}
			}
		case <-h.ctx.Done():
			return
		}
	}
}

func (p *peer) run() {
	// Inputs leave together, shortly before the tick that will handle them.
	clock := newClock(p.hub.period, p.hub.period/5)
	defer clock.stop()
	for {
		select {
		case message := <-p.inbox:
			p.receive(&message)
		case <-clock.timer.C:
			clock.advance()
			if !p.tick() {
				return
			}
		case <-p.hub.ctx.Done():
			p.send(nil) // the ends of its links
			return
		}
	}
}

// tick sends inputs or a heartbeat, and listens for silence. It reports false when the peer is forgotten.
func (p *peer) tick() bool {
	p.mu.Lock()
	for _, l := range p.away {
		p.takeInputs(l)
	}
	linked, quiet := len(p.away)+len(p.guests) > 0, time.Since(p.lastHeard)
	if len(p.pending) > 0 || linked && time.Since(p.lastSent) >= heartbeatEvery {
		p.sendLocked(nil)
	}
	p.retired = !linked && len(p.questions) == 0 && quiet > forgetPeerIn
	retired := p.retired
	p.mu.Unlock()

	if linked && quiet > silenceLimit && len(p.inbox) == 0 {
		if !p.silent {
			p.hub.log.Warn("a node is silent; the players shared with it will join again", zap.String("peer", p.node))
		}
		p.silent = true
		p.reset()
	}
	if retired {
		p.hub.mu.Lock()
		defer p.hub.mu.Unlock()
		delete(p.hub.peers, p.node)
	}
	return !retired
}

func (p *peer) takeInputs(l *link) {
	if l.shown.Load() {
		l.inputs.drain(func(in *queuedInput) {
			p.pending = p.pending.int(recordInput).number(l.id).int(in.Sequence).text(in.Action).text(string(in.refusal)).bytes(in.Value)
		})
	}
}

func (p *peer) send(records writer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sendLocked(records)
}

func (p *peer) sendLocked(records writer) {
	const headerRoom = 32
	p.sent++
	p.lastSent = time.Now()
	message := make(writer, 0, headerRoom+len(p.pending)+len(records)).text(p.hub.config.Store.Node()).number(p.sent)
	p.hub.config.Bus.Send(p.node, append(append(message, p.pending...), records...))
	p.pending = p.pending[:0]
}

func (p *peer) sendJoin(l *link) {
	p.mu.Lock()
	if p.retired {
		p.mu.Unlock()
		l.dismiss(moved)
		return
	}
	defer p.mu.Unlock()
	if len(p.away)+len(p.guests) == 0 {
		p.lastHeard = time.Now()
	}
	p.away[l.id] = l
	seat := l.seat
	p.pending = p.pending.int(recordJoin).number(l.id).number(uint64(seat.Character)).number(uint64(seat.Login)).
		text(seat.Room.Map).int(seat.Room.Instance).text(l.token)
	if how := l.ended.Load(); how != 0 {
		p.endLocked(l, how)
	}
	p.sendLocked(nil)
}

func (p *peer) sendEnd(l *link, how ending) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.away[l.id] != nil {
		p.takeInputs(l)
		p.endLocked(l, how)
	}
}

func (p *peer) endLocked(l *link, how ending) {
	delete(p.away, l.id)
	p.pending = p.pending.int(recordEnd).number(l.id).int(int(how))
}

func (p *peer) sendDismissal(l *link, why dismissal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.guests, l.id)
	p.pending = p.pending.int(recordDismissal).number(l.id).text(string(why))
	if why != moved || !p.hub.draining.Load() { // a draining node's go together
		p.sendLocked(nil)
	}
}

// reset ends every link in both directions.
func (p *peer) reset() {
	p.mu.Lock()
	for _, l := range p.guests {
		l.end(dropped)
	}
	clear(p.guests)
	p.pending = p.pending.int(recordReset)
	p.mu.Unlock()
	p.rejoin()
}

// rejoin has our connections in its rooms join again.
func (p *peer) rejoin() {
	p.mu.Lock()
	links := slices.Collect(maps.Values(p.away))
	for _, l := range links {
		p.endLocked(l, dropped)
	}
	p.mu.Unlock()
	for _, l := range links {
		l.dismiss(moved)
	}
}

func (p *peer) receive(r *reader) {
	p.mu.Lock()
	p.lastHeard = time.Now()
	p.mu.Unlock()
	if p.silent {
		p.hub.log.Info("a node is heard again", zap.String("peer", p.node))
		p.silent = false
	}
	number := r.number()
	if number != p.received+1 {
		p.hub.log.Info("messages from a node were lost; the players shared with it will join again", zap.String("peer", p.node))
		p.reset()
	}
	p.received, p.bases = number, p.bases[:0]
	for len(r.rest) > 0 {
		p.receiveRecord(r)
	}
	if r.broken {
		p.hub.log.Error("a message from a node cannot be read", zap.String("peer", p.node))
		p.reset()
	}
}

func (p *peer) receiveRecord(r *reader) {
	switch kind := r.int(); kind {
	case recordJoin:
		l := &link{id: r.number(), peer: p, inputs: new(inputQueue)}
		l.seat = host.Seat{Character: int64(r.number()), Login: int64(r.number()), Room: host.Room{Map: r.text(), Instance: r.int()}}
		if l.token = r.text(); !r.broken {
			p.mu.Lock()
			p.guests[l.id] = l
			p.mu.Unlock()
			p.hub.admit(l)
		}
	case recordInput:
		l := p.find(p.guests, r.number(), false)
		in := queuedInput{Input: packets.Input{Sequence: r.int(), Action: r.text()}, refusal: world.Refusal(r.text())}
		if in.Value = r.bytes(); l != nil && !r.broken {
			l.inputs.push(in)
		}
	case recordEnd:
		if l, how := p.find(p.guests, r.number(), true), ending(r.number()); l != nil {
			l.end(max(dropped, how))
		}
	case recordBase:
		p.bases = append(p.bases, r.bytes())
	case recordFrame:
		p.receiveFrame(r)
	case recordDismissal:
		if l, why := p.find(p.away, r.number(), true), dismissal(r.text()); l != nil {
			if r.broken {
				why = moved
			}
			l.dismiss(why)
		}
	case recordReset:
		p.rejoin()
	case recordQuestion, recordAnswer:
		p.receiveInquiry(kind, r.number(), r.bytes())
	default:
		r.fail()
	}
}

func (p *peer) receiveFrame(r *reader) {
	l := p.find(p.away, r.number(), false)
	kind, tick, base, prefix, frame := frameKind(r.int()), r.int(), r.int(), r.int(), r.bytes()
	if base > len(p.bases) || base > 0 && prefix > len(p.bases[base-1]) {
		r.fail()
	}
	if l == nil || r.broken {
		return
	}
	if base > 0 {
		p.frame = append(append(p.frame[:0], p.bases[base-1][:prefix]...), frame...)
		frame = p.frame
	}
	l.session.deliver(l, kind, tick, frame)
}

func (p *peer) find(links map[uint64]*link, id uint64, remove bool) *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := links[id]
	if remove {
		delete(links, id)
	}
	return l
}
