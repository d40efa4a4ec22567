// Package packed writes the packed form of a packet, which docs/protocol.md specifies.
// It starts from the packet's JSON, so the two forms cannot come to say different things,
// and a new key or field needs no change here or in a client's decoder.
package packed

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tilewire/tilewire/internal/wire"
)

// IsAsked reports whether a client wants the packed form, by its auth or its query's "encoding".
func IsAsked(auth json.RawMessage, inQuery string) bool {
	var given struct{ Encoding string }
	_ = json.Unmarshal(auth, &given) // a game may use the key for something else
	return cmp.Or(given.Encoding, inQuery) == "packed"
}

// A Move is what a row says of its entity. The values are the wire's.
type Move uint8

// All but Fields stand for a whole row: the entity has arrived on the tile that it faced.
const (
	Fields Move = iota // a mask and values follow
	Step
	StepThenRight
	StepThenLeft
	moves
)

// Layout is what is special about one kind of packet. In the zero Layout, nothing is.
type Layout struct {
	Rows string // the key of the rows that go first
	Omit string // the key of a member that is left out
	// Move may name a step that says all that a row with this mask does. It may be nil.
	Move func(id int, mask uint64) Move
}

// A Packer keeps its memory from one packet to the next. It is not safe for concurrent use.
// All JSON that it is given must be valid.
type Packer struct {
	text     []byte
	literals [][]byte
	rows     []row
}

type row struct {
	id   int
	rest wire.List // its mask and values
}

// AppendEvent appends an event, whose one argument is an object, with that argument packed.
func (p *Packer) AppendEvent(dst, event []byte, layout *Layout) []byte {
	list := wire.List(event)
	dst = append(append(append(dst, '['), list.Next()...), ',')
	return append(p.Append(dst, list.Next(), layout), ']')
}

// Append appends an object as one part: a text, or a list of a text and its literals.
func (p *Packer) Append(dst, object []byte, layout *Layout) []byte {
	p.text, p.literals = p.text[:0], p.literals[:0]
	var others [16][2][]byte
	rest := others[:0]
	members := wire.List(object)
	for key := members.Next(); key != nil; key = members.Next() {
		switch name, value := key[1:len(key)-1], members.Next(); {
		case layout.Omit != "" && string(name) == layout.Omit:
		case layout.Rows != "" && string(name) == layout.Rows && p.sortRows(value):
			p.writeRows(layout.Move)
		default:
			rest = append(rest, [2][]byte{key, value})
		}
	}
	if len(rest) > 0 {
		p.text = append(p.text, '{')
		for _, member := range rest {
			p.writeKey(member[0])
			p.writeValue(member[1])
		}
		p.text = append(p.text, '}')
	}

	if len(p.literals) == 0 {
		return append(append(append(dst, '"'), p.text...), '"')
	}
	dst = append(append(append(dst, `["`...), p.text...), '"')
	for _, literal := range p.literals {
		dst = append(append(dst, ','), literal...)
	}
	return append(dst, ']')
}

// sortRows reports false for a list that is empty or has anything but rows, which then travels as any other value.
func (p *Packer) sortRows(list wire.List) bool {
	p.rows = p.rows[:0]
	if list[0] != '[' {
		return false
	}
	for element := wire.List(list.Next()); element != nil; element = list.Next() {
		if element[0] != '[' {
			return false
		}
		id, isWhole := wholeNumber(element.Next())
		values := element
		mask, isMask := maskOf(values.Next())
		if !isWhole || id > maxID || !isMask || !fits(mask, values) {
			return false
		}
		p.rows = append(p.rows, row{int(id), element})
	}
	slices.SortStableFunc(p.rows, func(a, b row) int { return cmp.Compare(a.id, b.id) })
	return len(p.rows) > 0
}

// fits reports whether there is one value for each bit of a mask.
func fits(mask uint64, values wire.List) bool {
	for ; mask != 0; mask &= mask - 1 {
		if values.Next() == nil {
			return false
		}
	}
	return values.Next() == nil
}

// writeRows gives each id as its distance from the last, so that a step mostly takes one digit.
func (p *Packer) writeRows(moveOf func(id int, mask uint64) Move) {
	last := 0
	for _, r := range p.rows {
		mask, _ := maskOf(r.rest.Next())
		move := Fields
		if moveOf != nil {
			move = moveOf(r.id, mask)
		}
		p.writeNumber(uint64(r.id-last)*uint64(moves) + uint64(move))
		if last = r.id; move == Fields {
			p.writeNumber(mask)
			for value := r.rest.Next(); value != nil; value = r.rest.Next() {
				p.writeValue(value)
			}
		}
	}
}
