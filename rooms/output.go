package rooms

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/router/message"
)

const (
	frameHeader = 8 // bytes, as a rule
	keptScratch = 256 << 10
	// With pauseAtHeld bytes waiting for a save, a room takes no more events. A handler that adds maxHeld is stopped.
	pauseAtHeld = 16 << 20
	maxHeld     = 4 * pauseAtHeld
	heldSize    = 64 // what it costs to hold anything
)

// output is what a room does to the outside. In a room that saves every change, it is held until that is stored.
type output struct {
	held    []effect
	bytes   int     // of those
	limit   int     // of bytes, for the handler that runs; 0 outside one
	covered int     // how many of them wait only for the save that is under way
	touched []*stay // that are owed the end of a batch
	scratch []byte
}

type effect struct {
	size int
	do   func()
}

func (r *Room) isGated() bool { return r.kind.saves == EveryChange }

// whenStored does something to the outside, in order, once the changes so far are as safe as the type wants.
func (r *Room) whenStored(size int, do func()) {
	if !r.isGated() {
		do()
		return
	}
	o := &r.output
	o.held, o.bytes = append(o.held, effect{size + heldSize, do}), o.bytes+size+heldSize
}

// release does the oldest of the held effects.
func (o *output) release(count int) {
	for _, e := range o.held[:count] {
		o.bytes -= e.size
		e.do()
	}
	o.held = slices.Delete(o.held, 0, count)
}

// forget drops the effects after the oldest.
func (o *output) forget(keep int) {
	for _, e := range o.held[keep:] {
		o.bytes -= e.size
	}
	o.held = slices.Delete(o.held, keep, len(o.held))
}

// newFrame encodes a packet in memory of its own.
func newFrame(kind message.Kind, p message.Packet) []byte {
	return p.Append(append(make([]byte, 0, p.Size()+frameHeader), kind))
}

// frameForOne encodes a packet, where it can in memory that the next takes over.
func (r *Room) frameForOne(kind message.Kind, p message.Packet) []byte {
	if r.isGated() || p.Size() > keptScratch {
		return newFrame(kind, p)
	}
	r.output.scratch = p.Append(append(r.output.scratch[:0], kind))
	return r.output.scratch
}

func (r *Room) send(to *stay, frame link.Frame) {
	r.touch(to)
	r.queue(to, frame)
}

// checkHeld stops a handler that emits without end.
func (o *output) checkHeld() {
	if o.limit > 0 && o.bytes > o.limit {
		must(fmt.Errorf("a handler has emitted over %d MiB, which must wait for the room to be stored", maxHeld>>20))
	}
}

// sendAll is send to several stays. Held, it costs the frame once.
func (r *Room) sendAll(to iter.Seq[*stay], frame link.Frame) {
	if !r.isGated() {
		for s := range to {
			r.send(s, frame)
		}
		return
	}
	type receiver struct {
		stay   *stay
		stream int64
	}
	const receiverSize = 16
	var receivers []receiver
	for s := range to {
		if s.isPresent() {
			r.touch(s)
			receivers = append(receivers, receiver{s, s.stream})
		}
	}
	r.output.checkHeld()
	r.whenStored(len(frame.Data)+len(frame.Plain)+receiverSize*len(receivers), func() {
		for _, to := range receivers {
			r.deliver(to.stay, to.stream, frame)
		}
	})
}

// queue gives a frame to the stream that the stay has now, so that it cannot overtake what starts a later one.
func (r *Room) queue(to *stay, frame link.Frame) {
	switch stream := to.stream; {
	case stream == 0 && !to.isAwaited():
	case r.isGated():
		r.whenStored(len(frame.Data), func() { r.deliver(to, stream, frame) })
	default: // this spares each frame a closure
		r.deliver(to, stream, frame)
	}
}

// deliver keeps a frame that has no stream, for when the connection is back.
func (r *Room) deliver(to *stay, stream int64, frame link.Frame) {
	switch {
	case stream != 0:
		to.player.noteFrame(frame)
		r.out.Send(stream, frame)
	case len(frame.Data) > 0 && frame.Data[0] != message.KindVolatile && to.missedBytes < maxMissed:
		to.missed, to.missedBytes = append(to.missed, bytes.Clone(frame.Data)), to.missedBytes+len(frame.Data)
	}
}

// touch has a stay's batch end with the step.
func (r *Room) touch(s *stay) {
	if !s.touched {
		s.touched, r.output.touched = true, append(r.output.touched, s)
	}
}

// endBatch confirms a stay's inputs, and has its node write to the client.
func (r *Room) endBatch(s *stay) {
	s.touched, s.unconfirmed, s.unconfirmedBytes = false, 0, 0
	r.queue(s, link.Frame{Tick: s.Sequence})
}

func (r *Room) endBatches() {
	for _, s := range r.output.touched {
		if s.touched {
			r.endBatch(s)
		}
	}
	clear(r.output.touched)
	r.output.touched = r.output.touched[:0]
}

// reply answers a stream's Hello. Unless that has seated it, the stream ends.
func (r *Room) reply(stream int64, reply message.Reply, ends bool) {
	frame := link.Frame{Data: message.Frame(message.KindReply, reply)}
	r.whenStored(len(frame.Data), func() { r.out.Send(stream, frame) })
	if ends {
		r.dismiss(stream, link.Unseated)
	}
}

func (r *Room) dismiss(stream int64, why link.Dismissal) {
	delete(r.seats.byStream, stream)
	r.whenStored(0, func() { r.out.Dismiss(stream, why) })
}
