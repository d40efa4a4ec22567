package values

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/tilewire/tilewire/internal/wire"
)

// Decode fills what target points to from one argument. An attachment becomes
// a []byte, in a field of that type or in an any.
func Decode(arg []byte, attachments [][]byte, target any) error {
	return decode(arg, slices.Clone(attachments), target)
}

// decode uses up attachments.
func decode(arg []byte, attachments [][]byte, target any) error {
	switch target := target.(type) {
	case *float64: // steering is most of what many games receive
		if f, err := strconv.ParseFloat(string(arg), 64); err == nil {
			*target = f
			return nil
		}
	case *any, *[]any, *map[string]any:
		if err := json.Unmarshal(arg, target); err != nil || len(attachments) == 0 {
			return err
		}
		v := reflect.ValueOf(target).Elem()
		if whole := attach(v.Interface(), attachments); whole != nil && reflect.TypeOf(whole).AssignableTo(v.Type()) {
			v.Set(reflect.ValueOf(whole))
		}
		return nil
	}
	if len(attachments) > 0 {
		arg = Inline(arg, attachments)
	}
	return json.Unmarshal(arg, target)
}

// attach puts attachments in the place of placeholders, and takes each out of
// the list: JSON has spellings of a placeholder that CheckPlaceholders misses.
func attach(v any, attachments [][]byte) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = attach(v[i], attachments)
		}
	case map[string]any:
		if v["_placeholder"] == true {
			return take(attachments, v["num"])
		}
		for key := range v {
			v[key] = attach(v[key], attachments)
		}
	}
	return v
}

// take returns nil if num names no attachment that is left.
func take(attachments [][]byte, num any) any {
	n, ok := num.(float64)
	if !ok || n < 0 || n >= float64(len(attachments)) || attachments[int(n)] == nil {
		return nil
	}
	data := attachments[int(n)]
	attachments[int(n)] = nil
	return data
}

// Inline returns text with each attachment as a base64 string, which is how
// encoding/json reads a []byte. The text must have passed CheckPlaceholders.
func Inline(text []byte, attachments [][]byte) []byte {
	return wire.ReplaceObjects(nil, text, func(object []byte) []byte {
		n, ok := wire.Placeholder(object)
		if !ok {
			return nil
		}
		quoted, _ := json.Marshal(attachments[n]) // cannot fail
		return quoted
	})
}

// CheckPlaceholders wants each placeholder to name an attachment of its own,
// so that a short message cannot unfold into a huge one.
func CheckPlaceholders(text []byte, attachments int) (err error) {
	used := make([]bool, attachments)
	wire.ReplaceObjects(nil, text, func(object []byte) []byte {
		switch n, ok := wire.Placeholder(object); {
		case !ok:
		case n < 0 || n >= attachments || used[n]:
			err = wire.ErrMalformed
		default:
			used[n] = true
		}
		return nil
	})
	return err
}

// Params decodes args as the parameters from, up to but not including to, of a
// function of type fn, and appends them to in. A missing argument is a zero
// value. Surplus ones are dropped, unless the last parameter is variadic.
// A parameter for which [IsAck] holds takes no argument, and is left nil.
func Params(in []reflect.Value, fn reflect.Type, from, to int, args wire.List, attachments [][]byte) ([]reflect.Value, error) {
	attachments = slices.Clone(attachments) // the event may have other handlers
	for i, n := from, 0; i < to; {
		if IsAck(fn.In(i)) {
			in, i = append(in, reflect.Zero(fn.In(i))), i+1
			continue
		}
		n++
		t, arg := fn.In(i), args.Next()
		if !fn.IsVariadic() || i < fn.NumIn()-1 {
			i++
		} else if t = t.Elem(); arg == nil {
			break
		}
		v := reflect.New(t)
		if arg != nil {
			if err := decode(arg, attachments, v.Interface()); err != nil {
				return nil, fmt.Errorf("argument %d: %w", n, err)
			}
		}
		in = append(in, v.Elem())
	}
	return in, nil
}

// IsAck reports whether t is a func(...any), by any name.
func IsAck(t reflect.Type) bool {
	return t.Kind() == reflect.Func && t.ConvertibleTo(reflect.TypeFor[func(...any)]())
}

// CheckParams finds a parameter of fn, from the one at from on, that [Params] can never fill.
func CheckParams(fn reflect.Type, from int) error {
	for i := from; i < fn.NumIn(); i++ {
		if t := fn.In(i); !IsAck(t) && !decodes(t) {
			return fmt.Errorf("no argument can fill parameter %d, a %s", i+1, t)
		}
	}
	return nil
}

// DecodesItself reports whether a type, or what it points to, has its own way to be read from JSON.
func DecodesItself(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[json.Unmarshaler]()) || p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func decodes(t reflect.Type) bool {
	for range maxDepth { // a type may hold itself
		if DecodesItself(t) {
			return true
		}
		switch t.Kind() {
		case reflect.Func, reflect.Chan, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
			return false
		case reflect.Interface:
			return t.NumMethod() == 0
		case reflect.Struct:
			return len(collect(t, nil, nil)) > 0 || lossOf(t) == nil
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			t = t.Elem()
		default:
			return true
		}
	}
	return true
}
