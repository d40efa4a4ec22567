package rooms

import (
	"sync"
	"sync/atomic"

	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// What one player can have waiting for a tick. Past either, inputs are refused as too fast.
const (
	maxInputs     = 256
	maxInputBytes = 16 << 10
)

// inputQueue holds a player's inputs between its socket's reader and its room.
type inputQueue struct {
	waiting atomic.Bool // so that a tick takes no lock for a quiet player
	mu      sync.Mutex
	inputs  []queuedInput
	values  []byte
}

type queuedInput struct {
	packets.Input
	refusal world.Refusal // if it is refused unseen
}

func (q *inputQueue) push(in queuedInput) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case len(in.Value) > maxInputBytes:
		in.Value, in.refusal = nil, world.Invalid
	case len(q.inputs) >= maxInputs || len(q.values)+len(in.Value) > maxInputBytes:
		in.Value, in.refusal = nil, world.TooFast
	}
	start := len(q.values)
	q.values = append(q.values, in.Value...)
	in.Value = q.values[start:]
	// A flood is not refused one by one for ever, but its last input is always answered.
	q.inputs = append(q.inputs[:min(len(q.inputs), 2*maxInputs)], in)
	q.waiting.Store(true)
}

// drain empties the queue into each, which may not keep an input's Value.
func (q *inputQueue) drain(each func(*queuedInput)) {
	if !q.waiting.Load() {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.inputs {
		each(&q.inputs[i])
	}
	q.inputs, q.values = q.inputs[:0], q.values[:0]
	q.waiting.Store(false)
}

// refuseAll marks what is waiting as refused.
func (q *inputQueue) refuseAll(reason world.Refusal) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.inputs {
		q.inputs[i].refusal = reason
	}
}
