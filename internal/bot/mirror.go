package bot

import (
	"errors"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Mirror is a room as one client has been told of it.
type Mirror struct {
	Map      string
	Bounds   image.Rectangle
	Self     *Entity // nil before the first map init, and once it has left
	Tick     int
	Entities map[int]*Entity
	MapInits int

	Token, Closed string
	Sequence      int
	Inventory     map[int][2]int // item and count, by slot
	Equipment     map[int]int
	Medals        []int
	Data          map[Slot]string // an item's, as JSON
	Balances      map[string]int
	Vars          map[string]string // as JSON
	Channels      []string
	Messages      []Message // in the latest packet
	Refused       []Refusal // in the latest packet

	dictionary *Dictionary
	events     [2]gjson.Result // of the latest packet: the public ones and the private
	side       int
	walls      map[image.Point][]int // by segment
}

// Slot is a place in the inventory or the equipment.
type Slot struct {
	Worn   bool
	Number int
}

// Message is what a rule has told the player. Its value is JSON.
type Message struct{ Name, Value string }

// Refusal is an input that failed.
type Refusal struct {
	Sequence int
	Reason   string
}

// Entity is the latest of an id's rows.
type Entity struct {
	ID     int
	Tile   image.Point
	Values []string // as JSON, in the order of entity.exports; empty for a default
}

// NewMirror returns a mirror that waits for its map init.
func NewMirror(d *Dictionary) *Mirror { return &Mirror{dictionary: d} }

// Field returns an exported field as JSON, or nothing if it has its default.
func (m *Mirror) Field(e *Entity, name string) string {
	if i := slices.Index(m.dictionary.exports, name); i >= 0 {
		return e.Values[i]
	}
	return ""
}

// Apply takes an event, as its JSON list. An error says how the server has broken the protocol.
func (m *Mirror) Apply(event string) (err error) {
	list := slices.AppendSeq(make([]gjson.Result, 0, 4), elements(gjson.Parse(event)))
	if len(list) < 2 {
		return nil // a game's own
	}
	name, packet := list[0], list[1]
	if isGame := name.Raw == m.dictionary.game.Raw; !packet.IsObject() && (isGame || name.Raw == m.dictionary.mapInit.Raw) {
		if packet, err = m.unpack(list[1:], isGame); err != nil {
			return err
		}
	}
	m.Refused, m.Messages = m.Refused[:0], m.Messages[:0]
	m.events = [2]gjson.Result{}
	switch name.Raw {
	case m.dictionary.mapInit.Raw:
		err = m.replace(packet)
	case m.dictionary.game.Raw:
		err = m.update(packet)
	default: // a game's own
		return nil
	}
	if err != nil {
		return err
	}
	return m.checkPlaces()
}

func (m *Mirror) replace(init gjson.Result) error {
	*m = Mirror{
		dictionary: m.dictionary, MapInits: m.MapInits + 1, Token: m.Token, Sequence: m.Sequence,
		Entities: map[int]*Entity{}, Inventory: map[int][2]int{}, Equipment: map[int]int{}, walls: map[image.Point][]int{},
		Data: map[Slot]string{}, Balances: map[string]int{}, Vars: map[string]string{},
	}
	var self int
	var segments gjson.Result
	for name, value := range m.dictionary.members("mapInit", init) {
		switch name {
		case "map":
			m.Map = strings.Clone(value.Str)
		case "width":
			m.Bounds.Max.X = number(value)
		case "height":
			m.Bounds.Max.Y = number(value)
		case "segmentSize":
			m.side = number(value)
		case "tick":
			m.Tick = number(value)
		case "self":
			self = number(value)
		case "segments":
			segments = value
		}
	}
	err := m.addSegments(segments)
	if m.Self = m.Entities[self]; m.Self == nil || m.side < 1 {
		return errors.New("a map init lacks the player or the segment size")
	}
	return err
}

func (m *Mirror) update(packet gjson.Result) error {
	var tick int
	var removed, segments, rows, private gjson.Result
	for name, value := range m.dictionary.members("game", packet) {
		switch name {
		case "tick":
			tick = number(value)
		case "removed":
			removed = value
		case "segments":
			segments = value
		case "entities":
			rows = value
		case "events":
			m.events[0] = value
		case "playerSpecificData":
			private = value
		}
	}
	if tick < m.Tick {
		return errors.New("the ticks went back")
	}
	m.Tick = tick
	return errors.Join(m.remove(removed), m.addSegments(segments), m.applyRows(rows, false), m.applyPrivate(private))
}

func (m *Mirror) applyPrivate(private gjson.Result) error {
	var removed, rows gjson.Result
	for name, value := range m.dictionary.members("player", private) {
		switch name {
		case "sequence":
			m.Sequence = number(value)
		case "token":
			m.Token = strings.Clone(value.Str)
		case "closed":
			m.Closed = value.Str
		case "removed":
			removed = value
		case "entities":
			rows = value
		case "events":
			m.events[1] = value
		case "balances", "vars":
			value.ForEach(func(key, value gjson.Result) bool {
				m.applyMember(name, key.Str, value)
				return true
			})
		default:
			for element := range elements(value) {
				m.applyOwn(name, element)
			}
		}
	}
	return errors.Join(m.remove(removed), m.applyRows(rows, false))
}

func (m *Mirror) applyMember(object, name string, value gjson.Result) {
	switch {
	case m.MapInits == 0:
	case object == "balances":
		put(m.Balances, name, number(value))
	case value.Type == gjson.Null:
		delete(m.Vars, name)
	default:
		m.Vars[name] = value.Raw
	}
}

func (m *Mirror) applyOwn(list string, element gjson.Result) {
	at := func(place string) int { return number(element.Get(place)) }
	switch {
	case list == "refused":
		m.Refused = append(m.Refused, Refusal{at("0"), element.Get("1").Str})
	case list == "messages":
		m.Messages = append(m.Messages, Message{element.Get("0").Str, element.Get("1").Raw})
	case m.MapInits == 0:
	case list == "medals":
		m.Medals = append(m.Medals, number(element))
	case list == "channels":
		m.Channels = nil
		for name := range elements(element) {
			m.Channels = append(m.Channels, name.Str)
		}
	case list == "inventory":
		put(m.Inventory, at("0"), [2]int{at("1"), at("2")})
		put(m.Data, Slot{false, at("0")}, element.Get("3").Raw)
	case list == "equipment":
		put(m.Equipment, at("0"), at("1"))
		put(m.Data, Slot{true, at("0")}, element.Get("2").Raw)
	}
}

// put keeps no zero value in a map.
func put[K, V comparable](m map[K]V, key K, value V) {
	if m[key] = value; value == *new(V) {
		delete(m, key)
	}
}

func (m *Mirror) remove(ids gjson.Result) error {
	for id := range elements(ids) {
		e := m.Entities[number(id)]
		if e == nil {
			return errors.New("an unknown entity was removed")
		}
		if delete(m.Entities, e.ID); e == m.Self {
			m.Self = nil
		}
	}
	return nil
}

func (m *Mirror) addSegments(segments gjson.Result) (err error) {
	for segment := range elements(segments) {
		var at image.Point
		var static gjson.Result
		for name, value := range m.dictionary.members("segment", segment) {
			switch name {
			case "x":
				at.X = number(value)
			case "y":
				at.Y = number(value)
			case "static":
				static = value
			case "dynamic":
				err = errors.Join(err, m.applyRows(value, true))
			}
		}
		if _, known := m.walls[at]; known && static.Exists() {
			return errors.New("a segment's static part came twice")
		} else if !known && m.MapInits > 0 {
			m.walls[at] = m.readWalls(static)
		}
	}
	return err
}

func (m *Mirror) readWalls(static gjson.Result) (walls []int) {
	for name, value := range m.dictionary.members("static", static) {
		if name == "blocked" {
			for tile := range elements(value) {
				walls = append(walls, number(tile))
			}
		}
	}
	slices.Sort(walls)
	return walls
}

func (m *Mirror) applyRows(rows gjson.Result, complete bool) error {
	for row := range elements(rows) {
		if err := m.applyRow(row, complete); err != nil {
			return err
		}
	}
	return nil
}

func (m *Mirror) applyRow(row gjson.Result, complete bool) error {
	d := m.dictionary
	var e *Entity
	var mask string
	field, place := -1, 0
	for value := range elements(row) {
		switch place++; place {
		case 1:
			id := number(value)
			if e = m.Entities[id]; m.MapInits == 0 {
				return errors.New("a row came before the map init")
			} else if e != nil && complete {
				return errors.New("a known entity came again with a segment")
			} else if e == nil {
				e = &Entity{ID: id, Values: make([]string, len(d.exports))}
				m.Entities[id] = e
			}
		case 2:
			mask = value.Str
		default:
			next := strings.IndexByte(mask[field+1:], '1')
			if field += 1 + next; next < 0 || field >= len(e.Values) {
				return errors.New("a row has more values than fields")
			}
			d.set(e, field, value.Raw)
		}
	}
	switch {
	case place < 2 || field != len(mask)-1:
		return errors.New("a row's mask does not fit its values")
	case d.kind >= 0 && e.Values[d.kind] == "":
		return errors.New("an entity's first row is not complete")
	}
	return nil
}

func (d *Dictionary) set(e *Entity, field int, value string) {
	if value == "0" || value == `""` || value == "[]" {
		value = ""
	}
	switch e.Values[field] = value; field {
	case d.x:
		e.Tile.X, _ = strconv.Atoi(value) // 0 if empty
	case d.y:
		e.Tile.Y, _ = strconv.Atoi(value)
	}
}

// Open reports whether a tile is known, and no wall.
func (m *Mirror) Open(tile image.Point) bool {
	if !tile.In(m.Bounds) {
		return false
	}
	walls, known := m.walls[tile.Div(m.side)]
	_, blocked := slices.BinarySearch(walls, tile.Y%m.side*m.side+tile.X%m.side)
	return known && !blocked
}

// View is the tiles that the player can see.
func (m *Mirror) View() image.Rectangle {
	centre := m.Self.Tile.Div(m.side).Mul(m.side)
	return image.Rect(-m.side, -m.side, 2*m.side, 2*m.side).Add(centre).Intersect(m.Bounds)
}

// checkPlaces finds an entity whose removal or step was lost. It looks once a
// second or so, since such a fault stays, and looking costs more than a packet.
func (m *Mirror) checkPlaces() error {
	const everyTicks = 16
	if m.Self == nil || m.dictionary.x < 0 || m.dictionary.y < 0 || m.Tick%everyTicks != 0 {
		return nil
	}
	if !m.Open(m.Self.Tile) {
		return errors.New("the player stands in a wall")
	}
	view := m.View()
	for _, e := range m.Entities {
		if !e.Tile.In(view) {
			return errors.New("an entity out of view was not removed")
		}
	}
	return nil
}
