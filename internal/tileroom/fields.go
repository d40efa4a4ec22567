package tileroom

import (
	"slices"
	"strconv"

	"github.com/tilewire/tilewire/internal/rawworld"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// exportedFields gives the fields of an entity's row. A name that is not built in is that of a world.Var.
func exportedFields(names, private []string) (fields []packets.Field[*replica]) {
	for _, name := range names {
		field := builtinFields[name]
		if field == nil {
			field = varField(name, slices.Contains(private, name))
		}
		if first := overVars[name]; first != nil {
			field = either(first, field)
		}
		fields = append(fields, field)
	}
	return fields
}

// varField exports a Var. A private one stays out of players' rows, even if the game exports it too.
func varField(name string, private bool) packets.Field[*replica] {
	return func(dst []byte, r *replica) []byte {
		if private && r.entity.Type() == world.TypePlayer {
			return dst
		}
		return append(dst, orNone(rawworld.Shown(r.entity, name))...)
	}
}

// either gives the first of two fields that appends anything.
func either(first, second packets.Field[*replica]) packets.Field[*replica] {
	return func(dst []byte, r *replica) []byte {
		if with := first(dst, r); len(with) > len(dst) {
			return with
		}
		return second(dst, r)
	}
}

// overVars are the built-in fields whose names a game may use for a Var, which an entity shows if it has nothing else there.
var overVars = map[string]packets.Field[*replica]{
	"class": func(dst []byte, r *replica) []byte {
		if e := r.entity; e.Type() == world.TypeUsable && e.Object() != nil && rawworld.Shown(e, "class") == nil {
			return objectClass(dst, r)
		}
		return dst
	},
	"character": func(dst []byte, r *replica) []byte {
		if e := r.entity; e.Type() == world.TypePlayer && rawworld.Shown(e, "character") == nil {
			return strconv.AppendInt(dst, e.Character(), 10)
		}
		return dst
	},
	"itemData": func(dst []byte, r *replica) []byte {
		if data := r.entity.Goods().Data; data != (world.Data{}) {
			return appendData(dst, data)
		}
		return dst
	},
	"effects": func(dst []byte, r *replica) []byte {
		if names := r.entity.Effects(); len(names) > 0 {
			return appendNames(dst, names)
		}
		return dst
	},
	"solidSize": func(dst []byte, r *replica) []byte {
		if e := r.entity; e.Solid() && rawworld.Shown(e, "solidSize") == nil {
			size := e.Object().Area.Size()
			return append(dst, packets.List(dst[len(dst):]).Tuple(size.X, size.Y)...)
		}
		return dst
	},
}

var objectClass = packets.Text(func(r *replica) string { return r.entity.Object().Class })

var builtinFields = map[string]packets.Field[*replica]{
	"x":         number(func(e *world.Entity) int { return e.Tile().X }),
	"y":         number(func(e *world.Entity) int { return e.Tile().Y }),
	"direction": number((*world.Entity).Direction),
	"health":    number((*world.Entity).Health),
	"maxHealth": number((*world.Entity).MaxHealth),
	"state":     number((*world.Entity).State),
	"resource":  number((*world.Entity).Resource),
	"count":     number(func(e *world.Entity) int { return e.Stack().Count }),
	"speed":     packets.Float(3, func(r *replica) float64 { return r.entity.Pace() }),
	"type":      packets.Text(func(r *replica) string { return r.entity.Type().String() }),
	"name":      packets.Text(func(r *replica) string { return r.entity.Name() }),
	"destination": func(dst []byte, r *replica) []byte {
		if tile, walking := r.entity.Destination(); walking {
			return append(dst, packets.List(dst[len(dst):]).Tuple(tile.X, tile.Y)...)
		}
		return append(dst, '0')
	},
	"equipment": func(dst []byte, r *replica) []byte {
		dst = append(dst, '[')
		items := packets.List(dst[len(dst):])
		if r.stored != nil {
			for _, g := range r.stored.equipment {
				items = items.Int(g.Item)
			}
		}
		return append(append(dst, items...), ']')
	},
}

func number(get func(*world.Entity) int) packets.Field[*replica] {
	return packets.Int(func(r *replica) int { return get(r.entity) })
}
