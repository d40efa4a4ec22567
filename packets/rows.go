package packets

import (
	"bytes"
	"fmt"
	"math/bits"
)

// A row is [id, mask, value…]. The mask has a character for each field, 1 where
// a value follows, and its trailing zeros are cut:
//
//	[7,"1101",4,9,"Ada"]   complete: a delta from all defaults
//	[7,"01",0]             only the second field changed, back to its default

// MaxFields is how many fields a row can have.
const MaxFields = 64

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Field is one exported field of a T. It appends the field's JSON, which is 0,
// "" or [] for the default. Appending nothing counts as 0.
type Field[T any] func(dst []byte, v T) []byte

// Int exports a whole number.
func Int[T any, N integer](get func(T) N) Field[T] {
	return func(dst []byte, v T) []byte { return appendInt(dst, get(v)) }
}

// Float exports a number, rounded to some decimals. A change that rounding hides is not sent.
func Float[T any](decimals int, get func(T) float64) Field[T] {
	return func(dst []byte, v T) []byte { return appendFloat(dst, get(v), decimals) }
}

// Bool exports a truth value as 1 or 0.
func Bool[T any](get func(T) bool) Field[T] {
	return func(dst []byte, v T) []byte {
		if get(v) {
			return append(dst, '1')
		}
		return append(dst, '0')
	}
}

// Text exports a string.
func Text[T any](get func(T) string) Field[T] {
	return func(dst []byte, v T) []byte { return appendText(dst, get(v)) }
}

// Ints exports a list of whole numbers.
func Ints[T any, N integer](get func(T) []N) Field[T] {
	return func(dst []byte, v T) []byte { return appendInts(dst, get(v)) }
}

// Table encodes values of a type as rows. It is not safe for concurrent use.
type Table[T any] struct {
	fields []Field[T]
	next   Row
}

// NewTable declares the fields of a row, in order. It panics past MaxFields.
func NewTable[T any](fields ...Field[T]) *Table[T] {
	if len(fields) > MaxFields {
		panic(fmt.Sprintf("packets: %d fields, but the limit is %d", len(fields), MaxFields))
	}
	return &Table[T]{fields: fields}
}

// Row is what clients know of one value. The zero Row has every field at its default.
type Row struct {
	values  []byte   // the fields' JSON, end to end
	ends    []uint32 // where each stops
	set     uint64   // a bit for each field that is not at its default
	changed uint64   // and for each that the last Update changed
}

// Update brings row up to date with v, and reports whether any field differs.
func (t *Table[T]) Update(row *Row, v T) bool {
	next := &t.next
	*next = Row{values: next.values[:0], ends: next.ends[:0]}
	for i, field := range t.fields {
		start := len(next.values)
		if next.values = field(next.values, v); len(next.values) == start {
			next.values = append(next.values, '0')
		}
		next.ends = append(next.ends, uint32(len(next.values)))
		bit := uint64(1) << i
		if !isDefault(next.value(i)) {
			next.set |= bit
		}
		if (row.set^next.set)&bit != 0 || next.set&bit != 0 && !bytes.Equal(row.value(i), next.value(i)) {
			next.changed |= bit
		}
	}
	row.copy(next)
	return row.changed != 0
}

// AppendComplete adds the row for a client that lacks the id.
func (r *Row) AppendComplete(dst List, id int) List { return r.append(dst, id, r.set) }

// AppendDelta adds the row for a client that knows the value as it was before
// the last Update, or nothing if that changed nothing.
func (r *Row) AppendDelta(dst List, id int) List {
	if r.changed == 0 {
		return dst
	}
	return r.append(dst, id, r.changed)
}

func (r *Row) append(list List, id int, mask uint64) List {
	dst := append(appendInt(append(list.Next(), '['), id), ',', '"')
	for i := range bits.Len64(mask) {
		dst = append(dst, '0'+byte(mask>>i&1))
	}
	dst = append(dst, '"')
	for ; mask != 0; mask &= mask - 1 {
		dst = append(append(dst, ','), r.value(bits.TrailingZeros64(mask))...)
	}
	return append(dst, ']')
}

func (r *Row) value(field int) []byte {
	if field == 0 {
		return r.values[:r.ends[0]]
	}
	return r.values[r.ends[field-1]:r.ends[field]]
}

func (r *Row) copy(from *Row) {
	*r = Row{append(r.values[:0], from.values...), append(r.ends[:0], from.ends...), from.set, from.changed}
}
