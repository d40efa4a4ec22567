package link

import (
	"sync"
	"sync/atomic"
)

// What one player can have waiting for a tick. Past either, inputs are refused as TooFast.
const (
	MaxInputs     = 256
	MaxInputBytes = 16 << 10
)

// Input is one thing that a client asks for.
type Input struct {
	Sequence int // by which the client matches the answer; 0 if it gave none
	Action   string
	Value    []byte
	Refusal  Refusal // if it is set, the room must only answer with it
}

// Refusal is why an input was refused on its way to the room. The values are words of the wire.
type Refusal string

// The refusals.
const (
	TooLarge  Refusal = "invalid"
	TooFast   Refusal = "too-fast"
	WrongRoom Refusal = "unavailable" // it was meant for the room that the player has left
)

// Queue holds a player's inputs between its socket's reader and its room. It is safe for concurrent use.
type Queue struct {
	waiting atomic.Bool // spares a tick the lock, for a player who has sent nothing
	mu      sync.Mutex
	inputs  []Input
	values  []byte
}

// Push copies an input into the queue, as refused if it is over a limit.
func (q *Queue) Push(in Input) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case len(in.Value) > MaxInputBytes:
		in.Value, in.Refusal = nil, TooLarge
	case len(q.inputs) >= MaxInputs || len(q.values)+len(in.Value) > MaxInputBytes:
		in.Value, in.Refusal = nil, TooFast
	}
	start := len(q.values)
	q.values = append(q.values, in.Value...)
	in.Value = q.values[start:]
	// A flood is not refused one by one for ever, but its last input is always answered.
	q.inputs = append(q.inputs[:min(len(q.inputs), 2*MaxInputs)], in)
	q.waiting.Store(true)
}

func (q *Queue) put(parts [][]byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	start := len(q.values)
	for _, part := range parts {
		q.values = append(q.values, part...)
	}
	q.inputs = append(q.inputs, Input{Value: q.values[start:]})
	q.waiting.Store(true)
}

// Drain empties the queue into each, which may not keep an input's Value.
func (q *Queue) Drain(each func(Input)) {
	if !q.waiting.Load() {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, in := range q.inputs {
		each(in)
	}
	q.inputs, q.values = q.inputs[:0], q.values[:0]
	if cap(q.values) > 2*MaxInputBytes { // a stream's burst
		q.inputs, q.values = nil, nil
	}
	q.waiting.Store(false)
}

// RefuseAll marks what is waiting as refused.
func (q *Queue) RefuseAll(reason Refusal) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.inputs {
		q.inputs[i].Refusal = reason
	}
}
