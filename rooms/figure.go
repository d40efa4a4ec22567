package rooms

import (
	"encoding/json"

	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// figure is an entity as clients know it. Every row comes from here and not
// from the entity, so all players agree even while a change is held back.
type figure struct {
	entity *world.Entity
	worn   *[world.EquipmentSlots]int // a player's equipment as last saved
	row    packets.Row

	segment    *segment // nil once it is gone
	slot       int      // its index in that segment's list
	restricted bool     // not everyone may see it
	// A restricted entity as it was last shown. Who may see it can change while a change is held back.
	shown *world.Entity

	// These hold for one tick.
	changed       bool
	turningPublic bool     // it is still restricted, but everyone is being told of it
	arrived       bool     // in its segment,
	from          *segment // from this one, or from nowhere
}

var builtinFields = map[string]packets.Field[*figure]{
	"x":         number(func(e *world.Entity) int { return e.Tile().X }),
	"y":         number(func(e *world.Entity) int { return e.Tile().Y }),
	"direction": number((*world.Entity).Direction),
	"health":    number((*world.Entity).Health),
	"maxHealth": number((*world.Entity).MaxHealth),
	"state":     number((*world.Entity).State),
	"resource":  number((*world.Entity).Resource),
	"count":     number(func(e *world.Entity) int { return e.Stack().Count }),
	"speed":     packets.Float(3, func(f *figure) float64 { return f.entity.Speed() }),
	"type":      packets.Text(func(f *figure) string { return f.entity.Type().String() }),
	"name":      packets.Text(func(f *figure) string { return f.entity.Name() }),
	"destination": func(dst []byte, f *figure) []byte {
		if tile, walking := f.entity.Destination(); walking {
			return append(dst, packets.List(dst[len(dst):]).Tuple(tile.X, tile.Y)...)
		}
		return append(dst, '0')
	},
	"equipment": packets.Ints(func(f *figure) []int {
		if f.worn == nil {
			return nil
		}
		worn := f.worn[:]
		for len(worn) > 0 && worn[len(worn)-1] == 0 {
			worn = worn[:len(worn)-1]
		}
		return worn
	}),
}

func number(get func(*world.Entity) int) packets.Field[*figure] {
	return packets.Int(func(f *figure) int { return get(f.entity) })
}

// exportedFields takes any name that is not built in to be a world.Var.
func exportedFields(names []string) (fields []packets.Field[*figure]) {
	for _, name := range names {
		field := builtinFields[name]
		if field == nil {
			field = func(dst []byte, f *figure) []byte {
				if value := world.Var[json.RawMessage](name).Get(f.entity); value != nil && string(value) != "null" {
					return append(dst, value...)
				}
				return append(dst, '0')
			}
		}
		fields = append(fields, field)
	}
	return fields
}
