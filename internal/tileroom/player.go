package tileroom

import (
	"time"

	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// player is a character's stay in a room, from its join until its leaving is stored.
type player struct {
	character int64
	entity    *world.Entity // nil until it has been in the world at the end of a step
	replica   *replica      // of entity
	departed  bool          // the runner has been told that its entity is gone

	// Its belongings as they are stored, which is all that anyone is told.
	inventory []world.Stack // up to the last slot that has been used
	equipment [world.EquipmentSlots]int
	medals    []int

	// Its client.
	connected bool
	token     string // a new guest's, until it has been sent
	view      view
	wantsInit bool
	nextInit  time.Time       // a resync waits until then
	sequence  int             // of the last input that was handled
	private   packets.Private // what only this client is told in this tick
}

// connect starts a new link, which is owed a whole view at once.
func (p *player) connect(resumed bool, token string) {
	if !resumed {
		p.sequence = 0 // each connection numbers its own inputs
	}
	p.connected, p.token = true, token
	p.view, p.wantsInit, p.nextInit = view{}, true, time.Time{}
	p.private.Reset()
}

// tellAll puts the complete private state in the next packet, as its difference from an empty one.
func (p *player) tellAll() {
	stored := world.Character{Equipment: p.equipment, Medals: p.medals}
	copy(stored.Inventory[:], p.inventory)
	p.inventory, p.equipment, p.medals = p.inventory[:0], [world.EquipmentSlots]int{}, nil
	private := &p.private
	private.Inventory, private.Equipment, private.Medals = private.Inventory[:0], private.Equipment[:0], private.Medals[:0]
	private.Sequence, private.Token, p.token = p.sequence, p.token, ""
	p.tellBelongings(&stored)
}

// tellBelongings takes a stored character's belongings, and puts what differs in the next packet.
func (p *player) tellBelongings(c *world.Character) {
	var told [world.InventorySlots]world.Stack
	used := copy(told[:], p.inventory)
	for i, stack := range c.Inventory {
		if stack != told[i] {
			p.private.Inventory, used = p.private.Inventory.Tuple(i+1, stack.Item, stack.Count), max(used, i+1)
		}
	}
	for i, item := range c.Equipment {
		if item != p.equipment[i] {
			p.private.Equipment = p.private.Equipment.Tuple(i+1, item)
		}
	}
	for _, medal := range c.Medals[len(p.medals):] { // medals are only ever appended
		p.private.Medals = p.private.Medals.Int(medal)
	}
	p.inventory, p.equipment, p.medals = append(p.inventory[:0], c.Inventory[:used]...), c.Equipment, c.Medals
}
