package world

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"
)

// Var names a value of a game's own, which each entity and each world can hold:
//
//	const mana = world.Var[int]("mana")
//
// A player's are saved with its character, and the others' with the room; a
// dropped item keeps only those that it got in the tick of its drop. One that is
// named in [Rules.Exports] or [Rules.Private] is sent to clients. T is anything that encoding/json
// takes; int, bool and time.Time allocate nothing. A json.RawMessage is lent,
// and must be neither changed nor kept.
type Var[T any] string

// Holder is an *Entity, a *World, a *Goods, a *Bundle, or the *Vars of a [Character] that is in no world.
type Holder interface {
	getVar(name string) json.RawMessage
	setVar(name string, value []byte) // it does not keep value
}

// Vars are a holder's values, as JSON by name.
type Vars map[string]json.RawMessage

func (v *Vars) getVar(name string) json.RawMessage   { return (*v)[name] }
func (e *Entity) getVar(name string) json.RawMessage { return e.body.Traits.Vars[name] }
func (w *World) getVar(name string) json.RawMessage  { return w.core.Vars[name] }

func (v *Vars) setVar(name string, value []byte) { v.change(name, value) }

func (e *Entity) setVar(name string, value []byte) {
	e.world.tracker.settingVar(e, name, value)
	if e.body.Traits.Vars.change(name, value) {
		e.traitChanged()
		e.world.varsUnsaved = e.world.varsUnsaved || e.Type() == TypeUsable
	}
}

func (w *World) setVar(name string, value []byte) {
	w.tracker.settingWorldVar(name, value)
	w.varsUnsaved = w.core.Vars.change(name, value) || w.varsUnsaved
}

// change reports whether the value is a new one.
func (v *Vars) change(name string, value []byte) bool {
	if *v == nil {
		*v = Vars{}
	}
	old := (*v)[name]
	if bytes.Equal(old, value) {
		return false
	}
	(*v)[name] = append(old[:0], value...)
	return true
}

// varsIn returns the fields of a JSON object, and nil for anything else.
func varsIn(object []byte) (vars Vars) {
	if len(object) > 0 && json.Unmarshal(object, &vars) != nil {
		return nil
	}
	return vars
}

// In returns the field with the Var's name in a JSON object, such as a game's own field in [Record.JSON].
func (v Var[T]) In(object json.RawMessage) T { return v.Get(new(varsIn(object))) }

// Get returns the value, or the zero T if none is set or it is of another type.
func (v Var[T]) Get(h Holder) (value T) {
	raw := h.getVar(string(v))
	if raw == nil {
		return value
	}
	switch into := any(&value).(type) {
	case *int:
		*into, _ = strconv.Atoi(string(raw))
	case *bool:
		*into = string(raw) == "1" || string(raw) == "true"
	case *time.Time:
		if micros, _ := strconv.ParseInt(string(raw), 10, 64); micros != 0 {
			*into = time.UnixMicro(micros).UTC()
		}
	case *json.RawMessage:
		*into = raw
	default:
		var decoded T
		if json.Unmarshal(raw, &decoded) == nil {
			return decoded
		}
	}
	return value
}

// Set stores a copy of value. It panics if JSON cannot hold it.
func (v Var[T]) Set(h Holder, value T) {
	var number int64
	switch from := any(&value).(type) {
	case *int:
		number = int64(*from)
	case *bool:
		if *from {
			number = 1
		}
	case *time.Time:
		if !from.IsZero() {
			number = from.UnixMicro()
		}
	default:
		raw, err := json.Marshal(value)
		if err != nil {
			panic(err)
		}
		h.setVar(string(v), raw)
		return
	}
	setNumber(h, string(v), number)
}

// setNumber keeps the digits off the heap for an entity or a world, which a call through the interface would not.
func setNumber(h Holder, name string, number int64) {
	var digits [20]byte
	switch h := h.(type) {
	case *Entity:
		h.setVar(name, strconv.AppendInt(digits[:0], number, 10))
	case *World:
		h.setVar(name, strconv.AppendInt(digits[:0], number, 10))
	default:
		h.setVar(name, strconv.AppendInt(nil, number, 10))
	}
}

func (v Vars) clone() Vars {
	if len(v) == 0 {
		return nil
	}
	clone := make(Vars, len(v))
	for name, raw := range v {
		clone[name] = append(json.RawMessage(nil), raw...)
	}
	return clone
}
