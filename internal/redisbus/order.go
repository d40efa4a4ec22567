package redisbus

import "encoding/binary"

const (
	serialSize = 16
	maxSenders = 4096 // beyond it all are forgotten, until the next message from each
)

// A serial goes before each message, so that its receiver can drop one that was overtaken.
// That happens when a connection or a server that was given up for silent delivers after all.
type serial struct {
	sender uint64 // random, for each Bus
	number uint64 // rises with each message of the sender
}

func (s serial) before(message []byte) []byte {
	payload := make([]byte, 0, serialSize+len(message))
	payload = binary.BigEndian.AppendUint64(payload, s.sender)
	payload = binary.BigEndian.AppendUint64(payload, s.number)
	return append(payload, message...)
}

// newest has the highest number that has come from each sender.
type newest map[uint64]uint64

// admit returns the message in a payload, unless a later one of its sender has come.
func (n newest) admit(payload []byte) (message []byte, ok bool) {
	if len(payload) < serialSize {
		return nil, false
	}
	s := serial{binary.BigEndian.Uint64(payload), binary.BigEndian.Uint64(payload[8:])}
	last, known := n[s.sender]
	if s.number <= last {
		return nil, false
	}
	if !known && len(n) == maxSenders {
		clear(n)
	}
	n[s.sender] = s.number
	return payload[serialSize:], true
}
