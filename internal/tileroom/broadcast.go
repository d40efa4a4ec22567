package tileroom

import (
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/packets"
)

// mapInitEvery is the least time between the map inits that a client can ask for.
const mapInitEvery = time.Second

// broadcaster turns the changes in a grid into each player's frames.
type broadcaster struct {
	grid       *interestGrid
	dictionary *packets.Dictionary
	out        runner.Output
	packing    packing

	tick int                      // the one being sent
	sent [inspect.PacketKinds]int // bytes, since they were last reported

	// Memory that each frame reuses.
	game  packets.Game
	frame []byte
}

// broadcast tells every connected player what the tick changed for it, and ends the grid's tick.
func (b *broadcaster) broadcast(players []*player, tick int, now time.Time) {
	b.tick = tick
	for _, p := range players {
		if p.connected && p.replica != nil {
			b.update(p, now)
		}
		p.private.Reset()
	}
	b.grid.endTick()
}

// reportSent counts a whole tick's bytes at once, which spares the monitor a call for each player.
func (b *broadcaster) reportSent(monitor inspect.Monitor) {
	for kind, size := range b.sent {
		if size > 0 {
			monitor.Sent(inspect.PacketKind(kind), size)
		}
	}
	clear(b.sent[:])
}

func (b *broadcaster) update(p *player, now time.Time) {
	b.grid.noteTurned(&p.view)
	switch centre := p.replica.segment; {
	case centre == nil: // the player has left, and is owed only the answers to its last inputs
		if p.view.centre != nil {
			b.sendGame(p, &packets.Game{})
		}
	case p.wantsInit && !now.Before(p.nextInit):
		if p.view.centre != nil { // the first of a link was not asked for, so it does not count
			p.nextInit = now.Add(mapInitEvery)
		}
		b.sendWholeView(p)
	case centre != p.view.centre:
		b.grid.describeMove(&b.game, &p.view, centre)
		b.grid.describeRestricted(&p.private, &p.view, p.character)
		b.sendGame(p, &b.game)
	default:
		b.sendStay(p, centre)
	}
}

// sendWholeView sends a map init, and then the player's complete private state.
func (b *broadcaster) sendWholeView(p *player) {
	p.wantsInit = false
	t := b.grid.terrain
	b.game.Reset()
	b.game.Segments = b.grid.describeAll(b.game.Segments, &p.view, p.replica)
	b.frame = b.dictionary.AppendMapInit(b.frame[:0], &packets.MapInit{
		Map: t.Name, Width: t.Width, Height: t.Height, SegmentSize: t.side, Self: p.entity.ID(), Tick: b.tick,
		TileSize: [2]int{t.TileSize.X, t.TileSize.Y}, Origin: [2]int{t.Origin.X, t.Origin.Y}, Tilesets: t.Tilesets,
		Appearance: t.Appearance, Segments: b.game.Segments,
	})
	frame := link.Frame{Data: b.frame, Whole: true}
	if p.packed {
		frame.Data, frame.Plain = b.packing.packMapInit(b.frame), b.frame
	}
	b.send(p, inspect.PacketMapInit, frame)

	p.tellAll()
	b.grid.describeRestricted(&p.private, &p.view, p.character)
	b.sendGame(p, &packets.Game{})
}

// sendStay sends a player that stayed in its segment the frame of that segment, with its private part if it has one.
func (b *broadcaster) sendStay(p *player, centre *segment) {
	b.grid.describeStay(centre, b.tick)
	if b.grid.restrictedChanged {
		b.grid.describeRestricted(&p.private, &p.view, p.character)
	}
	if len(centre.frame) == 0 {
		if !p.private.Empty() {
			b.sendGame(p, &packets.Game{})
		}
		return
	}
	frame := link.Frame{Data: centre.frame, Shared: centre.frame[:len(centre.frame)-len("}]")]} // a private part goes before those brackets
	if !p.private.Empty() {
		b.frame = b.dictionary.AppendGame(b.frame[:0], b.tick, &centre.shared, &p.private)
		frame.Data = b.frame
	}
	if p.packed {
		frame.Plain = frame.Data
		frame.Data, frame.Shared = b.packing.packStay(b.dictionary, centre, p, b.tick)
	}
	b.send(p, inspect.PacketGame, frame)
}

// sendGame sends a game event that is for one player alone, unless there is nothing in it.
func (b *broadcaster) sendGame(p *player, g *packets.Game) {
	if b.frame = b.dictionary.AppendGame(b.frame[:0], b.tick, g, &p.private); len(b.frame) == 0 {
		return
	}
	frame := link.Frame{Data: b.frame}
	if p.packed {
		frame.Data, frame.Plain = b.packing.packGame(b.frame, p, b.tick), b.frame
	}
	b.send(p, inspect.PacketGame, frame)
}

func (b *broadcaster) send(p *player, kind inspect.PacketKind, frame link.Frame) {
	b.sent[kind] += len(frame.Data)
	frame.Tick, p.toldAt = b.tick, b.tick
	b.out.Send(p.character, frame)
}
