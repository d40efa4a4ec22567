package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

// Open implements host.Store.
func (s *Store) Open(ctx context.Context, room host.Room) (lease host.Lease, state world.State, err error) {
	lease.Room = room
	err = s.write(ctx, s.saves, func(t *tx) error {
		name := room.String()
		if !t.one(`UPDATE rooms SET epoch = epoch + 1, serial = 0 WHERE name = $1 AND node = $2 RETURNING epoch, checkpoint`,
			with(name, s.node), &lease.Epoch, (*[]byte)(&state.Checkpoint)) {
			return host.ErrNotOwner
		}
		state.Characters = t.characters(`room = $1 AND seat_expires IS NULL`, name)
		var item world.GroundItem
		t.each(`SELECT id, item, count, detail FROM ground_items WHERE room = $1 ORDER BY id`, with(name),
			with(&item.ID, &item.Stack.Item, &item.Stack.Count, (*[]byte)(&item.Detail)), func() { state.Ground = append(state.Ground, item) })
		var mark world.Mark
		t.each(`SELECT object, number, until_micros FROM spent_origins WHERE room = $1 ORDER BY object, number`, with(name),
			with(&mark.Origin.Object, &mark.Origin.Index, &mark.Until), func() { state.Marks = append(state.Marks, mark) })
		return nil
	})
	return lease, state, err
}

// fenced writes with the room's row locked, if the lease still holds. So no
// other node can take the room until the write has ended, one way or the other.
func (s *Store) fenced(ctx context.Context, in lane, lease host.Lease, do func(t *tx, serial int64) error) error {
	return s.write(ctx, in, func(t *tx) error {
		var serial int64
		if !t.one(`UPDATE rooms SET serial = serial WHERE name = $1 AND node = $2 AND epoch = $3 RETURNING serial`,
			with(lease.Room.String(), s.node, lease.Epoch), &serial) {
			return host.ErrNotOwner
		}
		return do(t, serial)
	})
}

// Enter implements host.Store.
func (s *Store) Enter(ctx context.Context, lease host.Lease, character int64) (c world.Character, login int64, err error) {
	err = s.fenced(ctx, s.joins, lease, func(t *tx, _ int64) error {
		if t.one(`UPDATE characters SET seat_expires = NULL WHERE id = $1 AND room = $2 RETURNING logins`, with(character, lease.Room.String()), &login) {
			for _, c = range t.characters(`id = $1`, character) {
				return nil
			}
		}
		return host.ErrNotSeated
	})
	return c, login, err
}

// Save implements host.Store.
func (s *Store) Save(ctx context.Context, lease host.Lease, serial int64, save *world.Save) error {
	return s.fenced(ctx, s.saves, lease, func(t *tx, stored int64) error {
		if stored >= serial { // it was committed, and the answer was lost
			return nil
		}
		room := lease.Room.String()
		t.exec(`UPDATE rooms SET serial = $2, checkpoint = COALESCE(NULLIF($3, ''), checkpoint) WHERE name = $1`, room, serial, string(save.Checkpoint))
		for i := range save.Characters {
			c := &save.Characters[i]
			t.saveCharacter(room, c, slices.Contains(save.Left, c.ID))
		}
		for _, id := range save.Taken {
			t.exec(`DELETE FROM ground_items WHERE room = $1 AND id = $2`, room, id)
		}
		for _, item := range save.Ground {
			t.exec(`INSERT INTO ground_items (room, id, item, count, detail) VALUES ($1, $2, $3, $4, $5)`,
				room, item.ID, item.Stack.Item, item.Stack.Count, string(item.Detail))
		}
		for _, mark := range save.Marks {
			t.exec(`INSERT INTO spent_origins (room, object, number, until_micros) VALUES ($1, $2, $3, $4)
				ON CONFLICT (room, object, number) DO UPDATE SET until_micros = excluded.until_micros`,
				room, mark.Origin.Object, mark.Origin.Index, mark.Until)
		}
		return nil
	})
}

// Release implements host.Store.
func (s *Store) Release(ctx context.Context, lease host.Lease) error {
	return s.fenced(ctx, s.saves, lease, func(t *tx, _ int64) error {
		t.exec(`UPDATE rooms SET node = NULL WHERE name = $1`, lease.Room.String())
		return nil
	})
}

// saveCharacter skips a character whose row an operator has deleted.
func (t *tx) saveCharacter(room string, c *world.Character, left bool) {
	seat := &room
	if left {
		seat = nil
	}
	if t.exec(`UPDATE characters SET room = $3, place = $4, traits = $5, medals = $6 WHERE id = $1 AND room = $2`,
		c.ID, room, seat, toJSON(c.Place), toJSON(c.Traits), toJSON(c.Medals)) == 0 {
		return
	}
	t.exec(`DELETE FROM carried_items WHERE character_id = $1`, c.ID)
	var rows []string
	args := with(c.ID)
	add := func(worn bool, slot int, s world.Stack) {
		if n := len(args); s.Item != 0 {
			rows = append(rows, fmt.Sprintf("($1, $%d, $%d, $%d, $%d)", n+1, n+2, n+3, n+4))
			args = append(args, worn, slot, s.Item, s.Count)
		}
	}
	for i, s := range c.Inventory {
		add(false, i+1, s)
	}
	for i, item := range c.Equipment {
		add(true, i+1, world.Stack{Item: item, Count: 1})
	}
	if rows != nil {
		t.exec(`INSERT INTO carried_items (character_id, worn, slot, item, count) VALUES `+strings.Join(rows, ", "), args...)
	}
}

func (t *tx) characters(where string, arg any) (list []world.Character) {
	var c world.Character
	index := map[int64]int{}
	t.each(`SELECT id, place, traits, medals FROM characters WHERE `+where+` ORDER BY id`, with(arg),
		with(&c.ID, fromJSON{&c.Place}, fromJSON{&c.Traits}, fromJSON{&c.Medals}), func() {
			index[c.ID] = len(list)
			list, c = append(list, c), world.Character{}
		})
	var (
		id    int64
		worn  bool
		slot  int
		stack world.Stack
	)
	t.each(`SELECT id, worn, slot, item, count FROM characters JOIN carried_items ON character_id = id WHERE `+where, with(arg),
		with(&id, &worn, &slot, &stack.Item, &stack.Count), func() {
			switch owner := &list[index[id]]; {
			case worn && slot >= 1 && slot <= world.EquipmentSlots:
				owner.Equipment[slot-1] = stack.Item
			case !worn && slot >= 1 && slot <= world.InventorySlots:
				owner.Inventory[slot-1] = stack
			default:
				t.fail(fmt.Errorf("character %d has an item in slot %d, which does not exist", id, slot))
			}
		})
	return list
}
