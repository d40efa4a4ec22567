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
// named in entity.exports is sent to clients. T is anything that encoding/json
// takes; int, bool and time.Time allocate nothing. A json.RawMessage is lent,
// and must be neither changed nor kept.
type Var[T any] string

// Holder is an *Entity, a *World, or the *Vars of a [Character] that is in no world.
type Holder interface {
	vars() *Vars
	traitChanged()
}

// Vars are a holder's values, as JSON by name.
type Vars map[string]json.RawMessage

func (e *Entity) vars() *Vars  { return &e.body.Traits.Vars }
func (w *World) vars() *Vars   { return &w.core.Vars }
func (w *World) traitChanged() {}
func (v *Vars) vars() *Vars    { return v }
func (v *Vars) traitChanged()  {}

// Get returns the value, or the zero T if none is set or it is of another type.
func (v Var[T]) Get(h Holder) (value T) {
	raw := (*h.vars())[string(v)]
	if raw == nil {
		return value
	}
	switch into := any(&value).(type) {
	case *int:
		*into, _ = strconv.Atoi(string(raw))
	case *bool:
		*into = string(raw) == "1"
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
		setVar(h, string(v), raw)
		return
	}
	var digits [20]byte
	setVar(h, string(v), strconv.AppendInt(digits[:0], number, 10))
}

func setVar(h Holder, name string, raw []byte) {
	vars := h.vars()
	if *vars == nil {
		*vars = Vars{}
	}
	if old := (*vars)[name]; !bytes.Equal(old, raw) {
		(*vars)[name] = append(old[:0], raw...)
		h.traitChanged()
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
