// Package bot plays the tile world as a client does, from the dictionary that
// it is sent, and checks what it is told. It shares no code with the server.
package bot

import (
	"errors"
	"slices"

	"github.com/tidwall/gjson"
)

const dictionaryEvent = "network-dict"

// Dictionary is a server's network.json. It is safe for concurrent use.
type Dictionary struct {
	text    string
	names   map[string]map[string]string // by group, from a key to its name
	keys    map[string]string            // of inputs, by name
	exports []string

	handshake, game, mapInit, input gjson.Result // events
	rowsKey, tickKey                string       // of a game packet
	x, y, direction, kind           int          // places in exports, or -1
}

// ParseDictionary reads the answer to network-dict.
func ParseDictionary(text string) (*Dictionary, error) {
	all := gjson.Parse(text)
	d := &Dictionary{
		text: text, names: map[string]map[string]string{}, keys: map[string]string{},
		handshake: all.Get("handshakeResources.id"), game: all.Get("game.id"),
		mapInit: all.Get("game.gameMapInit"), input: all.Get("game.clientToSeverData"),
	}
	if !d.handshake.Exists() || !d.game.Exists() || !d.mapInit.Exists() || !d.input.Exists() {
		return nil, errors.New("the dictionary lacks an event")
	}
	for group, entries := range all.Map() {
		d.names[group] = map[string]string{}
		for name, key := range entries.Map() {
			// The group game also has events, and may have entries that only a game's client knows.
			if group != "game" || slices.Contains([]string{"tick", "removed", "segments", "entities", "events", "playerSpecificData"}, name) {
				d.names[group][key.String()] = name
			}
			if group == "input" {
				d.keys[name] = key.String()
			}
		}
	}
	for _, name := range all.Get("entity.exports").Array() {
		d.exports = append(d.exports, name.String())
	}
	d.x, d.y, d.kind = slices.Index(d.exports, "x"), slices.Index(d.exports, "y"), slices.Index(d.exports, "type")
	d.direction, d.rowsKey, d.tickKey = slices.Index(d.exports, "direction"), all.Get("game.entities").String(), all.Get("game.tick").String()
	return d, nil
}

// Exports names the fields of an entity's row.
func (d *Dictionary) Exports() []string { return d.exports }

// HasInput reports whether the game has an input of that name.
func (d *Dictionary) HasInput(name string) bool { return d.keys[name] != "" }

// EventNames returns those of the events that a client sends to join, and then for its inputs.
func (d *Dictionary) EventNames() (join, input string) { return d.handshake.String(), d.input.String() }

// members yields an object's values by their names in a group.
func (d *Dictionary) members(group string, object gjson.Result) func(func(string, gjson.Result) bool) {
	names := d.names[group]
	return func(yield func(string, gjson.Result) bool) {
		object.ForEach(func(key, value gjson.Result) bool { return yield(names[key.Str], value) })
	}
}

// elements yields those of a list, and nothing if it was left out.
func elements(list gjson.Result) func(func(gjson.Result) bool) {
	return func(yield func(gjson.Result) bool) {
		list.ForEach(func(_, element gjson.Result) bool { return yield(element) })
	}
}

func number(r gjson.Result) int { return int(r.Int()) }
