package wire

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// A payload is the body of a polling request or response. It has three forms:
//
//	Engine.IO 4          4hello <1e> bAQID             binary as base64
//	Engine.IO 3, text    6:4hello 6:b4AQID             lengths in UTF-16 units
//	Engine.IO 3, binary  <0 6 ff>4hello <1 4 ff 4>...  lengths in bytes, a digit a byte
const (
	separator  = 0x1e
	lengthEnd  = 0xff
	maxDigits  = min(strconv.IntSize*3/10, 15) // that fit both an int and a number of JavaScript
	base64Mark = 'b'
)

// BinaryMark precedes binary data in Engine.IO 3: the type "message" as a byte.
const BinaryMark = "\x04"

// A Dialect is how one client speaks over polling.
type Dialect struct {
	Version int  // of Engine.IO: 3 or 4
	Base64  bool // the client cannot take a binary response
	Latin1  bool // text may come encoded as UTF-8 twice, as from 1.x clients
	// Ancient is for 1.0 clients, which say EIO=2. They speak version 3, but treat all text as Latin1 says, on a WebSocket too.
	Ancient bool
	// Verbatim sends text as Latin1 says that it comes, for when it may not be JSON.
	Verbatim bool
}

// A Part is one packet of a payload, in the form that it has on a WebSocket.
type Part struct {
	Data   []byte
	Binary bool
}

// AppendPayload appends frames, made by AppendFrame, as one payload, and
// reports whether it took the binary form.
func (d Dialect) AppendPayload(dst, frames []byte) (payload []byte, binary bool) {
	binary = d.Version == 3 && !d.Base64 && (d.Latin1 || hasBinary(frames)) // before 1.4, a client that can read that form reads no other
	var text []byte
	for first := true; len(frames) > 0; first = false {
		var op Opcode
		var data []byte
		op, data, frames = cutFrame(frames)
		if d.Version == 4 {
			if !first {
				dst = append(dst, separator)
			}
			if op == Binary {
				dst = base64.StdEncoding.AppendEncode(append(dst, base64Mark), data)
			} else {
				dst = append(dst, data...)
			}
			continue
		}
		switch {
		case op == Text && d.Verbatim:
			if d.Latin1 && !binary {
				text = appendLatin1(text[:0], data)
				data = text
			}
		case op == Text:
			text = appendASCII(text[:0], data)
			data = text
		case !binary:
			text = base64.StdEncoding.AppendEncode(append(text[:0], base64Mark, '4'), data[len(BinaryMark):])
			data = text
		}
		dst = append(appendLength(dst, data, op, binary), data...)
	}
	return dst, binary
}

func hasBinary(frames []byte) bool {
	for len(frames) > 0 {
		var op Opcode
		if op, _, frames = cutFrame(frames); op == Binary {
			return true
		}
	}
	return false
}

func appendLength(dst, data []byte, op Opcode, binary bool) []byte {
	if !binary {
		units := 0
		for _, r := range string(data) {
			units += utf16.RuneLen(r)
		}
		return append(strconv.AppendInt(dst, int64(units), 10), ':')
	}
	dst = append(dst, byte(op-Text))
	for _, digit := range []byte(strconv.Itoa(len(data))) {
		dst = append(dst, digit-'0')
	}
	return append(dst, lengthEnd)
}

// EscapeFrame returns a copy of frames, made by AppendFrame, in which the text of the first is ASCII.
func EscapeFrame(frames []byte) []byte {
	op, text, rest := cutFrame(frames)
	return append(AppendFrame(nil, op, "", appendASCII(nil, text)), rest...)
}

// appendASCII spells all else as JSON escapes, the one form that 1.x and 2.x
// clients read alike.
func appendASCII(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		switch {
		case r < utf8.RuneSelf:
			dst = append(dst, byte(r))
		case r <= 0xffff:
			dst = appendEscape(dst, r)
		default:
			high, low := utf16.EncodeRune(r)
			dst = appendEscape(appendEscape(dst, high), low)
		}
	}
	return dst
}

// CutPart returns the first packet of a payload and what follows it. Binary
// says that the request came as application/octet-stream.
func (d Dialect) CutPart(payload []byte, binary bool) (part Part, rest []byte, err error) {
	switch {
	case d.Version == 4 && binary:
		return Part{}, nil, ErrMalformed
	case d.Version == 4:
		part.Data, rest, _ = bytes.Cut(payload, []byte{separator})
	case binary:
		part, rest = cutBinaryForm(payload)
	default:
		part.Data, rest = cutTextForm(payload)
		if d.Latin1 {
			part.Data = UndoLatin1(part.Data)
		}
	}
	switch {
	case len(part.Data) == 0:
		return Part{}, nil, ErrMalformed
	case part.Binary:
	case part.Data[0] == base64Mark:
		part, err = d.DecodeBase64(part.Data)
	case !utf8.Valid(part.Data): // as in Node, where only a WebSocket is strict
		part.Data = bytes.ToValidUTF8(part.Data, []byte(string(utf8.RuneError)))
	}
	return part, rest, err
}

// DecodeBase64 reads a text packet that stands for a binary one. Like Node, it
// takes either alphabet, with or without padding and line breaks.
func (d Dialect) DecodeBase64(text []byte) (Part, error) {
	mark, head := "b", ""
	if d.Version == 3 {
		mark, head = "b4", BinaryMark
	}
	text, ok := bytes.CutPrefix(text, []byte(mark))
	encoding := base64.RawStdEncoding
	if bytes.IndexByte(text, '-') >= 0 || bytes.IndexByte(text, '_') >= 0 {
		encoding = base64.RawURLEncoding
	}
	data, err := encoding.AppendDecode([]byte(head), bytes.TrimRight(text, "=\r\n"))
	if !ok || err != nil {
		return Part{}, ErrMalformed
	}
	return Part{Data: data, Binary: true}, nil
}

// cutTextForm returns no data if the payload is malformed.
func cutTextForm(payload []byte) (data, rest []byte) {
	digits, rest, _ := bytes.Cut(payload, []byte{':'})
	units, end := decimal(digits, '0'), 0
	for units > 0 && end < len(rest) {
		r, size := utf8.DecodeRune(rest[end:])
		units, end = units-utf16.RuneLen(r), end+size
	}
	if units != 0 {
		return nil, nil
	}
	return rest[:end], rest[end:]
}

// cutBinaryForm returns no data if the payload is malformed.
func cutBinaryForm(payload []byte) (part Part, rest []byte) {
	head, rest, _ := bytes.Cut(payload, []byte{lengthEnd})
	if len(head) == 0 || head[0] > 1 {
		return Part{}, nil
	}
	n := decimal(head[1:], 0)
	if n < 0 || n > len(rest) {
		return Part{}, nil
	}
	return Part{Data: rest[:n], Binary: head[0] == 1}, rest[n:]
}

// decimal reads digits that count from zero, or returns -1.
func decimal(digits []byte, zero byte) int {
	if len(digits) == 0 || len(digits) > maxDigits {
		return -1
	}
	n := 0
	for _, digit := range digits {
		if digit-zero > 9 {
			return -1
		}
		n = n*10 + int(digit-zero)
	}
	return n
}

// appendLatin1 encodes text as UTF-8 a second time.
func appendLatin1(dst, text []byte) []byte {
	for _, b := range text {
		dst = utf8.AppendRune(dst, rune(b))
	}
	return dst
}

// UndoLatin1 takes off the second UTF-8 encoding, if text can have one.
func UndoLatin1(text []byte) []byte {
	once := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if r > 0xff {
			return text
		}
		once = append(once, byte(r))
	}
	if !utf8.Valid(once) {
		return text
	}
	return once
}
