package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Limits bound a value in its JSON form, so that they mean the same in either format.
type Limits struct {
	Size        int // bytes of the JSON and the attachments
	Depth       int // levels of lists and objects
	Attachments int
}

// Unpack turns one MessagePack value into the JSON that Socket.IO makes of the same
// JavaScript value. Keys keep their order, and binary data is copied into attachments.
func Unpack(packed []byte, limits Limits) (text []byte, attachments [][]byte, err error) {
	u := unpacker{rest: packed, limits: limits}
	u.value(limits.Depth)
	if u.finish() != nil {
		return nil, nil, u.err
	}
	return u.out, u.attachments, nil
}

// An unpacker believes no length until the bytes are there. After an error, it reads nothing more.
type unpacker struct {
	rest        []byte
	limits      Limits
	out         []byte
	attachments [][]byte
	attached    int // their bytes
	err         error
}

func (u *unpacker) fail(err error) {
	if u.rest = nil; u.err == nil {
		u.err = err
	}
}

func (u *unpacker) finish() error {
	if len(u.rest) > 0 {
		u.fail(ErrMalformed)
	}
	return u.err
}

func (u *unpacker) take(n uint64) (data []byte) {
	if n > uint64(len(u.rest)) {
		u.fail(ErrMalformed)
		return nil
	}
	data, u.rest = u.rest[:n], u.rest[n:]
	return data
}

// uint reads an unsigned integer of that many bytes.
func (u *unpacker) uint(size uint64) (n uint64) {
	for _, b := range u.take(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

// length reads the head of the next value, if that is of the given kind.
func (u *unpacker) length(kind *lengthCodes) (n uint64, ok bool) {
	var size uint64
	switch code := at(u.rest, 0); {
	case code == 0: // the integer, or the end
		return 0, false
	case int(code-kind.fixed) < kind.fixedEnd:
		n = uint64(code - kind.fixed)
	case code == kind.with8:
		size = 1
	case code == kind.with16:
		size = 2
	case code == kind.with32:
		size = 4
	default:
		return 0, false
	}
	u.rest = u.rest[1:]
	return n + u.uint(size), true
}

// text reads a string, which may not be UTF-8.
func (u *unpacker) text() []byte {
	n, ok := u.length(&stringCodes)
	if !ok {
		u.fail(ErrMalformed)
	}
	return u.take(n)
}

// value appends the next value, and reports false if it was undefined, for which it has appended null.
func (u *unpacker) value(depth int) (defined bool) {
	defined = true
	if n, ok := u.length(&stringCodes); ok {
		u.out = AppendString(u.out, u.take(n))
	} else if n, ok := u.length(&listCodes); ok {
		u.list(n, depth)
	} else if n, ok := u.length(&mapCodes); ok {
		u.object(n, depth)
	} else if n, ok := u.length(&binaryCodes); ok {
		u.attach(u.take(n), depth)
	} else if code := byte(u.uint(1)); msgpcode.IsExt(code) {
		defined = u.extension(code, depth)
	} else {
		u.scalar(code)
	}
	if len(u.out)+u.attached > u.limits.Size {
		u.fail(ErrTooLarge)
	}
	return defined
}

func (u *unpacker) scalar(code byte) {
	switch {
	case msgpcode.IsFixedNum(code):
		u.out = strconv.AppendInt(u.out, int64(int8(code)), 10)
	case code == msgpcode.Nil:
		u.out = append(u.out, "null"...)
	case code == msgpcode.False || code == msgpcode.True:
		u.out = strconv.AppendBool(u.out, code == msgpcode.True)
	case code == msgpcode.Float:
		u.out = AppendFloat(u.out, float64(math.Float32frombits(uint32(u.uint(4)))), 64)
	case code == msgpcode.Double:
		u.out = AppendFloat(u.out, math.Float64frombits(u.uint(8)), 64)
	case code >= msgpcode.Uint8 && code <= msgpcode.Uint64:
		u.out = strconv.AppendUint(u.out, u.uint(1<<(code-msgpcode.Uint8)), 10)
	case code >= msgpcode.Int8 && code <= msgpcode.Int64:
		size := uint64(1) << (code - msgpcode.Int8)
		spare := 64 - 8*size // shifting there and back extends the sign
		u.out = strconv.AppendInt(u.out, int64(u.uint(size)<<spare)>>spare, 10)
	default:
		u.fail(ErrMalformed)
	}
}

func (u *unpacker) enter(depth int) {
	if depth <= 0 {
		u.fail(ErrTooDeep)
	}
}

func (u *unpacker) list(n uint64, depth int) {
	u.enter(depth)
	u.out = append(u.out, '[')
	for i := uint64(0); i < n && u.err == nil; i++ {
		if i > 0 {
			u.out = append(u.out, ',')
		}
		u.value(depth - 1)
	}
	u.out = append(u.out, ']')
}

func (u *unpacker) object(n uint64, depth int) {
	u.enter(depth)
	u.out = append(u.out, '{')
	for first := len(u.out); n > 0 && u.err == nil; n-- {
		start := len(u.out)
		if start > first {
			u.out = append(u.out, ',')
		}
		u.key()
		if !u.value(depth - 1) {
			u.out = u.out[:start]
		}
	}
	u.out = append(u.out, '}')
}

// key also takes the numbers and the like that encoders in other languages write, and makes strings of them as JavaScript does.
func (u *unpacker) key() {
	if n, ok := u.length(&stringCodes); ok {
		u.out = append(AppendString(u.out, u.take(n)), ':')
		return
	}
	u.out = append(u.out, '"')
	u.scalar(byte(u.uint(1)))
	u.out = append(u.out, '"', ':')
}

func (u *unpacker) attach(data []byte, depth int) {
	u.enter(depth) // its placeholder is an object
	if len(u.attachments) >= u.limits.Attachments {
		u.fail(ErrAttachments)
		return
	}
	u.out = AppendPlaceholder(u.out, len(u.attachments))
	u.attachments, u.attached = append(u.attachments, append([]byte{}, data...)), u.attached+len(data)
}

// The types of extension that notepack.io, the encoder of the Node packages, writes.
const (
	extNotepack  = 0    // undefined, a Date or an ArrayBuffer
	extTimestamp = 0xff // the standard's, for a Date from version 3 on
)

func (u *unpacker) extension(code byte, depth int) (defined bool) {
	var size uint64
	if msgpcode.IsFixedExt(code) {
		size = 1 << (code - msgpcode.FixExt1)
	} else {
		size = u.uint(1 << (code - msgpcode.Ext8))
	}
	switch kind, data, be := u.uint(1), u.take(size), binary.BigEndian; {
	case u.err != nil:
	case kind == extNotepack && code == msgpcode.FixExt1:
		u.out = append(u.out, "null"...)
		return false
	case kind == extNotepack && code == msgpcode.FixExt8:
		u.date(time.UnixMilli(int64(be.Uint64(data))))
	case kind == extNotepack:
		u.attach(data, depth)
	case kind == extTimestamp && size == 4:
		u.date(time.Unix(int64(be.Uint32(data)), 0))
	case kind == extTimestamp && size == 8:
		u.date(time.Unix(int64(be.Uint64(data)&(1<<34-1)), int64(be.Uint64(data)>>34)))
	case kind == extTimestamp && size == 12:
		u.date(time.Unix(int64(be.Uint64(data[4:])), int64(be.Uint32(data))))
	default:
		u.fail(fmt.Errorf("%w: unknown MessagePack extension %d", ErrMalformed, int8(kind)))
	}
	return true
}

// date spells t as JSON.stringify does.
func (u *unpacker) date(t time.Time) {
	t = t.UTC()
	year := `"%04d`
	if t.Year() < 0 || t.Year() > 9999 {
		year = `"%+07d`
	}
	u.out = t.AppendFormat(fmt.Appendf(u.out, year, t.Year()), `-01-02T15:04:05.000Z"`)
}
