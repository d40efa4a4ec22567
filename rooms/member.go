package rooms

import (
	"errors"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// mapInitEvery is the least time between the map inits that a client can ask for.
const mapInitEvery = time.Second

// member is a character that has a seat in a room: from its arrival, while it
// is read from the store, until its leaving is stored.
type member struct {
	character int64
	login     int64
	link      *link     // nil while it is dropped
	keepUntil time.Time // the end of its grace time
	entity    *world.Entity
	figure    *figure

	// Its belongings as they are stored, which is all that anyone is told.
	inventory [world.InventorySlots]world.Stack
	equipment [world.EquipmentSlots]int
	medals    []int

	sight     sight
	wantsInit bool
	nextInit  time.Time
	everShown bool // a client has had a map init of this stay
	sequence  int  // the last that was handled
	private   packets.Private
	tap       *tap
}

// playing reports whether the character is in the world.
func (m *member) playing() bool { return m.entity != nil && !m.entity.Gone() }

func (r *room) addMember(character int64) *member {
	m := &member{character: character}
	r.members, r.byCharacter[character] = append(r.members, m), m
	return m
}

func (r *room) removeMember(m *member) {
	delete(r.byCharacter, m.character)
	r.members = slices.DeleteFunc(r.members, func(other *member) bool { return other == m })
	m.dismiss(moved)
}

func (m *member) dismiss(why dismissal) {
	if m.link != nil {
		m.link.dismiss(why)
		m.link = nil
	}
}

// admit gives a character to a connection: a join, a resume, or a newer login.
func (r *room) admit(l *link) {
	m := r.byCharacter[l.seat.Character]
	switch {
	case m == nil:
		m = r.addMember(l.seat.Character)
		r.enter(m)
	case l.seat.Login < m.login:
		l.dismiss(replaced)
		return
	case l.seat.Login > m.login:
		m.dismiss(replaced)
		m.sequence = 0 // sequences belong to a connection
	}
	m.link, m.login = l, l.seat.Login
	m.sight, m.wantsInit, m.nextInit = sight{}, true, time.Time{}
	m.private.Reset()
}

// enter reads the member's character, and has it join in the tick after that.
func (r *room) enter(m *member) {
	var c world.Character
	var login int64
	r.await(func() (err error) {
		c, login, err = r.hub.config.Store.Enter(r.ctx, r.lease, m.character)
		return err
	}, func(err error) {
		if errors.Is(err, host.ErrNotSeated) {
			r.removeMember(m)
			return
		}
		if login > m.login {
			m.dismiss(replaced)
			m.login = login
		}
		m.tell(&c)
		r.turn.Joins = append(r.turn.Joins, c)
	})
}

// tell takes a stored character's belongings, and puts what differs in the next packet.
func (m *member) tell(c *world.Character) {
	for i, stack := range c.Inventory {
		if stack != m.inventory[i] {
			m.private.Inventory = m.private.Inventory.Tuple(i+1, stack.Item, stack.Count)
		}
	}
	for i, item := range c.Equipment {
		if item != m.equipment[i] {
			m.private.Equipment = m.private.Equipment.Tuple(i+1, item)
		}
	}
	for _, medal := range c.Medals[len(m.medals):] {
		m.private.Medals = m.private.Medals.Int(medal)
	}
	m.inventory, m.equipment, m.medals = c.Inventory, c.Equipment, c.Medals
}

// tellAll puts the complete private state in the next packet: a difference from nothing.
func (m *member) tellAll() {
	stored := world.Character{Inventory: m.inventory, Equipment: m.equipment, Medals: m.medals}
	m.inventory, m.equipment, m.medals = [world.InventorySlots]world.Stack{}, [world.EquipmentSlots]int{}, nil
	p := &m.private
	p.Sequence, p.Inventory, p.Equipment, p.Medals = m.sequence, p.Inventory[:0], p.Equipment[:0], p.Medals[:0]
	m.tell(&stored)
}

// collect adds what a member's connection has done since the last tick to the turn.
func (r *room) collect(m *member) {
	if l := m.link; l != nil {
		ended := l.ended.Load() // before its inputs, so that the last of them count
		if m.playing() && m.sight.centre != nil {
			l.inputs.drain(func(in *queuedInput) { r.takeInput(m, in) })
		}
		if ended != 0 {
			m.link = nil
			// One that was cut off while joining has no place to keep.
			if m.keepUntil = (time.Time{}); ended == dropped && m.everShown {
				m.keepUntil = r.turn.Now.Add(r.hub.config.Grace)
			}
		}
	}
	if m.link == nil && m.playing() && !r.turn.Now.Before(m.keepUntil) {
		r.turn.Leaves = append(r.turn.Leaves, m.character)
	}
}

func (r *room) takeInput(m *member, in *queuedInput) {
	if in.Sequence != 0 {
		m.sequence, m.private.Sequence = in.Sequence, in.Sequence
	}
	m.tap.noteInput(in)
	switch {
	case in.refusal != world.OK:
		r.refuse(m, in.Sequence, in.refusal)
	case in.Action == actionResync:
		m.wantsInit = true
	default:
		start := len(r.values)
		r.values = append(r.values, in.Value...)
		r.turn.Inputs = append(r.turn.Inputs, world.Input{Character: m.character, Sequence: in.Sequence, Action: in.Action, Value: r.values[start:]})
	}
}

const actionResync = "resync"

func (r *room) refuse(m *member, sequence int, reason world.Refusal) {
	m.private.Refuse(sequence, string(reason))
	r.hub.config.Monitor.Refused(reason)
}
