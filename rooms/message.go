package rooms

import (
	"bytes"
	"encoding/binary"
)

// A message between nodes is its sender, its number, and then records. Numbers
// are uvarints, and text and bytes follow their length.
//
//	from a connection's node:  join      link, character, login, map, instance, token
//	                           input     link, sequence, action, refusal, value
//	                           end       link, ending
//	from a room's node:        base      bytes
//	                           frame     link, kind, tick, base, prefix, rest
//	                           dismissal link, why
//	                           reset
//	either way:                question  id, JSON
//	                           answer    id, JSON
//
// A frame is the first prefix bytes of a base, counted from 1 within the
// message, and then rest. So what many players see crosses once.
const (
	recordJoin = iota + 1
	recordInput
	recordEnd
	recordBase
	recordFrame
	recordDismissal
	recordReset
	recordQuestion
	recordAnswer
)

type writer []byte

func (w writer) number(n uint64) writer { return binary.AppendUvarint(w, n) }
func (w writer) int(n int) writer       { return w.number(uint64(n)) }
func (w writer) text(s string) writer   { return append(w.int(len(s)), s...) }
func (w writer) bytes(b []byte) writer  { return append(w.int(len(b)), b...) }

// reader gives zeros once it has met a fault.
type reader struct {
	rest   []byte
	broken bool
}

func (r *reader) fail() { r.rest, r.broken = nil, true }

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) int() int { return max(0, int(r.number())) }

func (r *reader) bytes() (b []byte) {
	n := r.int()
	if n > len(r.rest) {
		r.fail()
		return nil
	}
	b, r.rest = r.rest[:n], r.rest[n:]
	return b
}

func (r *reader) text() string { return string(r.bytes()) }

// batch collects one tick's frames from one room for the players on one other node.
type batch struct {
	records writer
	bases   map[*segment]int
}

func newBatch() *batch { return &batch{bases: map[*segment]int{}} }

func (b *batch) add(l *link, kind frameKind, tick int, frame []byte, base *segment) {
	number, prefix := 0, 0
	if base != nil && len(base.frame) > 0 {
		if b.bases[base] == 0 {
			b.bases[base] = len(b.bases) + 1
			b.records = b.records.int(recordBase).bytes(base.frame)
		}
		if shared := base.frame[:len(base.frame)-len("}]")]; bytes.HasPrefix(frame, shared) {
			number, prefix = b.bases[base], len(shared)
		}
	}
	b.records = b.records.int(recordFrame).number(l.id).int(int(kind)).int(tick).int(number).int(prefix).bytes(frame[prefix:])
}

// flush sends the batch, and reports whether there was anything in it.
func (b *batch) flush(p *peer) bool {
	if len(b.records) == 0 {
		return false
	}
	p.send(b.records)
	b.records = b.records[:0]
	clear(b.bases)
	return true
}
