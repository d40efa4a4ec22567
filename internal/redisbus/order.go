package redisbus

import "encoding/binary"

const (
	stampSize  = 16
	maxSenders = 4096 // beyond it all are forgotten, until the next message from each
)

// A stamp goes before each message, so that its receiver can drop one that was overtaken.
// That happens when a connection or a server that was given up for silent delivers after all.
type stamp struct {
	sender uint64 // random, for each Bus
	number uint64 // rises with each message of the sender
}

func (s stamp) before(message []byte) []byte {
	payload := make([]byte, 0, stampSize+len(message))
	payload = binary.BigEndian.AppendUint64(payload, s.sender)
	payload = binary.BigEndian.AppendUint64(payload, s.number)
	return append(payload, message...)
}

// newest has the highest number that has come from each sender.
type newest map[uint64]uint64

// admit returns the message in a payload, unless a later one of its sender has come.
func (n newest) admit(payload []byte) (message []byte, ok bool) {
	if len(payload) < stampSize {
		return nil, false
	}
	s := stamp{binary.BigEndian.Uint64(payload), binary.BigEndian.Uint64(payload[8:])}
	last, known := n[s.sender]
	if s.number <= last {
		return nil, false
	}
	if !known && len(n) == maxSenders {
		clear(n)
	}
	n[s.sender] = s.number
	return payload[stampSize:], true
}
