package packets

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// Input is one thing that a client asks for.
type Input struct {
	Sequence int    // 0 if it gave none
	Action   string // a name in the dictionary's input group; empty if the input has no action, or more than one
	Value    []byte // the action's JSON: a part of what was read
}

// ReadInputs calls each with every input in arg, an input event's argument,
// which must be valid JSON. It allocates nothing.
func (d *Dictionary) ReadInputs(arg []byte, each func(Input)) {
	arg = bytes.TrimSpace(arg)
	if len(arg) == 0 || arg[0] != '[' {
		each(d.readInput(arg))
		return
	}
	for element, rest := nextValue(arg[1:]); element != nil; element, rest = nextValue(rest) {
		each(d.readInput(element))
	}
}

func (d *Dictionary) readInput(object []byte) (in Input) {
	if len(object) == 0 || object[0] != '{' {
		return Input{}
	}
	actions, valid := 0, true
	for name, rest := nextValue(object[1:]); name != nil; name, rest = nextValue(rest) {
		var value []byte
		value, rest = nextValue(rest)
		if action := d.inputName(name); action != "sequence" {
			actions++
			in.Action, in.Value = action, value
			continue
		}
		// Sequences come back to JavaScript, whose numbers have 53 bits.
		n, err := strconv.ParseUint(string(value), 10, min(53, strconv.IntSize-1))
		if valid = err == nil; valid {
			in.Sequence = int(n)
		}
	}
	if actions != 1 || !valid || in.Action == "" {
		return Input{Sequence: in.Sequence}
	}
	return in
}

func (d *Dictionary) inputName(quoted []byte) string {
	if len(quoted) >= 2 && bytes.IndexByte(quoted, '\\') < 0 {
		return d.keys.inputs[string(quoted[1:len(quoted)-1])]
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // what is not a string names no input
	return d.keys.inputs[text]
}

// nextValue cuts the next name or value from the inside of a valid list or
// object. The value is nil at the closing bracket.
func nextValue(data []byte) (value, rest []byte) {
	data = bytes.TrimLeft(data, " \t\r\n,:")
	depth, end := 0, 0
scan:
	for ; end < len(data); end++ {
		switch data[end] {
		case '"':
			for end++; end < len(data) && data[end] != '"'; end++ {
				if data[end] == '\\' {
					end++
				}
			}
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth < 0 {
				break scan
			}
		case ',', ':', ' ', '\t', '\r', '\n':
			if depth == 0 {
				break scan
			}
		}
	}
	if end == 0 || end > len(data) {
		return nil, nil
	}
	return data[:end], data[end:]
}
