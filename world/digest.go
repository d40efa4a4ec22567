package world

import (
	"image"

	"github.com/tilewire/tilewire/internal/digest"
)

// A world's digest is the sum of those of its parts, so that a tracker can replace one part at a time.
// Recordings hold it: a new field goes at the end of its row, and a new part at the end of this list.
const (
	corePart = iota + 1
	markPart
	varPart
	bodyPart
	motionPart
	belongingsPart
	guidancePart
)

// worldsOwn stands for an entity's id in the parts that belong to none.
const worldsOwn = 0

func part(kind, owner int) digest.Fields { return digest.Fields{}.Int(kind).Int(owner) }

// digest reads the whole state, and relies on nothing that a tracker is told.
func (w *World) digest() uint64 {
	sum := w.digestRestless() + w.digestMarks() + w.core.Vars.digest(worldsOwn)
	for t := range typeCount {
		for e := range w.Entities(t) {
			sum += e.body.digest() + e.body.Traits.Vars.digest(e.ID()) + e.digestBelongings()
		}
	}
	return sum
}

// digestRestless covers what changes without notice: the core, and the walks, keys and effects that every step goes through.
func (w *World) digestRestless() uint64 {
	c := &w.core
	sum := part(corePart, worldsOwn).Int(c.TickCount).Int64(int64(c.Time)).Int(c.LastID).Uint(c.Chance).
		Uint(digest.Numbers(c.Absent)).Bool(c.Finished).Int64(int64(w.nextTend)).Sum()
	for _, walkers := range [...]Type{TypePlayer, TypeMonster} {
		for e := range w.Entities(walkers) {
			if b := &e.body; !b.Walk.IsZero() || len(b.Traits.Effects) > 0 {
				sum += part(motionPart, b.ID).Uint(b.Walk.digest()).Uint(digestEffects(b.Traits.Effects)).Sum()
			}
			if b := &e.body; b.Key != (heldKey{}) || len(b.Waiting) > 0 {
				sum += part(guidancePart, b.ID).Uint(b.Key.digest()).Uint(digestWaiting(b.Waiting)).Sum()
			}
		}
	}
	return sum
}

func (k *walk) digest() uint64 {
	if k.IsZero() { // a Snapshot leaves it out
		return 0
	}
	return digest.Fields{}.Bool(k.Going).Uint(digestTile(k.Destination)).Bytes(k.Path).Int64(int64(k.Arrives)).
		Int(k.Sequence).Uint(k.Wish.digest()).Int64(int64(k.RestUntil)).Sum()
}

func (s *wish) digest() uint64 {
	return digest.Fields{}.Int64(int64(s.Made)).Uint(digestTile(s.Goal)).Int(s.Sequence).Bool(s.Long).Sum()
}

func (k *heldKey) digest() uint64 {
	return digest.Fields{}.Bool(k.Held).Bool(k.Fresh).Int(int(k.Direction)).Int(k.Steps).Int(k.Sequence).Sum()
}

func digestWaiting(inputs []anchored) uint64 {
	list := digest.Fields{}.Int(len(inputs))
	for _, in := range inputs {
		list = list.Uint(digest.Fields{}.Uint(digestTile(in.Tile)).Int(in.Sequence).Text(in.Action).Bytes(in.Value).Sum())
	}
	return list.Sum()
}

func digestEffects(effects []ActiveEffect) uint64 {
	list := digest.Fields{}.Int(len(effects))
	for _, a := range effects {
		list = list.Uint(digest.Fields{}.Text(a.Name).Int64(a.Length).Int64(a.Until).Int64(a.Next).Int(a.Source).Sum())
	}
	return list.Sum()
}

// digest leaves out the walk, the inputs, the effects and the Vars, which are in other parts.
// It is read again only when the entity is noted, so a field that changes without that belongs in digestRestless.
func (b *body) digest() uint64 {
	t := &b.Traits
	return part(bodyPart, b.ID).Int(int(b.Type)).Int64(b.Character).Uint(digestTile(b.Tile)).Int(b.Direction).Int(b.Resource).
		Bool(b.Solid).Uint(b.Origin.digest()).Uint(uint64(b.Print)).Uint(b.Lying.digest()).Bool(b.Hidden).Uint(digest.Numbers(b.Viewers)).
		Text(t.Name).Int(t.Health).Int(t.MaxHealth).Int(t.State).Float(t.Speed).Sum()
}

func (l *lying) digest() uint64 {
	return digest.Fields{}.Int(l.Count).Int64(l.Owner).Int64(int64(l.ReservedUntil)).Uint(digest.Numbers(l.HiddenFrom)).
		Int64(int64(l.Expires)).Text(l.Data.text).Int64(l.By).Sum()
}

func (o Origin) digest() uint64 { return digest.Fields{}.Int(o.Object).Int(o.Index).Sum() }

func digestTile(tile image.Point) uint64 { return digest.Fields{}.Int(tile.X).Int(tile.Y).Sum() }

// digestBelongings covers what a character has besides its traits.
func (e *Entity) digestBelongings() uint64 {
	p := e.player
	if p == nil {
		return 0
	}
	channels := digest.Fields{}.Int(len(p.channels))
	for _, channel := range p.channels {
		channels = channels.Text(channel)
	}
	return part(belongingsPart, e.ID()).Uint(p.inventory.digest()).Uint(p.equipment.digest()).Uint(digestAmounts(p.balances)).
		Uint(digest.Numbers(p.medals)).Uint(channels.Sum()).Uint(digestAmounts(p.scores)).Uint(p.exit.digest()).Uint(p.bound.digest()).Sum()
}

// digest leaves out the length, since empty slots at the end are not stored.
func (s slots) digest() uint64 {
	var list digest.Fields
	for _, g := range s {
		list = list.Uint(digest.Fields{}.Int(g.Item).Int(g.Count).Text(g.Data.text).Sum())
	}
	return list.Sum()
}

func digestAmounts(amounts map[string]int) (sum uint64) {
	for name, amount := range amounts {
		sum += digest.Fields{}.Bool(true).Text(name).Int(amount).Sum()
	}
	return sum
}

func (p *Place) digest() uint64 {
	if p == nil {
		return 0
	}
	var tile digest.Fields
	if p.Tile != nil {
		tile = tile.Bool(true).Uint(digestTile(*p.Tile))
	}
	return digest.Fields{}.Bool(true).Text(p.Map).Int(p.Instance).Uint(tile.Sum()).Text(p.Object).Bool(p.Overfill).
		Text(p.Private).Uint(p.Exit.digest()).Sum()
}

func (v Vars) digest(owner int) (sum uint64) {
	for name, value := range v {
		sum += digestVar(owner, name, value)
	}
	return sum
}

func digestVar(owner int, name string, value []byte) uint64 {
	return part(varPart, owner).Text(name).JSON(value).Sum()
}

func (w *World) digestMarks() (sum uint64) {
	for origin, until := range w.marks {
		sum += digestMark(origin, until)
	}
	return sum
}

func digestMark(origin Origin, until moment) uint64 {
	return part(markPart, worldsOwn).Uint(origin.digest()).Int64(int64(until)).Sum()
}
