// Package values carries Go values to and from the arguments of events.
//
// It follows encoding/json, except where a JavaScript client expects otherwise:
// a []byte is a binary attachment, a nil slice is [], a nil map is {}, and NaN
// and the infinities are null.
package values

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tilewire/tilewire/internal/wire"
)

const (
	maxDepth  = 200     // ends a cycle of pointers
	maxPooled = 1 << 16 // bytes; a larger buffer is left to the collector
)

// A Message is a JSON list and the attachments that its placeholders stand for.
type Message struct {
	JSON        []byte
	Attachments [][]byte
	// Loss is set if a value came out as {} though it holds something: an error, or a struct with no exported field.
	Loss error

	depth int
	err   error
}

var messages = sync.Pool{New: func() any { return new(Message) }}

// Encode makes one list of head and args. The message shares the bytes of its
// attachments with them. Release it after use.
func Encode(head, args []any) (*Message, error) {
	m := messages.Get().(*Message)
	m.JSON = append(m.JSON, '[')
	for _, part := range [...][]any{head, args} {
		for _, arg := range part {
			m.value(reflect.ValueOf(arg))
			m.JSON = append(m.JSON, ',')
		}
	}
	m.closeWith(']')
	if m.err != nil {
		return nil, m.err
	}
	return m, nil
}

// Release gives the message's memory to a later Encode.
func (m *Message) Release() {
	if cap(m.JSON) <= maxPooled {
		*m = Message{JSON: m.JSON[:0]}
		messages.Put(m)
	}
}

// closeWith ends a list or an object, in place of its last comma.
func (m *Message) closeWith(closer byte) {
	if last := len(m.JSON) - 1; m.JSON[last] == ',' {
		m.JSON = m.JSON[:last]
	}
	m.JSON = append(m.JSON, closer)
}

func (m *Message) null() { m.JSON = append(m.JSON, "null"...) }

func (m *Message) value(v reflect.Value) {
	if v.IsValid() {
		encoderOf(v.Type())(m, v)
	} else {
		m.null()
	}
}

type encoder func(*Message, reflect.Value)

var encoders sync.Map // reflect.Type → encoder

func encoderOf(t reflect.Type) encoder {
	e, ok := encoders.Load(t)
	if !ok {
		e, _ = encoders.LoadOrStore(t, newEncoder(t))
	}
	return e.(encoder)
}

// nested returns the encoder for what a pointer, list or map holds. It is
// looked up on first use, because a type may hold itself.
func nested(t reflect.Type) encoder {
	lookup := sync.OnceValue(func() encoder { return encoderOf(t) })
	return func(m *Message, v reflect.Value) {
		if m.depth++; m.depth > maxDepth {
			m.err = fmt.Errorf("%s is nested over %d deep, or holds itself", t, maxDepth)
		}
		if m.err == nil {
			lookup()(m, v)
		}
		m.depth--
	}
}

func marshals(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func newEncoder(t reflect.Type) encoder {
	switch {
	case t.Kind() == reflect.Interface:
		return func(m *Message, v reflect.Value) { m.value(v.Elem()) }
	case marshals(t):
		return encodeMarshaler
	case marshals(reflect.PointerTo(t)):
		return func(m *Message, v reflect.Value) { encodeMarshaler(m, addressOf(v)) }
	}
	switch t.Kind() {
	case reflect.Bool:
		return func(m *Message, v reflect.Value) { m.JSON = strconv.AppendBool(m.JSON, v.Bool()) }
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return func(m *Message, v reflect.Value) { m.JSON = strconv.AppendInt(m.JSON, v.Int(), 10) }
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		return func(m *Message, v reflect.Value) { m.JSON = strconv.AppendUint(m.JSON, v.Uint(), 10) }
	case reflect.Float32, reflect.Float64:
		bits := t.Bits()
		return func(m *Message, v reflect.Value) { m.JSON = wire.AppendFloat(m.JSON, v.Float(), bits) }
	case reflect.String:
		if t == reflect.TypeFor[json.Number]() {
			return func(m *Message, v reflect.Value) { m.raw(json.Marshal(json.Number(v.String()))) }
		}
		return func(m *Message, v reflect.Value) { m.JSON = wire.AppendString(m.JSON, v.String()) }
	case reflect.Pointer:
		return pointerEncoder(nested(t.Elem()))
	case reflect.Slice, reflect.Array:
		if t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]() {
			return encodeAttachment
		}
		return listEncoder(nested(t.Elem()))
	case reflect.Map:
		return mapEncoder(nested(t.Elem()))
	case reflect.Struct:
		return structEncoder(t)
	}
	return func(m *Message, _ reflect.Value) { m.err = fmt.Errorf("%s has no JSON form", t) }
}

func addressOf(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v.Addr()
	}
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p
}

func encodeMarshaler(m *Message, v reflect.Value) {
	if v.Kind() == reflect.Pointer && v.IsNil() {
		m.null()
		return
	}
	switch v := v.Interface().(type) {
	case json.Marshaler:
		m.raw(v.MarshalJSON())
	case encoding.TextMarshaler:
		text, err := v.MarshalText()
		m.JSON, m.err = wire.AppendString(m.JSON, string(text)), errors.Join(m.err, err)
	}
}

// raw checks ready JSON, since a client hangs up on any that is faulty.
func (m *Message) raw(text []byte, err error) {
	if err == nil && (wire.CheckJSON(text, maxDepth) != nil || !utf8.Valid(text)) {
		err = errors.New("MarshalJSON returned invalid JSON")
	}
	m.JSON, m.err = append(m.JSON, text...), errors.Join(m.err, err)
}

func encodeAttachment(m *Message, v reflect.Value) {
	m.JSON = wire.AppendPlaceholder(m.JSON, len(m.Attachments))
	m.Attachments = append(m.Attachments, v.Bytes())
}

func pointerEncoder(elem encoder) encoder {
	return func(m *Message, v reflect.Value) {
		if v.IsNil() {
			m.null()
		} else {
			elem(m, v.Elem())
		}
	}
}

func listEncoder(elem encoder) encoder {
	return func(m *Message, v reflect.Value) {
		m.JSON = append(m.JSON, '[')
		for i := range v.Len() {
			elem(m, v.Index(i))
			m.JSON = append(m.JSON, ',')
		}
		m.closeWith(']')
	}
}

func mapEncoder(elem encoder) encoder {
	type entry struct {
		key   string
		value reflect.Value
	}
	return func(m *Message, v reflect.Value) {
		entries := make([]entry, 0, v.Len())
		for key, value := range v.Seq2() {
			entries = append(entries, entry{m.key(key), value})
		}
		slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
		m.JSON = append(m.JSON, '{')
		for _, e := range entries {
			m.JSON = append(wire.AppendString(m.JSON, e.key), ':')
			elem(m, e.value)
			m.JSON = append(m.JSON, ',')
		}
		m.closeWith('}')
	}
}

func (m *Message) key(v reflect.Value) string {
	if v.Kind() == reflect.String {
		return v.String()
	}
	switch marshaler, ok := v.Interface().(encoding.TextMarshaler); {
	case ok:
		text, err := marshaler.MarshalText()
		m.err = errors.Join(m.err, err)
		return string(text)
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	}
	m.err = fmt.Errorf("%s cannot be the key of a JSON object", v.Type())
	return ""
}
