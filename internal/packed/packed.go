// Package packed writes the packed form of a packet, which docs/protocol.md specifies.
// It starts from the packet's JSON, so the two forms cannot come to say different things,
// and a new key or field needs no change here or in a client's decoder.
package packed

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math/bits"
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
	id     int
	mask   uint64
	values wire.List
}

// AppendEvent appends an event, whose one argument is an object with no space before it, with that argument packed.
func (p *Packer) AppendEvent(dst, event []byte, layout *Layout) []byte {
	list := wire.List(event)
	dst = append(append(append(dst, '['), list.Next()...), ',')
	return append(p.Append(dst, list[len(","):len(list)-len("]")], layout), ']')
}

// Append appends an object as one part: a text, or a list of a text and its literals.
func (p *Packer) Append(dst, object []byte, layout *Layout) []byte {
	p.text, p.literals = p.text[:0], p.literals[:0]
	var others [16][2][]byte
	rest := others[:0]
	members := wire.List(object)
	for key := members.Next(); key != nil; key = members.Next() {
		switch name := key[1 : len(key)-1]; {
		case layout.Omit != "" && string(name) == layout.Omit:
			members.Next()
		case layout.Rows != "" && string(name) == layout.Rows && p.takeRows(&members):
			p.writeRows(layout.Move)
		default:
			rest = append(rest, [2][]byte{key, members.Next()})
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

// takeRows takes the next value off members, and keeps its rows in the order of their ids. It leaves a value
// that is not a list of rows with no space between them, which then travels as any other.
// Most of a packet is rows, so this reads each of their bytes only once.
func (p *Packer) takeRows(members *wire.List) bool {
	p.rows = p.rows[:0]
	list := (*members)[len(":"):]
	for opener := byte('['); list[0] == opener && list[1] == '['; opener = ',' {
		values := list[1:]
		id, isWhole := wholeNumber(values.Next())
		mask, isMask := maskOf(values.Next())
		if !isWhole || id > maxID || !isMask {
			return false
		}
		p.rows = append(p.rows, row{int(id), mask, values})
		for range bits.OnesCount64(mask) {
			if values.Next() == nil {
				return false
			}
		}
		if values[0] != ']' {
			return false
		}
		list = values[1:]
	}
	if len(p.rows) == 0 || list[0] != ']' {
		return false
	}
	*members = bytes.TrimLeft(list[1:], " \t\r\n")
	slices.SortStableFunc(p.rows, func(a, b row) int { return cmp.Compare(a.id, b.id) })
	return true
}

// writeRows gives each id as its distance from the last, so that a step mostly takes one digit.
func (p *Packer) writeRows(moveOf func(id int, mask uint64) Move) {
	last := 0
	for _, r := range p.rows {
		move := Fields
		if moveOf != nil {
			move = moveOf(r.id, r.mask)
		}
		p.writeNumber(uint64(r.id-last)*uint64(moves) + uint64(move))
		if last = r.id; move == Fields {
			p.writeNumber(r.mask)
			for value := r.values.Next(); value != nil; value = r.values.Next() {
				p.writeValue(value)
			}
		}
	}
}
