package wire

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"unicode/utf8"
)

// AppendFloat appends a number of 32 or 64 bits as JSON, in which NaN and the infinities are null.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return append(dst, "null"...)
	case size < 1<<24 && f == math.Trunc(f): // common, and far cheaper
		return strconv.AppendInt(dst, int64(f), 10)
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

// AppendString appends text as a JSON string.
func AppendString[Text string | []byte](dst []byte, text Text) []byte {
	dst = append(dst, '"')
	for i := 0; i < len(text); { // ranging would copy a []byte
		r, size := rune(text[i]), 1
		if r >= utf8.RuneSelf { // an invalid byte comes as U+FFFD
			r, size = utf8.DecodeRuneInString(string(text[i:min(i+utf8.UTFMax, len(text))]))
		}
		switch i += size; {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r < ' ' || r == '\u2028' || r == '\u2029':
			dst = appendEscape(dst, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

// appendEscape appends a UTF-16 unit as a JSON escape.
func appendEscape(dst []byte, unit rune) []byte {
	const hex = "0123456789abcdef"
	return append(dst, '\\', 'u', hex[unit>>12&15], hex[unit>>8&15], hex[unit>>4&15], hex[unit&15])
}

// unquote returns the text of a valid JSON string. It allocates only if that has an escape.
func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // it is valid
	return []byte(text)
}

// AppendPlaceholder appends the JSON object that stands for attachment n.
func AppendPlaceholder(dst []byte, n int) []byte {
	dst = append(dst, `{"_placeholder":true,"num":`...)
	return append(strconv.AppendInt(dst, int64(n), 10), '}')
}

// Placeholder returns the attachment that a JSON object stands for, if any. It may be one that does not exist.
func Placeholder(object []byte) (n int, ok bool) {
	if !bytes.Contains(object, []byte(`"_placeholder"`)) {
		return 0, false
	}
	var p struct {
		Is  bool `json:"_placeholder"`
		Num int  `json:"num"`
	}
	err := json.Unmarshal(object, &p)
	return p.Num, err == nil && p.Is
}
