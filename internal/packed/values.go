package packed

import (
	"bytes"
	"math"
	"slices"
)

// digits are those of Base64. Each holds five bits of a number, the lowest first, and the sixth says that more follow.
const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// The marks that start a value. Lists and objects keep their brackets, and a whole number has no mark.
const (
	markNegative = '-'
	markDecimals = ".:;" // by the count of places
	markMask     = '#'
	markLiteral  = '$'
	markAgain    = '@' // an earlier literal
	markRun      = '*' // the list's last number, so many times more
)

const (
	maxID       = math.MaxInt32
	maxDigits   = 15 // of a number that JavaScript is sure to hold exactly
	shortestRun = 3
	remembered  = 32 // only the first literals are looked for again, so that time stays linear
)

func (p *Packer) writeNumber(n uint64) {
	for ; n >= 32; n >>= 5 {
		p.text = append(p.text, digits[32|n&31])
	}
	p.text = append(p.text, digits[n])
}

// writeValue needs no recursion, since brackets pass through and separators are dropped.
func (p *Packer) writeValue(json []byte) {
	for len(json) > 0 {
		var token []byte
		switch json[0] {
		case '[', ']', '{', '}':
			p.text, json = append(p.text, json[0]), json[1:]
		case ',', ':', ' ', '\t', '\r', '\n':
			json = json[1:]
		case '"':
			if token, json = cutText(json); bytes.HasPrefix(json, []byte(":")) {
				p.writeKey(token)
			} else {
				p.writeText(token)
			}
		default:
			if token, json = cutScalar(json); p.writeScalar(token) {
				json = p.writeRun(token, json)
			}
		}
	}
}

func (p *Packer) writeKey(quoted []byte) {
	if n, isWhole := wholeNumber(quoted[1 : len(quoted)-1]); isWhole {
		p.writeNumber(n)
	} else {
		p.writeLiteral(quoted)
	}
}

func (p *Packer) writeText(quoted []byte) {
	if mask, isMask := maskOf(quoted); isMask && mask != 0 {
		p.text = append(p.text, markMask)
		p.writeNumber(mask)
	} else {
		p.writeLiteral(quoted)
	}
}

// writeScalar reports whether it was a whole number with no sign.
func (p *Packer) writeScalar(token []byte) (isWhole bool) {
	if n, isWhole := wholeNumber(token); isWhole {
		p.writeNumber(n)
		return true
	}
	unsigned, negative := bytes.CutPrefix(token, []byte("-"))
	whole, fraction, _ := bytes.Cut(unsigned, []byte("."))
	n, isPlain := appendDigits(0, whole)
	if isPlain {
		n, isPlain = appendDigits(n, fraction)
	}
	if !isPlain || len(whole)+len(fraction) > maxDigits || len(fraction) > len(markDecimals) {
		p.writeLiteral(token)
		return false
	}
	if negative {
		p.text = append(p.text, markNegative)
	}
	if len(fraction) > 0 {
		p.text = append(p.text, markDecimals[len(fraction)-1])
	}
	p.writeNumber(n)
	return false
}

// writeRun takes the repeats of a list's last number off json, if they are enough to be worth it.
func (p *Packer) writeRun(number, json []byte) (rest []byte) {
	count := 0
	for rest = json; len(rest) > 0 && rest[0] == ','; count++ {
		next, after := cutScalar(rest[1:])
		if !bytes.Equal(next, number) {
			break
		}
		rest = after
	}
	if count < shortestRun {
		return json
	}
	p.text = append(p.text, markRun)
	p.writeNumber(uint64(count))
	return rest
}

func (p *Packer) writeLiteral(json []byte) {
	i := slices.IndexFunc(p.literals[:min(len(p.literals), remembered)], func(literal []byte) bool { return bytes.Equal(literal, json) })
	if i < 0 {
		p.text, p.literals = append(p.text, markLiteral), append(p.literals, json)
		return
	}
	p.text = append(p.text, markAgain)
	p.writeNumber(uint64(i))
}

func cutText(json []byte) (quoted, rest []byte) {
	end := 1
	for ; json[end] != '"'; end++ {
		if json[end] == '\\' {
			end++
		}
	}
	return json[:end+1], json[end+1:]
}

// cutScalar cuts a number, true, false or null. At anything else, the token is empty.
func cutScalar(json []byte) (token, rest []byte) {
	for i, c := range json {
		switch c {
		case ',', '[', ']', '{', '}', '"', ' ', '\t', '\r', '\n':
			return json[:i], json[i:]
		}
	}
	return json, nil
}

// wholeNumber reads only the spelling that a decoder would give back.
func wholeNumber(text []byte) (n uint64, ok bool) {
	if len(text) == 0 || len(text) > maxDigits || len(text) > 1 && text[0] == '0' {
		return 0, false
	}
	return appendDigits(0, text)
}

func appendDigits(n uint64, text []byte) (_ uint64, ok bool) {
	for _, c := range text {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	return n, true
}

// maskOf reads a JSON text of up to 64 zeros and ones that does not end in a zero. Its first is the lowest bit.
func maskOf(quoted []byte) (mask uint64, ok bool) {
	if len(quoted) < 2 || len(quoted) > 2+64 || quoted[0] != '"' || quoted[len(quoted)-2] == '0' {
		return 0, false
	}
	for i, c := range quoted[1 : len(quoted)-1] {
		if c != '0' && c != '1' {
			return 0, false
		}
		mask |= uint64(c-'0') << i
	}
	return mask, true
}
