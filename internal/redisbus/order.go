package redisbus

import "encoding/binary"

const (
	postmarkSize = 16
	maxSenders   = 4096 // beyond it all are forgotten, until the next message from each
)

// A postmark goes before each message, so that its receiver can drop one that was overtaken.
// That happens when a connection or a server that was given up for silent delivers after all.
type postmark struct {
	sender uint64 // random, for each Bus
	number uint64 // rises with each message of the sender
}

func (p postmark) before(message []byte) []byte {
	payload := make([]byte, 0, postmarkSize+len(message))
	payload = binary.BigEndian.AppendUint64(payload, p.sender)
	payload = binary.BigEndian.AppendUint64(payload, p.number)
	return append(payload, message...)
}

// newest has the highest number that has come from each sender.
type newest map[uint64]uint64

// admit returns the message in a payload, unless a later one of its sender has come.
func (n newest) admit(payload []byte) (message []byte, ok bool) {
	if len(payload) < postmarkSize {
		return nil, false
	}
	p := postmark{binary.BigEndian.Uint64(payload), binary.BigEndian.Uint64(payload[8:])}
	last, known := n[p.sender]
	if p.number <= last {
		return nil, false
	}
	if !known && len(n) == maxSenders {
		clear(n)
	}
	n[p.sender] = p.number
	return payload[postmarkSize:], true
}
