package rooms

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/tilewire/tilewire/internal/values"
)

// checkStorable returns every part of a type that would not come back from JSON, so that a game does not find out in a deploy.
func checkStorable(t reflect.Type) error {
	c := storableCheck{seen: map[reflect.Type]bool{}}
	c.visit(t, t.String())
	return errors.Join(c.faults...)
}

type storableCheck struct {
	seen   map[reflect.Type]bool
	faults []error
}

func (c *storableCheck) refuse(path, format string, args ...any) {
	c.faults = append(c.faults, fmt.Errorf("%s cannot be stored: %s", path, fmt.Sprintf(format, args...)))
}

func (c *storableCheck) visit(t reflect.Type, path string) {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[Player](), t == reflect.TypeFor[Room](), t == reflect.TypeFor[Client]():
		c.refuse(path, "keep the id or key of a %s in its place", t)
	case kind == reflect.Interface:
		c.refuse(path, "an interface does not come back as the type that it held; use that type, or json.RawMessage")
	case values.DecodesItself(t):
		if kind == reflect.Struct && t.NumField() > 1 {
			for field := range t.Fields() {
				if field.Anonymous && values.DecodesItself(field.Type) {
					c.refuse(path, "its embedded %s takes over its JSON; give that field a name", field.Type)
				}
			}
		}
	case kind == reflect.Map && !canBeKey(t.Key()):
		c.refuse(path, "a map's key must be a string, an integer, or have MarshalText and UnmarshalText, and %s is none of them", t.Key())
	case kind == reflect.Func, kind == reflect.Chan, kind == reflect.Complex64, kind == reflect.Complex128, kind == reflect.UnsafePointer:
		c.refuse(path, "JSON cannot fill a %s; tag it `json:\"-\"` if it need not last", t)
	case c.seen[t]:
	case kind == reflect.Map, kind == reflect.Slice, kind == reflect.Array, kind == reflect.Pointer:
		c.seen[t] = true
		c.visit(t.Elem(), path)
	case kind == reflect.Struct:
		c.seen[t] = true
		c.visitFields(t, path, map[string]bool{})
	}
}

// visitFields takes an embedded struct's fields as the outer one's, as JSON does.
func (c *storableCheck) visitFields(t reflect.Type, path string, names map[string]bool) {
	for field := range t.Fields() {
		tagged, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch name := cmp.Or(tagged, field.Name); {
		case field.Tag.Get("json") == "-", field.Name == "_":
		case field.Anonymous && tagged == "" && field.Type.Kind() == reflect.Struct:
			c.visitFields(field.Type, path, names)
		case !field.IsExported():
			c.refuse(path, "its field %s is not exported; export it, or tag it `json:\"-\"` if it need not last", field.Name)
		case names[name]:
			c.refuse(path, "two of its fields are named %s in JSON", name)
		default:
			names[name] = true
			c.visit(field.Type, path+"."+field.Name)
		}
	}
}

func canBeKey(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return t.Kind() == reflect.String || zero.CanInt() || zero.CanUint() ||
		t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) && reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}
