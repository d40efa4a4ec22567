package world

import "slices"

// Inventory returns what a player has in a slot.
func (e *Entity) Inventory(slot int) Stack {
	if e.player == nil || slot < 1 || slot > InventorySlots {
		return Stack{}
	}
	return e.player.inventory[slot-1]
}

// Equipment returns the item that a player wears in a slot, or 0.
func (e *Entity) Equipment(slot int) int {
	if e.player == nil || slot < 1 || slot > EquipmentSlots {
		return 0
	}
	return e.player.equipment[slot-1]
}

// Find returns the first inventory slot that holds an item, or 0.
func (e *Entity) Find(item int) (slot int) {
	if e.player == nil || item < 1 {
		return 0
	}
	return 1 + slices.IndexFunc(e.player.inventory[:], func(s Stack) bool { return s.Item == item })
}

// Give puts all the stacks in a player's inventory or, if they do not fit, none.
func (e *Entity) Give(stacks ...Stack) bool {
	if e.player == nil || e.gone {
		return false
	}
	inventory := e.player.inventory
	for _, s := range stacks {
		if !e.world.pack(&inventory, s) {
			return false
		}
	}
	e.player.inventory = inventory
	e.mustSave()
	return true
}

// pack tops up the slots that hold the item, then fills empty ones.
func (w *World) pack(inventory *[InventorySlots]Stack, s Stack) bool {
	if s.Item < 1 {
		return false
	}
	most := max(1, w.config.Resources.Items[s.Item].Fields.Stack)
	for _, holding := range [...]int{s.Item, 0} {
		for i := range inventory {
			if n := min(s.Count, most-inventory[i].Count); inventory[i].Item == holding && n > 0 {
				inventory[i] = Stack{s.Item, inventory[i].Count + n}
				s.Count -= n
			}
		}
	}
	return s.Count == 0
}

// Take removes some of what is in an inventory slot. It reports false, and takes nothing, if there are not that many.
func (e *Entity) Take(slot, count int) (Stack, bool) {
	s := e.Inventory(slot)
	if e.gone || count < 1 || count > s.Count {
		return Stack{}, false
	}
	e.player.inventory[slot-1] = s.less(count)
	e.mustSave()
	return Stack{s.Item, count}, true
}

func (s Stack) less(count int) Stack {
	if s.Count == count {
		return Stack{}
	}
	return Stack{s.Item, s.Count - count}
}

// Equip wears one item from an inventory slot, and puts away what was worn in its place.
func (e *Entity) Equip(slot int) Refusal {
	s := e.Inventory(slot)
	place := e.world.config.Resources.Items[s.Item].Fields.Slot
	if e.gone || s.Count == 0 || place < 1 || place > EquipmentSlots {
		return Invalid
	}
	inventory := e.player.inventory
	inventory[slot-1] = s.less(1)
	if worn := e.Equipment(place); worn != 0 && !e.world.pack(&inventory, Stack{worn, 1}) {
		return Full
	}
	e.player.inventory, e.player.equipment[place-1] = inventory, s.Item
	e.mustSave()
	return OK
}

// Unequip puts away what is worn in an equipment slot.
func (e *Entity) Unequip(slot int) Refusal {
	worn := e.Equipment(slot)
	if e.gone || worn == 0 {
		return Invalid
	}
	if !e.Give(Stack{worn, 1}) {
		return Full
	}
	e.player.equipment[slot-1] = 0
	return OK
}
