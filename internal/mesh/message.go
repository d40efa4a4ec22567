package mesh

import (
	"encoding/binary"
	"math"
)

// Version is that of the messages that this binary writes, and the highest that it reads.
//
// A binary can add kinds of record, and fields at the end of one, without a new
// version: a reader skips what it does not know. One that needs a new version
// must go on writing this one to each node that it has not heard write a newer.
const Version = 1

// A message is its version, its sender, its number, and then records. A record is
// its kind, and its fields as one run of bytes. Numbers are uvarints, and text
// and bytes follow their length.
//
//	from a connection's node:  attach    link, character, login, name, instance, token, late, stream, key, packed
//	                           input     link, sequence, action, refusal, value
//	                           end       link, ending
//	from a room's node:        shared    bytes
//	                           frame     link, whole, tick, shared, rest
//	                           dismissal link, why
//	                           reset
//	                           notice    character, channel, name, value
//	either way:                question  id, bytes
//	                           answer    id, bytes
//
// A frame is a shared record of the same message, counted from 1, and then rest.
// So what many players see crosses once.
const (
	recordAttach = iota + 1
	recordInput
	recordEnd
	recordShared
	recordFrame
	recordDismissal
	recordReset
	recordQuestion
	recordAnswer
	recordNotice
)

type writer []byte

func (w writer) number(n uint64) writer { return binary.AppendUvarint(w, n) }
func (w writer) int(n int) writer       { return w.number(uint64(n)) }
func (w writer) text(s string) writer   { return append(w.int(len(s)), s...) }
func (w writer) bytes(b []byte) writer  { return append(w.int(len(b)), b...) }

func (w writer) flag(set bool) writer {
	if set {
		return w.int(1)
	}
	return w.int(0)
}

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

func (r *reader) int() int     { return int(min(r.number(), math.MaxInt)) }
func (r *reader) flag() bool   { return r.number() != 0 }
func (r *reader) text() string { return string(r.bytes()) }

func (r *reader) bytes() (b []byte) {
	n := r.int()
	if n > len(r.rest) {
		r.fail()
		return nil
	}
	b, r.rest = r.rest[:n], r.rest[n:]
	return b
}
