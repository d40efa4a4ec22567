package wire

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

const (
	maxPackDepth   = 2000 // more than any limit lets in; the stack grows with it
	maxPlaceholder = 64   // bytes; a longer object is not searched for one
)

// Pack appends JSON as MessagePack, with keys in their order and each attachment in the place of its placeholder.
func Pack(dst, text []byte, attachments [][]byte) ([]byte, error) {
	if err := CheckJSON(text, maxPackDepth); err != nil {
		return dst, err
	}
	p := packer{text: text, out: dst, attachments: attachments, used: make([]bool, len(attachments))}
	p.value(skipSpace(text, 0))
	return p.out, nil
}

// A packer walks valid JSON. Its methods take the index where a thing starts and return the index after it.
type packer struct {
	text, out   []byte
	attachments [][]byte
	used        []bool // each is packed once, so that a short text cannot unfold into a huge one
}

func (p *packer) value(i int) int {
	switch p.text[i] {
	case '"':
		end := skipString(p.text, i)
		p.out = packString(p.out, unquote(p.text[i:end]))
		return end
	case '[':
		return p.members(i, ']', listCodes)
	case '{':
		return p.object(i)
	case 't':
		p.out = append(p.out, msgpcode.True)
		return i + len("true")
	case 'f':
		p.out = append(p.out, msgpcode.False)
		return i + len("false")
	case 'n':
		p.out = append(p.out, msgpcode.Nil)
		return i + len("null")
	}
	end := skipNumber(p.text, i)
	p.out = packNumber(p.out, p.text[i:end])
	return end
}

func (p *packer) object(i int) int {
	start := len(p.out)
	end := p.members(i, '}', mapCodes)
	if len(p.attachments) == 0 || end-i > maxPlaceholder {
		return end
	}
	if n, ok := Placeholder(p.text[i:end]); ok && n >= 0 && n < len(p.attachments) && !p.used[n] {
		p.used[n] = true
		p.out = append(binaryCodes.appendHead(p.out[:start], len(p.attachments[n])), p.attachments[n]...)
	}
	return end
}

// members leaves one byte for the count, which comes first but is known last, and makes room if it needs more.
func (p *packer) members(i int, closer byte, codes lengthCodes) int {
	start, count := len(p.out), 0
	p.out = append(p.out, 0)
	for i = skipSpace(p.text, i+1); p.text[i] != closer; {
		if i = skipSpace(p.text, p.value(i)); p.text[i] != ':' {
			count++
		}
		if p.text[i] != closer {
			i = skipSpace(p.text, i+1)
		}
	}
	var head [5]byte
	p.out = slices.Replace(p.out, start, start+1, codes.appendHead(head[:0], count)...)
	return i + 1
}

// lengthCodes are the first bytes of one kind of value, by the bits that its length takes.
type lengthCodes struct {
	fixed                 byte // holds a length under fixedEnd in its low bits
	fixedEnd              int
	with8, with16, with32 byte // with8 is 0 if there is none
}

var (
	stringCodes = lengthCodes{msgpcode.FixedStrLow, 32, msgpcode.Str8, msgpcode.Str16, msgpcode.Str32}
	binaryCodes = lengthCodes{0, 0, msgpcode.Bin8, msgpcode.Bin16, msgpcode.Bin32}
	listCodes   = lengthCodes{msgpcode.FixedArrayLow, 16, 0, msgpcode.Array16, msgpcode.Array32}
	mapCodes    = lengthCodes{msgpcode.FixedMapLow, 16, 0, msgpcode.Map16, msgpcode.Map32}
)

func (c lengthCodes) appendHead(dst []byte, n int) []byte {
	switch {
	case n < c.fixedEnd:
		return append(dst, c.fixed|byte(n))
	case n <= math.MaxUint8 && c.with8 != 0:
		return append(dst, c.with8, byte(n))
	case n <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(dst, c.with16), uint16(n))
	}
	return binary.BigEndian.AppendUint32(append(dst, c.with32), uint32(n))
}

func packString[Text string | []byte](dst []byte, text Text) []byte {
	return append(stringCodes.appendHead(dst, len(text)), text...)
}

// packNumber keeps an integer of up to 64 bits exact. Any other number is the float that JavaScript would read.
func packNumber(dst, text []byte) []byte {
	if n := decimal(text, '0'); n >= 0 { // common, and far cheaper
		return packInt(dst, int64(n))
	}
	if skipDigits(text, 1) == len(text) { // a digit or a sign, and then digits
		if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			return packInt(dst, n)
		}
		if n, err := strconv.ParseUint(string(text), 10, 64); err == nil {
			return binary.BigEndian.AppendUint64(append(dst, msgpcode.Uint64), n)
		}
	}
	f, _ := strconv.ParseFloat(string(text), 64) // out of range, it is an infinity
	return binary.BigEndian.AppendUint64(append(dst, msgpcode.Double), math.Float64bits(f))
}

func packInt(dst []byte, n int64) []byte {
	switch be := binary.BigEndian; {
	case n >= -32 && n <= math.MaxInt8:
		return append(dst, byte(n))
	case n == int64(uint8(n)):
		return append(dst, msgpcode.Uint8, byte(n))
	case n == int64(int8(n)):
		return append(dst, msgpcode.Int8, byte(n))
	case n == int64(uint16(n)):
		return be.AppendUint16(append(dst, msgpcode.Uint16), uint16(n))
	case n == int64(int16(n)):
		return be.AppendUint16(append(dst, msgpcode.Int16), uint16(n))
	case n == int64(uint32(n)):
		return be.AppendUint32(append(dst, msgpcode.Uint32), uint32(n))
	case n == int64(int32(n)):
		return be.AppendUint32(append(dst, msgpcode.Int32), uint32(n))
	default:
		return be.AppendUint64(append(dst, msgpcode.Int64), uint64(n))
	}
}
