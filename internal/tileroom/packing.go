package tileroom

import (
	"image"
	"slices"
	"strconv"

	"github.com/tilewire/tilewire/internal/packed"
	"github.com/tilewire/tilewire/internal/wire"
	"github.com/tilewire/tilewire/packets"
)

// packing turns a room's frames into their packed form.
type packing struct {
	packer        packed.Packer
	mapInit, game packed.Layout

	private, frame []byte // memory that each frame reuses
}

func newPacking(grid *interestGrid) packing {
	d := grid.terrain.dictionary
	k := packing{game: packed.Layout{Rows: d.Text("game.entities"), Omit: d.Text("game.tick")}}
	if walking, ok := walkingFields(d.Exports()); ok {
		k.game.Move = func(id int, mask uint64) packed.Move {
			if mask&^walking != 0 {
				return packed.Fields
			}
			return grid.replicas[id].move
		}
	}
	return k
}

// walkingFields returns the mask of all that a step changes. Steps can stand for rows only if clients are
// sent those fields, and the type too: every complete row has that, and so cannot be taken for a step.
func walkingFields(exports []string) (mask uint64, ok bool) {
	for _, name := range [...]string{"x", "y", "direction"} {
		i := slices.Index(exports, name)
		if i < 0 {
			return 0, false
		}
		mask |= 1 << i
	}
	return mask, slices.Contains(exports, "type")
}

// pose is where an entity stands, and which way it faces.
type pose struct {
	tile      image.Point
	direction int
}

// moveTo returns the step that leads to another pose, if one does.
func (from pose) moveTo(to pose) packed.Move {
	ahead := [...]image.Point{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}
	if to.tile != from.tile.Add(ahead[from.direction&3]) {
		return packed.Fields
	}
	return [...]packed.Move{packed.Step, packed.StepThenRight, packed.Fields, packed.StepThenLeft}[(to.direction-from.direction)&3]
}

func (k *packing) packMapInit(event []byte) []byte {
	k.frame = k.packer.AppendEvent(k.frame[:0], event, &k.mapInit)
	return k.frame
}

// packGame packs an event that is for one player alone.
func (k *packing) packGame(event []byte, p *player, tick int) []byte {
	k.frame = k.packer.AppendEvent(k.frame[:0], event, &k.game)
	return k.end(p, tick)
}

// packStay packs the frame of a segment once a tick, and adds what only this player is told.
func (k *packing) packStay(d *packets.Dictionary, centre *segment, p *player, tick int) (frame, shared []byte) {
	if len(centre.packed) == 0 {
		centre.packed = k.packer.AppendEvent(centre.packed, centre.frame, &k.game)
	}
	shared = centre.packed[:len(centre.packed)-len("]")]
	if p.private.Empty() && p.toldAt == tick-1 {
		return centre.packed, shared
	}
	k.frame = append(k.frame[:0], centre.packed...)
	if k.private = d.AppendGame(k.private[:0], 0, &packets.Game{}, &p.private); len(k.private) > 0 {
		event := wire.List(k.private)
		event.Next() // its name
		k.frame = append(k.packer.Append(k.reopen(), event.Next(), &k.game), ']')
	}
	return k.end(p, tick), shared
}

// end adds the tick to the frame, unless it follows that of the player's last.
func (k *packing) end(p *player, tick int) []byte {
	if p.toldAt != tick-1 {
		k.frame = append(strconv.AppendInt(k.reopen(), int64(tick), 10), ']')
	}
	return k.frame
}

// reopen readies the frame for one more argument.
func (k *packing) reopen() []byte { return append(k.frame[:len(k.frame)-len("]")], ',') }
