package wire

import (
	"bytes"
	"strings"
)

// The scanner's functions take the index where a thing starts and return the
// index after it, or one of these.
const (
	malformed = -1
	tooDeep   = -2
)

// CheckJSON returns nil if text is one JSON value with at most depth levels of
// lists and objects. It does not allocate.
func CheckJSON(text []byte, depth int) error {
	end := skipValue(text, skipSpace(text, 0), depth)
	switch {
	case end == tooDeep:
		return ErrTooDeep
	case end < 0 || skipSpace(text, end) != len(text):
		return ErrMalformed
	}
	return nil
}

// A List is the unread part of a valid JSON list, from its opening bracket or a comma on.
// An object reads as the list of its keys and values.
type List []byte

// Next takes the next element off the list, or returns nil at its end.
func (l *List) Next() []byte {
	text := *l
	if len(text) == 0 || text[0] == ']' || text[0] == '}' {
		return nil
	}
	start := skipSpace(text, 1)
	end := skipValue(text, start, len(text))
	if end < 0 {
		return nil
	}
	*l = text[skipSpace(text, end):]
	return text[start:end:end]
}

// ReplaceObjects appends valid JSON to dst, and lets replace stand in for each
// object that holds no other. Replace returns nil to keep the object.
func ReplaceObjects(dst, text []byte, replace func(object []byte) []byte) []byte {
	copied, open := 0, -1
	for i := 0; i >= 0 && i < len(text); {
		switch text[i] {
		case '"':
			i = skipString(text, i)
			continue
		case '{':
			open = i
		case '}':
			if open < 0 {
				break
			}
			if other := replace(text[open : i+1]); other != nil {
				dst = append(append(dst, text[copied:open]...), other...)
				copied = i + 1
			}
			open = -1
		}
		i++
	}
	return append(dst, text[copied:]...)
}

// at returns 0, which is valid nowhere in JSON, past the end.
func at(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func skipSpace(text []byte, i int) int {
	for c := at(text, i); c == ' ' || c == '\n' || c == '\r' || c == '\t'; c = at(text, i) {
		i++
	}
	return i
}

func skipValue(text []byte, i, depth int) int {
	switch at(text, i) {
	case '"':
		return skipString(text, i)
	case '[':
		return skipMembers(text, i, depth, ']')
	case '{':
		return skipMembers(text, i, depth, '}')
	case 't':
		return skipWord(text, i, "true")
	case 'f':
		return skipWord(text, i, "false")
	case 'n':
		return skipWord(text, i, "null")
	}
	return skipNumber(text, i)
}

func skipMembers(text []byte, i, depth int, closer byte) int {
	if depth <= 0 {
		return tooDeep
	}
	if i = skipSpace(text, i+1); at(text, i) == closer {
		return i + 1
	}
	for {
		if closer == '}' {
			if i = skipSpace(text, skipString(text, i)); at(text, i) != ':' {
				return malformed
			}
			i = skipSpace(text, i+1)
		}
		if i = skipValue(text, i, depth-1); i < 0 {
			return i
		}
		switch i = skipSpace(text, i); at(text, i) {
		case closer:
			return i + 1
		case ',':
			i = skipSpace(text, i+1)
		default:
			return malformed
		}
	}
}

func skipWord(text []byte, i int, word string) int {
	if !bytes.HasPrefix(text[i:], []byte(word)) {
		return malformed
	}
	return i + len(word)
}

func skipString(text []byte, i int) int {
	if at(text, i) != '"' {
		return malformed
	}
	for i++; ; i++ {
		switch c := at(text, i); {
		case c == '"':
			return i + 1
		case c < ' ':
			return malformed
		case c == '\\' && at(text, i+1) == 'u':
			for range 4 {
				if i++; strings.IndexByte("0123456789abcdefABCDEF", at(text, i+1)) < 0 {
					return malformed
				}
			}
			i++
		case c == '\\':
			if i++; strings.IndexByte(`"\/bfnrt`, at(text, i)) < 0 {
				return malformed
			}
		}
	}
}

func skipNumber(text []byte, i int) int {
	if at(text, i) == '-' {
		i++
	}
	if at(text, i) == '0' {
		i++
	} else {
		i = skipDigits(text, i)
	}
	if at(text, i) == '.' {
		i = skipDigits(text, i+1)
	}
	if c := at(text, i); c == 'e' || c == 'E' {
		if c := at(text, i+1); c == '+' || c == '-' {
			i++
		}
		i = skipDigits(text, i+1)
	}
	return i
}

// skipDigits wants at least one.
func skipDigits(text []byte, i int) int {
	if !isDigit(at(text, i)) {
		return malformed
	}
	for isDigit(at(text, i)) {
		i++
	}
	return i
}

func isDigit(c byte) bool { return c-'0' <= 9 }
