package packets

// What a client is sent, under the dictionary's names:
//
//	[handshakeResources.id, {tickRate, medals, abilities, monsters, items, sections, slots}]
//	[game.gameMapInit,      {map, width, …, segments: [segment…]}]
//	[game.id,               {tick, removed, segments, entities, events, playerSpecificData}]
//
//	segment: {x, y, static: {layers, blocked, decorations, decorationLayers}, dynamic: [row…]}
//	row:     [id, mask, value…]

// Handshake is what a client needs to know of a game before its first map.
type Handshake struct {
	TickRate                           int
	Medals, Abilities, Monsters, Items []byte // each a JSON object of records by id
	Sections                           []byte // a JSON object, or nil
	Slots                              [2]int // of the inventory and the equipment; zero for the defaults
}

// AppendHandshake appends the answer to a client's request for resources, both
// as an event and as the bare argument that an acknowledgement takes.
func (d *Dictionary) AppendHandshake(dst []byte, h Handshake) (event, argument []byte) {
	k := &d.keys.handshake
	dst = openEvent(dst, k.id)
	o := openObject(dst)
	o.int(k.tickRate, h.TickRate)
	o.raw(k.medals, h.Medals)
	o.raw(k.abilities, h.Abilities)
	o.raw(k.monsters, h.Monsters)
	o.raw(k.items, h.Items)
	o.raw(k.sections, h.Sections)
	if h.Slots != [2]int{} {
		o.buf = appendInts(o.member(k.slots), h.Slots[:])
	}
	event = append(o.close(), ']')
	return event, event[len(dst) : len(event)-1]
}

// MapInit replaces all that a client holds about a map.
type MapInit struct {
	Map                        string
	Width, Height, SegmentSize int
	Self, Tick                 int
	TileSize, Origin           [2]int
	Tilesets                   []byte // a JSON list
	Segments                   List
	Appearance                 []byte // a JSON object
}

// AppendMapInit appends a whole map init event.
func (d *Dictionary) AppendMapInit(dst []byte, m *MapInit) []byte {
	k := &d.keys.mapInit
	o := openObject(openEvent(dst, d.keys.game.mapInitID))
	o.text(k.name, m.Map)
	o.int(k.width, m.Width)
	o.int(k.height, m.Height)
	o.int(k.segmentSize, m.SegmentSize)
	o.int(k.self, m.Self)
	o.int(k.tick, m.Tick)
	o.buf = appendInts(o.member(k.tileSize), m.TileSize[:])
	if m.Origin != [2]int{} {
		o.buf = appendInts(o.member(k.origin), m.Origin[:])
	}
	o.raw(k.tilesets, m.Tilesets)
	o.raw(k.appearance, m.Appearance)
	o.list(k.segments, m.Segments)
	return append(o.close(), ']')
}

// AppendStatic appends the part of a segment that never changes, or nothing if it is empty.
func (d *Dictionary) AppendStatic(dst []byte, layers, blocked, decorations List) []byte {
	return d.AppendLayeredStatic(dst, layers, blocked, decorations, nil)
}

// AppendLayeredStatic is AppendStatic with the object layer of each decoration.
func (d *Dictionary) AppendLayeredStatic(dst []byte, layers, blocked, decorations, decorationLayers List) []byte {
	k := &d.keys.static
	o := openObject(dst)
	o.list(k.layers, layers)
	o.list(k.blocked, blocked)
	o.list(k.decorations, decorations)
	o.list(k.decorationLayers, decorationLayers)
	if o.members == 0 {
		return dst
	}
	return o.close()
}

// AppendSegment adds a segment to a list. static is from AppendStatic, or nil for a client that has it.
func (d *Dictionary) AppendSegment(dst List, x, y int, static []byte, rows List) List {
	k := &d.keys.segment
	o := openObject(dst.Next())
	o.int(k.x, x)
	o.int(k.y, y)
	o.raw(k.static, static)
	o.list(k.dynamic, rows)
	return o.close()
}

// Event is a one-off happening.
type Event struct {
	Kind                             string // a name in eventKind
	Source, Target, Damage, Resource int
	Critical                         bool
	Text                             string
}

// AppendEvent adds an event to a list. It reports false, and adds nothing, for a kind that the dictionary lacks.
func (d *Dictionary) AppendEvent(dst List, e Event) (List, bool) {
	kind, known := d.keys.eventKinds[e.Kind]
	if !known {
		return dst, false
	}
	k := &d.keys.event
	o := openObject(dst.Next())
	o.raw(k.kind, kind)
	o.int(k.source, e.Source)
	o.int(k.target, e.Target)
	o.int(k.damage, e.Damage)
	if e.Critical {
		o.int(k.isCritical, 1)
	}
	o.text(k.text, e.Text)
	o.int(k.resource, e.Resource)
	return o.close(), true
}

// Game is the part of a tick's packet that players with the same view share.
type Game struct {
	Removed, Segments, Entities, Events List
}

// Reset empties g and keeps its memory.
func (g *Game) Reset() { *g = Game{g.Removed[:0], g.Segments[:0], g.Entities[:0], g.Events[:0]} }

// AppendGame appends a whole game event, or nothing if it would hold only its tick. p may be nil.
func (d *Dictionary) AppendGame(dst []byte, tick int, g *Game, p *Private) []byte {
	k := &d.keys.game
	o := openObject(openEvent(dst, k.id))
	o.int(k.tick, tick)
	bare := o.members
	o.list(k.removed, g.Removed)
	o.list(k.segments, g.Segments)
	o.list(k.entities, g.Entities)
	o.list(k.events, g.Events)
	if p != nil && !p.Empty() {
		o.buf = d.appendPrivate(o.member(k.player), p)
	}
	if o.members == bare {
		return o.buf[:len(dst)]
	}
	return append(o.close(), ']')
}

func openEvent(dst, id []byte) []byte { return append(append(append(dst, '['), id...), ',') }
