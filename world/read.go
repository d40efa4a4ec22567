package world

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// maxCounter bounds ids and ticks, so that they cannot overflow and JavaScript can hold them.
const maxCounter = 1 << 53

// readState returns a state's checkpoint, with the ground items among its entities and all in order
// of id. It refuses what no world writes, since a step might panic on it or show it wrongly.
func readState(state State, seed uint64) (checkpoint, error) {
	saved := checkpoint{core: core{Chance: seed}}
	if state.Checkpoint != nil {
		if err := saved.read(state.Checkpoint); err != nil {
			return saved, err
		}
	}
	for _, item := range state.Ground {
		b, err := item.read()
		if err != nil {
			return saved, fmt.Errorf("reading ground item %d: %w", item.ID, err)
		}
		saved.Entities = append(saved.Entities, b)
	}
	slices.SortFunc(saved.Entities, func(a, b body) int { return a.ID - b.ID })
	for i, b := range saved.Entities {
		if i > 0 && b.ID == saved.Entities[i-1].ID {
			return saved, fmt.Errorf("two entities have the id %d", b.ID)
		}
		saved.LastID = max(saved.LastID, b.ID) // a ground item can be newer than the checkpoint
	}
	return saved, nil
}

func (c *checkpoint) read(text []byte) error {
	if err := json.Unmarshal(text, c); err != nil {
		return fmt.Errorf("reading the checkpoint: %w", err)
	}
	if !inRange(c.TickCount, 0) || !inRange(c.LastID, 0) {
		return fmt.Errorf("the checkpoint's tick %d or last id %d is out of range", c.TickCount, c.LastID)
	}
	present := map[int64]bool{}
	for _, b := range c.Entities {
		if err := b.check(); err != nil {
			return fmt.Errorf("entity %d of the checkpoint is damaged: %w", b.ID, err)
		}
		if b.Type == TypePlayer {
			if present[b.Character] {
				return fmt.Errorf("character %d is in the checkpoint twice", b.Character)
			}
			present[b.Character] = true
		}
	}
	return nil
}

func (item GroundItem) read() (b body, err error) {
	if err := json.Unmarshal(item.Detail, &b); err != nil {
		return b, err
	}
	if b.Type != TypeItem || b.Origin != (Origin{}) {
		return b, errors.New("its detail is not that of a dropped item")
	}
	b.ID, b.Resource, b.Lying.Count = item.ID, item.Stack.Item, item.Stack.Count
	return b, b.check()
}

func (b body) check() error {
	switch {
	case !inRange(b.ID, 1):
		return errors.New("its id is out of range")
	case b.Type >= typeCount:
		return fmt.Errorf("there is no type %d", b.Type)
	case b.Direction&3 != b.Direction || b.Key.Direction > 3 || slices.ContainsFunc(b.Walk.Path, func(d byte) bool { return d > 3 }):
		return errors.New("a direction is not from 0 to 3")
	case b.Type == TypeUsable && b.Origin == (Origin{}):
		return errors.New("it is a usable with no origin")
	case b.Type != TypeUsable && b.Solid:
		return errors.New("it is solid, and no usable")
	case b.Type != TypePlayer && b.Character != 0:
		return errors.New("it has a character, and is no player")
	case b.Type != TypePlayer && (b.Key.Held || len(b.Waiting) > 0):
		return errors.New("it has inputs, and is no player")
	case b.Type == TypeItem && (b.Resource < 1 || b.Lying.Count < 1):
		return fmt.Errorf("item %d and count %d must both be at least 1", b.Resource, b.Lying.Count)
	case b.Traits.Speed < 0 || b.Traits.Speed > fastest:
		return fmt.Errorf("its speed is not from 0 to %d", fastest)
	}
	return nil
}

func inRange(counter, least int) bool { return counter >= least && int64(counter) < maxCounter }
