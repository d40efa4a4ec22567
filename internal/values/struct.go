package values

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/internal/wire"
)

// A field is a member of a struct's JSON object.
type field struct {
	key    string // quoted, with its colon
	index  []int
	tagged bool
	encode encoder

	omitEmpty, omitZero bool
}

func structEncoder(t reflect.Type) encoder {
	fields := visible(collect(t, nil, nil))
	if loss := lossOf(t); len(fields) == 0 && loss != nil {
		return func(m *Message, _ reflect.Value) { m.JSON, m.Loss = append(m.JSON, "{}"...), loss }
	}
	return func(m *Message, v reflect.Value) {
		m.JSON = append(m.JSON, '{')
		for i := range fields {
			f := &fields[i]
			member, err := v.FieldByIndexErr(f.index) // fails at a nil embedded pointer
			if err != nil || f.omitEmpty && isEmpty(member) || f.omitZero && isZero(member) {
				continue
			}
			m.JSON = append(m.JSON, f.key...)
			f.encode(m, member)
			m.JSON = append(m.JSON, ',')
		}
		m.closeWith('}')
	}
}

// lossOf says what is lost if a struct is sent as {}. Nothing is, if it is empty or its tags say so.
func lossOf(t reflect.Type) error {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[error]()) {
		return fmt.Errorf("an error (%s) is sent as {}: send its Error() instead", t)
	}
	for f := range t.Fields() {
		if f.Tag.Get("json") != "-" && f.Type.Size() > 0 {
			return fmt.Errorf("%s has no exported field, and is sent as {}", t)
		}
	}
	return nil
}

// collect lists t's fields, with those of embedded structs in their place.
func collect(t reflect.Type, path []int, outer []reflect.Type) (fields []field) {
	if slices.Contains(outer, t) {
		return nil
	}
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		options := strings.Split(tag, ",")
		name, options := options[0], options[1:]
		index := slices.Concat(path, f.Index)
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch embedded := f.Anonymous && inner.Kind() == reflect.Struct; {
		case tag == "-":
		case embedded && name == "":
			fields = append(fields, collect(inner, index, append(outer, t))...)
		case embedded || f.IsExported():
			encode := encoderOf(f.Type)
			if slices.Contains(options, "string") && isScalar(inner) {
				encode = quoted(encode)
			}
			fields = append(fields, field{
				key:       string(wire.AppendString(nil, cmp.Or(name, f.Name))) + ":",
				index:     index,
				tagged:    name != "",
				encode:    encode,
				omitEmpty: slices.Contains(options, "omitempty"),
				omitZero:  slices.Contains(options, "omitzero"),
			})
		}
	}
	return fields
}

// visible settles shared names as encoding/json does: the shallowest field
// wins, then a tagged one, and a tie hides them all.
func visible(all []field) []field {
	return slices.DeleteFunc(slices.Clone(all), func(f field) bool {
		return slices.ContainsFunc(all, func(rival field) bool {
			if rival.key != f.key || slices.Equal(rival.index, f.index) {
				return false
			}
			return len(rival.index) < len(f.index) || len(rival.index) == len(f.index) && (rival.tagged || !f.tagged)
		})
	})
}

func isScalar(t reflect.Type) bool {
	return (t.Kind() <= reflect.Float64 || t.Kind() == reflect.String) && !marshals(reflect.PointerTo(t))
}

// quoted is the tag option "string".
func quoted(encode encoder) encoder {
	return func(m *Message, v reflect.Value) {
		start := len(m.JSON)
		encode(m, v)
		if text := string(m.JSON[start:]); text != "null" {
			m.JSON = wire.AppendString(m.JSON[:start], text)
		}
	}
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}

func isZero(v reflect.Value) bool {
	if v.IsZero() {
		return true
	}
	z, ok := reflect.TypeAssert[interface{ IsZero() bool }](addressOf(reflect.Indirect(v)))
	return ok && z.IsZero()
}
