package rooms

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
)

// checkStorable returns every part of a type that would not come back from JSON, so that a game does not find out in a deploy.
func checkStorable(t reflect.Type) error {
	var faults []error
	seen := map[reflect.Type]bool{}
	var visit func(t reflect.Type, path string)
	visit = func(t reflect.Type, path string) {
		refuse := func(format string, args ...any) {
			faults = append(faults, fmt.Errorf("%s cannot be stored: %s", path, fmt.Sprintf(format, args...)))
		}
		switch kind := t.Kind(); {
		case t == reflect.TypeFor[Player](), t == reflect.TypeFor[Room](), t == reflect.TypeFor[Client]():
			refuse("keep the id or key of a %s in its place", t)
		case implements[json.Unmarshaler](t), implements[encoding.TextUnmarshaler](t):
		case kind == reflect.Map && !canBeKey(t.Key()):
			refuse("a map's key must be a string, an integer, or have MarshalText and UnmarshalText, and %s is none of them", t.Key())
		case kind == reflect.Map, kind == reflect.Slice, kind == reflect.Array, kind == reflect.Pointer:
			if !seen[t] {
				seen[t] = true
				visit(t.Elem(), path)
			}
		case kind == reflect.Struct && !seen[t]:
			seen[t] = true
			for field := range t.Fields() {
				switch {
				case field.Tag.Get("json") == "-", field.Name == "_":
				case field.IsExported(), field.Anonymous && field.Type.Kind() == reflect.Struct:
					visit(field.Type, path+"."+field.Name)
				default:
					refuse("its field %s is not exported; export it, or tag it `json:\"-\"` if it need not last", field.Name)
				}
			}
		case kind == reflect.Interface && t.NumMethod() > 0, kind == reflect.Func, kind == reflect.Chan,
			kind == reflect.Complex64, kind == reflect.Complex128, kind == reflect.UnsafePointer:
			refuse("JSON cannot fill a %s; tag it `json:\"-\"` if it need not last", t)
		}
	}
	visit(t, t.String())
	return errors.Join(faults...)
}

func implements[Interface any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Interface]())
}

func canBeKey(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return t.Kind() == reflect.String || zero.CanInt() || zero.CanUint() ||
		t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) && implements[encoding.TextUnmarshaler](t)
}
