// Package digest sums up a state in one number, by which a replay tells whether it has the recorded state.
// Recordings hold these numbers, so the arithmetic is written out and must never change. It does not resist forgery.
package digest

import (
	"bytes"
	"encoding/json"
	"math"
)

// Fields digests a row of values, each by its position. A zero or empty value adds nothing,
// so a field can be appended to a row without changing the digests in which it is zero.
type Fields struct {
	sum, position uint64
}

// Sum is 0 if every field was zero.
func (f Fields) Sum() uint64 { return f.sum }

// Uint adds a number, such as another digest.
func (f Fields) Uint(n uint64) Fields {
	f.position += 0x9e3779b97f4a7c15
	if n != 0 {
		f.sum = mix((f.sum + f.position) ^ n)
	}
	return f
}

// Int adds a number.
func (f Fields) Int(n int) Fields { return f.Uint(uint64(n)) }

// Int64 adds a number.
func (f Fields) Int64(n int64) Fields { return f.Uint(uint64(n)) }

// Float adds a number. Its two zeros are alike.
func (f Fields) Float(n float64) Fields {
	if n == 0 {
		return f.Uint(0)
	}
	return f.Uint(math.Float64bits(n))
}

// Bool adds a flag.
func (f Fields) Bool(set bool) Fields {
	if set {
		return f.Uint(1)
	}
	return f.Uint(0)
}

// Text adds a string.
func (f Fields) Text(text string) Fields { return f.Uint(ofBytes(text)) }

// Bytes adds a slice's contents.
func (f Fields) Bytes(data []byte) Fields { return f.Uint(ofBytes(data)) }

// JSON adds a value as encoding/json would write it, since that is how a replay gets it.
func (f Fields) JSON(value []byte) Fields {
	if !isAsWritten(value) {
		value, _ = json.Marshal(json.RawMessage(bytes.Clone(value))) // the copy lets a caller's value stay on the stack
	}
	return f.Bytes(value)
}

// Numbers digests a list. It is 0 for an empty one.
func Numbers[T ~int | ~int64](list []T) uint64 {
	f := Fields{}.Int(len(list))
	for _, n := range list {
		f = f.Int64(int64(n))
	}
	return f.Sum()
}

// mix is the finalizer of SplitMix64. No two numbers give the same result.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func ofBytes[T string | []byte](data T) uint64 {
	f := Fields{}.Int(len(data))
	for ; len(data) >= 8; data = data[8:] {
		f = f.Uint(uint64(data[0]) | uint64(data[1])<<8 | uint64(data[2])<<16 | uint64(data[3])<<24 |
			uint64(data[4])<<32 | uint64(data[5])<<40 | uint64(data[6])<<48 | uint64(data[7])<<56)
	}
	var rest uint64
	for i := range len(data) {
		rest |= uint64(data[i]) << (8 * i)
	}
	return f.Uint(rest).Sum()
}

// isAsWritten reports whether encoding/json would find no space to drop from a value, and nothing to escape.
func isAsWritten(value []byte) bool {
	inString := false
	for i := 0; i < len(value); i++ {
		switch value[i] {
		case '\\':
			i++
		case '"':
			inString = !inString
		case ' ', '\t', '\r', '\n':
			if !inString {
				return false
			}
		case '<', '>', '&':
			return false
		case "\u2028"[0]:
			if bytes.HasPrefix(value[i:], []byte("\u2028")) || bytes.HasPrefix(value[i:], []byte("\u2029")) {
				return false
			}
		}
	}
	return len(value) > 0 // nil is written as null
}
