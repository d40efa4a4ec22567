// Package wire reads and writes the bytes of WebSocket, Engine.IO and
// Socket.IO, whose packets are text or MessagePack. It holds no connection and trusts no input.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"
)

// Each way that input can be refused.
var (
	ErrMalformed   = errors.New("malformed input")
	ErrTooLarge    = errors.New("message too large")
	ErrTooDeep     = errors.New("JSON nested too deeply")
	ErrAttachments = errors.New("too many attachments")

	// A WebSocket tells these two kinds of ErrMalformed apart.
	ErrFrame = fmt.Errorf("%w: a frame breaks RFC 6455", ErrMalformed)
	ErrText  = fmt.Errorf("%w: text is not UTF-8", ErrMalformed)
)

// An Opcode is the kind of a WebSocket frame.
type Opcode byte

// The opcodes of RFC 6455.
const (
	Fragment Opcode = 0
	Text     Opcode = 1
	Binary   Opcode = 2
	Close    Opcode = 8
	Ping     Opcode = 9
	Pong     Opcode = 10
)

const (
	finalBit     = 0x80
	maskBit      = 0x80
	reserved     = 0x70
	maxShort     = 125 // the longest payload whose length fits the second byte
	length16     = 126
	length64     = 127
	maskSize     = 4
	idleBufSize  = 512
	firstBufSize = 128 // most clients never send more at once
)

// AppendFrame appends a server's frame whose payload is head and then body.
func AppendFrame(dst []byte, op Opcode, head string, body []byte) []byte {
	dst = append(dst, finalBit|byte(op))
	switch n := len(head) + len(body); {
	case n <= maxShort:
		dst = append(dst, byte(n))
	case n <= 0xffff:
		dst = binary.BigEndian.AppendUint16(append(dst, length16), uint16(n))
	default:
		dst = binary.BigEndian.AppendUint64(append(dst, length64), uint64(n))
	}
	return append(append(dst, head...), body...)
}

// cutFrame undoes the first AppendFrame of frames.
func cutFrame(frames []byte) (op Opcode, payload, rest []byte) {
	start := 2 + lengthSize(frames[1])
	end := start + int(payloadLength(frames))
	return Opcode(frames[0] &^ finalBit), frames[start:end], frames[end:]
}

// lengthSize says how many bytes of length follow a frame's second byte.
func lengthSize(second byte) int {
	switch second &^ maskBit {
	case length16:
		return 2
	case length64:
		return 8
	}
	return 0
}

func payloadLength(frame []byte) uint64 {
	switch n := frame[1] &^ maskBit; n {
	case length16:
		return uint64(binary.BigEndian.Uint16(frame[2:]))
	case length64:
		return binary.BigEndian.Uint64(frame[2:])
	default:
		return uint64(n)
	}
}

// A FrameReader reads a client's frames. While idle it holds only a small buffer.
type FrameReader struct {
	// Hold, if set, is told before a read whenever the bytes held beside the small buffer have changed. Its error ends the reading.
	Hold func(bytes int) error

	src     io.Reader
	limit   int
	idle    []byte
	unread  []byte // within idle, unless a frame outgrew it
	partial []byte // the fragments so far
	kind    Opcode // of partial; Fragment when no message is open
	filled  bool   // the last read has filled its buffer
	grown   int    // the size of the buffer that unread is in, unless that is idle
	held    int    // what Hold was last told
}

// NewFrameReader reads early and then src, and refuses messages over limit bytes.
func NewFrameReader(src io.Reader, early []byte, limit int) *FrameReader {
	idle := make([]byte, 0, firstBufSize)
	return &FrameReader{src: src, limit: limit, idle: idle, unread: append(idle, early...)}
}

// Next reads one frame. It returns a whole message or a control frame, good
// until the next call, or Fragment if the message is not complete yet.
func (r *FrameReader) Next() (Opcode, []byte, error) {
	op, final, payload, err := r.frame()
	if err != nil || op >= Close {
		if op == Close {
			err = checkClose(payload)
		}
		return op, payload, err
	}
	if (op == Fragment) != (r.kind != Fragment) {
		return 0, nil, ErrFrame
	}
	if !final {
		r.kind, r.partial = max(r.kind, op), append(r.partial, payload...)
		return Fragment, nil, nil
	}
	if op == Fragment {
		op, payload = r.kind, append(r.partial, payload...)
		r.kind, r.partial = Fragment, nil
	}
	if op == Text && !utf8.Valid(payload) {
		return 0, nil, ErrText
	}
	return op, payload, nil
}

// checkClose allows no payload, or a status that may be sent and then any text.
func checkClose(payload []byte) error {
	if len(payload) == 0 {
		return nil
	} else if len(payload) == 1 {
		return ErrFrame
	}
	switch status := binary.BigEndian.Uint16(payload); {
	case status < 1000, status >= 1004 && status <= 1006, status > 1014 && status < 3000, status > 4999:
		return ErrFrame
	case !utf8.Valid(payload[2:]):
		return ErrText
	}
	return nil
}

func (r *FrameReader) frame() (op Opcode, final bool, payload []byte, err error) {
	if err := r.fill(2); err != nil {
		return 0, false, nil, err
	}
	first, second := r.unread[0], r.unread[1]
	op, final = Opcode(first&0x0f), first&finalBit != 0
	control := op >= Close && op <= Pong && final && second&^maskBit <= maxShort
	if first&reserved != 0 || second&maskBit == 0 || op > Binary && !control {
		return 0, false, nil, ErrFrame
	}
	start := 2 + lengthSize(second) + maskSize
	if err := r.fill(start); err != nil {
		return 0, false, nil, err
	}
	n := payloadLength(r.unread)
	if !control && n > uint64(r.limit-len(r.partial)) {
		return 0, false, nil, ErrTooLarge
	}
	end := start + int(n)
	if err := r.fill(end); err != nil {
		return 0, false, nil, err
	}
	mask := [maskSize]byte(r.unread[start-maskSize:])
	payload, r.unread = r.unread[start:end:end], r.unread[end:]
	for i := range payload {
		payload[i] ^= mask[i%maskSize]
	}
	return op, final, payload, nil
}

// fill reads until n bytes are unread. The buffer grows with what has
// arrived, never with what a header announces.
func (r *FrameReader) fill(n int) error {
	if len(r.unread) < n && n <= idleBufSize {
		if cap(r.idle) < idleBufSize && (n > cap(r.idle) || r.filled) {
			r.idle = make([]byte, 0, idleBufSize)
		}
		r.unread, r.grown = append(r.idle, r.unread...), 0
	}
	for len(r.unread) < n {
		have := len(r.unread)
		if have == cap(r.unread) {
			r.unread = slices.Grow(r.unread, min(n-have, 3*have+idleBufSize))
			r.grown = cap(r.unread)
		}
		if held := r.grown + cap(r.partial); held != r.held && r.Hold != nil {
			r.held = held
			if err := r.Hold(held); err != nil {
				return err
			}
		}
		got, err := r.src.Read(r.unread[have:cap(r.unread)])
		r.unread, r.filled = r.unread[:have+got], have+got == cap(r.unread)
		if err != nil && len(r.unread) < n {
			return err
		}
	}
	return nil
}
