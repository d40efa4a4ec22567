// Package packets writes and reads tilewire's wire format: the dictionary of
// ids, the packets, and delta rows for any Go type. It only appends to byte
// slices, and knows nothing of sockets or rules.
//
// A game with its own events needs only [Tracker] and the field constructors.
package packets

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// DictionaryEvent is the one event whose name is not in the dictionary.
const DictionaryEvent = "network-dict"

// Additions are the names that a game's own rules need in the dictionary.
type Additions struct {
	Inputs     []string
	EventKinds []string
	Exports    []string // used only when the game's file does not list entity.exports
}

// Dictionary is a completed and checked network.json. It never changes, and is
// safe for concurrent use.
type Dictionary struct {
	json    []byte
	values  map[string]value // by dotted path
	exports []string
	keys    keys
}

// value is an entry of the dictionary. Two are the same if their texts are.
type value struct {
	text     string
	isNumber bool
}

func (v value) json() []byte {
	if v.isNumber {
		return []byte(v.text)
	}
	return appendText(nil, v.text)
}

// ParseDictionary completes a game's file, which may be partial or nil, from
// the default dictionary. The error joins every fault, each with its place.
func ParseDictionary(defaults, file []byte, own Additions) (*Dictionary, error) {
	base, err := parseDocument(defaults)
	if err != nil {
		return nil, fmt.Errorf("the default dictionary: %w", err)
	}
	doc := document{}
	if file != nil {
		if doc, err = parseDocument(file); err != nil {
			return nil, err
		}
	}
	c := completion{doc: doc, base: base, defaults: map[string]value{}, values: map[string]value{}, holders: map[claim]string{}}
	for _, group := range base.groups() {
		for name, entry := range base.group(group) {
			c.defaults[group+"."+name], _ = valueOf(entry)
		}
	}
	for group, names := range map[string][]string{"input": own.Inputs, "eventKind": own.EventKinds} {
		for _, name := range names {
			if _, known := c.defaults[group+"."+name]; !known || slices.Contains(lateInputs, group+"."+name) {
				c.defaults[group+"."+name] = value{}
			}
		}
	}
	c.read()
	c.check()
	c.complete()
	exports := c.exports(own.Exports)
	if len(c.faults) > 0 {
		return nil, errors.Join(c.faults...)
	}
	d := &Dictionary{values: c.values, exports: exports}
	d.keys = newKeys(d.values)
	d.json, err = json.Marshal(doc)
	return d, err
}

// JSON is the dictionary as clients get it. The caller must not change it.
func (d *Dictionary) JSON() []byte { return d.json }

// Text returns the entry at a dotted path, such as "game.id", as text.
func (d *Dictionary) Text(path string) string { return d.values[path].text }

// Exports lists the names in entity.exports.
func (d *Dictionary) Exports() []string { return slices.Clone(d.exports) }
