package rooms

import (
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// broadcaster is the memory that a room's fan-out reuses.
type broadcaster struct {
	game    packets.Game
	frame   []byte
	batches map[*peer]*batch
	sent    [host.PacketKinds]int // bytes, in this tick
}

// broadcast tells every member what the last step changed for it.
func (r *room) broadcast() {
	changes := r.world.TakeChanges()
	for _, err := range changes.Panics {
		r.hub.config.Monitor.RulePanicked()
		r.complain("a game rule panicked", zap.Error(err))
	}
	for _, e := range changes.Entities {
		r.show(e)
	}
	for _, event := range changes.Events {
		if !r.scene.announce(event) {
			r.complain("an event was not sent; add its kind to Rules.EventKinds", zap.String("kind", event.Kind))
		}
	}
	for _, refused := range changes.Refused {
		r.refuse(r.byCharacter[refused.Character], refused.Sequence, refused.Reason)
	}
	for _, m := range r.members {
		if m.link != nil && m.figure != nil {
			r.update(m)
		}
		m.private.Reset()
	}
	r.scene.settle()

	for p, b := range r.batches {
		if !b.flush(p) {
			delete(r.batches, p)
		}
	}
	for kind, bytes := range r.sent {
		if bytes > 0 {
			r.hub.config.Monitor.Sent(host.PacketKind(kind), bytes)
			r.bytesSent += int64(bytes)
		}
	}
	clear(r.sent[:])
}

func (r *room) show(e *world.Entity) {
	m := r.byCharacter[e.Character()]
	if m == nil || e.Gone() {
		r.scene.show(e, nil)
		return
	}
	r.scene.show(e, &m.equipment)
	if m.entity == nil {
		m.entity, m.figure = e, r.scene.figures[e.ID()]
	}
}

// update sends a member its frame for this tick, if there is anything in it.
func (r *room) update(m *member) {
	d, tick, centre := r.hub.config.Dictionary, r.world.Tick(), m.figure.segment
	switch {
	case centre == nil: // it has left, and is owed only the answers to its last inputs
		if m.sight.centre != nil {
			r.sendGame(m, frameTick, &packets.Game{})
		}
	case m.wantsInit && !r.turn.Now.Before(m.nextInit):
		r.sendMapInit(m, centre)
	case centre != m.sight.centre:
		r.scene.describeMove(&r.game, &m.sight, centre)
		r.scene.describeRestricted(&m.private, &m.sight, m.character)
		r.sendGame(m, frameTick, &r.game)
	default:
		r.scene.describeStay(centre, tick)
		if r.scene.restrictedChanged {
			r.scene.describeRestricted(&m.private, &m.sight, m.character)
		}
		if m.private.Empty() {
			r.send(m, frameTick, centre.frame, centre)
			return
		}
		r.frame = d.AppendGame(r.frame[:0], tick, &centre.shared, &m.private)
		r.send(m, frameTick, r.frame, centre)
	}
}

func (r *room) sendMapInit(m *member, centre *segment) {
	if m.sight.centre == nil {
		m.private.Token = m.link.token
	} else {
		m.nextInit = r.turn.Now.Add(mapInitEvery)
	}
	m.wantsInit, m.everShown = false, true

	t := r.scene.terrain
	r.game.Reset()
	r.game.Segments = r.scene.describeAll(r.game.Segments, &m.sight, centre)
	r.frame = t.dictionary.AppendMapInit(r.frame[:0], &packets.MapInit{
		Map: t.Name, Width: t.Width, Height: t.Height, SegmentSize: t.side, Self: m.entity.ID(), Tick: r.world.Tick(),
		TileSize: [2]int{t.TileSize.X, t.TileSize.Y}, Origin: [2]int{t.Origin.X, t.Origin.Y}, Tilesets: t.Tilesets,
		Segments: r.game.Segments,
	})
	r.send(m, frameMapInit, r.frame, nil)

	m.tellAll()
	r.scene.describeRestricted(&m.private, &m.sight, m.character)
	r.sendGame(m, frameState, &packets.Game{})
}

func (r *room) sendGame(m *member, kind frameKind, g *packets.Game) {
	r.frame = r.hub.config.Dictionary.AppendGame(r.frame[:0], r.world.Tick(), g, &m.private)
	r.send(m, kind, r.frame, nil)
}

// send passes a frame on. If base is not nil, the frame begins as that segment's shared one does.
func (r *room) send(m *member, kind frameKind, frame []byte, base *segment) {
	if len(frame) == 0 {
		return
	}
	if kind == frameMapInit {
		r.sent[host.PacketMapInit] += len(frame)
	} else {
		r.sent[host.PacketGame] += len(frame)
	}
	if m.tap != nil && m.private.Token == "" {
		m.tap.note(frame, false)
	}
	l := m.link
	if l.session != nil {
		l.session.deliver(l, kind, r.world.Tick(), frame)
		return
	}
	if r.batches[l.peer] == nil {
		r.batches[l.peer] = newBatch()
	}
	r.batches[l.peer].add(l, kind, r.world.Tick(), frame, base)
}

// complain logs a fault of the game's rules, but not on every tick that repeats it.
func (r *room) complain(message string, detail zap.Field) {
	const atMostEvery = time.Second
	if now := time.Now(); now.Sub(r.complained[message]) >= atMostEvery {
		r.complained[message] = now
		r.log.Error(message, detail)
	}
}
