package tileroom

import (
	"encoding/json"

	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// exportedFields gives the fields of an entity's row. A name that is not built in is that of a world.Var.
func exportedFields(names []string) (fields []packets.Field[*replica]) {
	for _, name := range names {
		field := builtinFields[name]
		if field == nil {
			field = func(dst []byte, r *replica) []byte {
				if value := world.Var[json.RawMessage](name).Get(r.entity); value != nil && string(value) != "null" {
					return append(dst, value...)
				}
				return append(dst, '0')
			}
		}
		fields = append(fields, field)
	}
	return fields
}

var builtinFields = map[string]packets.Field[*replica]{
	"x":         number(func(e *world.Entity) int { return e.Tile().X }),
	"y":         number(func(e *world.Entity) int { return e.Tile().Y }),
	"direction": number((*world.Entity).Direction),
	"health":    number((*world.Entity).Health),
	"maxHealth": number((*world.Entity).MaxHealth),
	"state":     number((*world.Entity).State),
	"resource":  number((*world.Entity).Resource),
	"count":     number(func(e *world.Entity) int { return e.Stack().Count }),
	"speed":     packets.Float(3, func(r *replica) float64 { return r.entity.Speed() }),
	"type":      packets.Text(func(r *replica) string { return r.entity.Type().String() }),
	"name":      packets.Text(func(r *replica) string { return r.entity.Name() }),
	"destination": func(dst []byte, r *replica) []byte {
		if tile, walking := r.entity.Destination(); walking {
			return append(dst, packets.List(dst[len(dst):]).Tuple(tile.X, tile.Y)...)
		}
		return append(dst, '0')
	},
	"equipment": packets.Ints(func(r *replica) []int {
		if r.worn == nil {
			return nil
		}
		worn := r.worn[:]
		for len(worn) > 0 && worn[len(worn)-1] == 0 {
			worn = worn[:len(worn)-1]
		}
		return worn
	}),
}

func number(get func(*world.Entity) int) packets.Field[*replica] {
	return packets.Int(func(r *replica) int { return get(r.entity) })
}
