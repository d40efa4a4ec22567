package world

import (
	"fmt"
	"image"
	"slices"
)

// The inputs that walk a player. The world handles actionSteer itself, unless the rules have an input of that name.
const actionMoveTo, actionStop, actionSteer = "moveTo", "stop", "steer"

// Steering plans a stretch of tiles at a time, and the next when fewer than leastAhead are left.
const stretch, leastAhead = 12, 2

// heldKey is a direction in which a player walks until it lets go.
//
// Steering moves nobody by its own right. It asks the game's moveTo rule for each stretch and its stop
// rule at the end, so whatever those forbid or charge for holds for it too.
type heldKey struct {
	Held      bool `json:"held"`
	Fresh     bool `json:"fresh,omitempty"` // no key was held before it, so even a tap takes a step
	Direction byte `json:"direction,omitempty"`
	Steps     int  `json:"steps,omitempty"`    // how many it has begun
	Sequence  int  `json:"sequence,omitempty"` // of the input that pressed it
}

// Steered reports whether a player holds a direction with the input steer, or has sent one that waits for its tile.
func (e *Entity) Steered() bool {
	return e.body.Key.Held || slices.ContainsFunc(e.body.Waiting, func(in anchored) bool { return in.Action == actionSteer })
}

func isRelease(action string, value []byte) bool {
	return action == actionSteer && string(value) == "null"
}

func (e *Entity) steer(in *Input) Refusal {
	if isRelease(in.Action, in.Value) {
		return e.release(in.Sequence)
	}
	direction, ok := Value(in.Value).Int()
	if !ok || direction&3 != direction {
		return Invalid
	}
	was := e.body.Key
	if was.Held && int(was.Direction) == direction {
		return OK
	}
	key := heldKey{Held: true, Fresh: !was.Held, Direction: byte(direction), Sequence: in.Sequence}
	if e.Pace() == 0 { // it sets out when it can
		reason := e.ask(in.Sequence, actionStop, []byte("1"))
		if reason == OK {
			e.body.Key = key
		}
		return reason
	}
	return e.planOrEnd(key)
}

func (e *Entity) release(sequence int) Refusal {
	key, k := e.body.Key, &e.body.Walk
	if !key.Held {
		return OK
	}
	e.body.Key = heldKey{}
	tap := key.Fresh && key.Steps == 0 && len(k.Path) > 0
	reason := e.ask(sequence, actionStop, []byte("1"))
	if tap && k.Going && len(k.Path) == 0 {
		e.walkStraight(key.Direction, 1)
	}
	return reason
}

// keepSteering is called between two steps.
func (e *Entity) keepSteering() {
	key, k := e.body.Key, &e.body.Walk
	if !key.Held || e.Pace() == 0 {
		return
	}
	switch free := e.freeAhead(key.Direction, leastAhead); {
	case free == 0:
		k.Path = k.Path[:0] // a key looks for no way around
		if e.Direction() != int(key.Direction) {
			e.body.Direction = int(key.Direction)
			e.note()
		}
	case len(k.Path) == 0:
		e.world.refuse(e, key.Sequence, e.planOrEnd(key))
	case len(k.Path) < free:
		e.plan(key, stretch) // if that is refused, it still has a step to take
	}
}

// planOrEnd plans a stretch or, as a rule may refuse only what is far, one step. Failing that, steering ends.
func (e *Entity) planOrEnd(key heldKey) Refusal {
	planned, reason := e.plan(key, stretch)
	if reason != OK && e.freeAhead(key.Direction, 2) == 2 {
		planned, reason = e.plan(key, 1)
	}
	if !planned {
		e.body.Key.Fresh = false
		e.release(key.Sequence)
	}
	return reason
}

// plan asks the moveTo rule for up to length tiles straight ahead, and holds the key if it grants any such walk.
func (e *Entity) plan(key heldKey, length int) (planned bool, reason Refusal) {
	k := &e.body.Walk
	free := e.freeAhead(key.Direction, length)
	before := e.body.Key
	e.body.Key = key // WalkTo clears it, which tells a rule that agrees from one that only says OK
	reason = e.askToMove(key.Sequence, e.NextTile().Add(steps[key.Direction].Mul(free)))
	if e.body.Key.Held {
		e.body.Key = before
		return false, reason
	}
	goal := k.Destination
	if k.Wish.Made != 0 {
		goal = k.Wish.Goal
	}
	granted, straight := stepsTo(goal, e.NextTile(), key.Direction)
	if reason != OK || e.gone || !straight || granted > free || granted == 0 && free > 0 || !k.Going && k.Wish.Made == 0 {
		return false, reason
	}
	e.body.Key, k.Sequence = key, key.Sequence
	e.walkStraight(key.Direction, granted)
	return true, OK
}

func (e *Entity) walkStraight(direction byte, length int) {
	k := &e.body.Walk
	k.Going, k.Wish, k.Destination, k.Path = true, wish{}, e.NextTile().Add(steps[direction].Mul(length)), k.Path[:0]
	for range length {
		k.Path = append(k.Path, direction)
	}
	e.note()
}

// freeAhead counts the open tiles in a line from the end of the step under way, up to a limit.
func (e *Entity) freeAhead(direction byte, limit int) (free int) {
	for free < limit && e.world.Open(e.NextTile().Add(steps[direction].Mul(free+1))) {
		free++
	}
	return free
}

// stepsTo counts the steps to a tile, and reports whether that many in one direction lead there.
func stepsTo(tile, from image.Point, direction byte) (count int, straight bool) {
	count = distance(from, tile)
	return count, from.Add(steps[direction].Mul(count)) == tile
}

// ask handles an input as if the player had sent it.
func (e *Entity) ask(sequence int, action string, value []byte) Refusal {
	return e.perform(&Input{Character: e.Character(), Sequence: sequence, Action: action, Value: value})
}

func (e *Entity) askToMove(sequence int, to image.Point) Refusal {
	return e.ask(sequence, actionMoveTo, fmt.Appendf(nil, "[%d,%d]", to.X, to.Y))
}
