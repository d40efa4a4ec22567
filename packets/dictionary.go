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
	"maps"
	"slices"
	"strconv"
	"strings"
)

// DictionaryEvent is the one event whose name is not in the dictionary.
const DictionaryEvent = "network-dict"

const (
	handshakeEvent = "handshakeResources.id"
	gameEvent      = "game.id"
	mapInitEvent   = "game.gameMapInit"
	inputEvent     = "game.clientToSeverData" // as existing clients spell it
	inputEventAlso = "game.clientToServerData"
)

var (
	eventsDown     = []string{gameEvent, handshakeEvent, mapInitEvent}
	eventsUp       = []string{handshakeEvent, inputEvent}
	reservedEvents = []string{
		DictionaryEvent, "connect", "connect_error", "disconnect", "disconnecting", "newListener", "removeListener",
		// The clients of Socket.IO 1 and 2 keep these to themselves.
		"connect_timeout", "connecting", "error", "ping", "pong",
		"reconnect", "reconnect_attempt", "reconnect_error", "reconnect_failed", "reconnecting",
	}
)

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

func (v value) appendJSON(dst []byte) []byte {
	if v.isNumber {
		return append(dst, v.text...)
	}
	return appendText(dst, v.text)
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
	c := completion{doc: doc, base: base, defaults: map[string]value{}, values: map[string]value{}}
	for _, group := range base.groups() {
		for name, entry := range base.group(group) {
			c.defaults[group+"."+name], _ = valueOf(entry)
		}
	}
	for group, names := range map[string][]string{"input": own.Inputs, "eventKind": own.EventKinds} {
		for _, name := range names {
			if _, known := c.defaults[group+"."+name]; !known {
				c.defaults[group+"."+name] = value{}
			}
		}
	}
	c.read()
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

// completion fills in and checks doc, a game's file.
type completion struct {
	doc, base document
	defaults  map[string]value // every path that the server uses; a game's own have the zero value
	values    map[string]value
	faults    []error
}

func (c *completion) fault(format string, args ...any) {
	c.faults = append(c.faults, fmt.Errorf(format, args...))
}

// read takes the values that the file gives.
func (c *completion) read() {
	for _, group := range append(c.base.groups(), "entity") {
		if entry, given := c.doc[group]; c.doc.group(group) == nil {
			if given {
				c.fault("%s: want an object, got %s", group, describe(entry))
			}
			c.doc[group] = map[string]any{}
		}
	}
	for _, group := range c.base.groups() {
		entries := c.doc.group(group)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			path := group + "." + name
			_, known := c.defaults[path]
			if v, ok := valueOf(entries[name]); ok && !strings.HasPrefix(name, "__comment") {
				c.values[path] = v
			} else if known || path == inputEventAlso {
				c.fault("%s: want a number or a string that is not empty, got %s", path, describe(entries[name]))
			}
		}
	}
	if also, given := c.values[inputEventAlso]; given {
		if v, both := c.values[inputEvent]; both && v.text != also.text {
			c.fault("%s is %s and %s is %s, but they name the same event", inputEvent, v.text, inputEventAlso, also.text)
		}
		delete(c.values, inputEventAlso)
		c.set(inputEvent, also)
	}
}

func (c *completion) set(path string, v value) {
	group, name, _ := strings.Cut(path, ".")
	c.values[path] = v
	c.doc.group(group)[name] = json.RawMessage(v.appendJSON(nil))
}

// rivals lists the paths with a value that must differ from that of path.
func (c *completion) rivals(path string) (rivals []string) {
	down, up := slices.Contains(eventsDown, path), slices.Contains(eventsUp, path)
	group, _, _ := strings.Cut(path, ".")
	for other := range c.values {
		otherDown, otherUp := slices.Contains(eventsDown, other), slices.Contains(eventsUp, other)
		samePacket := !down && !up && !otherDown && !otherUp && strings.HasPrefix(other, group+".")
		if other != path && (samePacket || down && otherDown || up && otherUp) {
			rivals = append(rivals, other)
		}
	}
	slices.Sort(rivals)
	return rivals
}

// complete checks the given values and chooses the missing ones.
func (c *completion) complete() {
	paths := slices.Sorted(maps.Keys(c.defaults))
	for _, path := range paths {
		if v, given := c.values[path]; given {
			c.check(path, v)
		}
	}
	free := func(path string, v value) bool {
		return v.text != "" && !slices.ContainsFunc(c.rivals(path), func(rival string) bool { return c.values[rival].text == v.text })
	}
	// Defaults go first, so that an entry pushed off its own does not take another's.
	for _, path := range paths {
		if _, given := c.values[path]; !given && free(path, c.defaults[path]) {
			c.set(path, c.defaults[path])
		}
	}
	for _, path := range paths {
		n := 0
		if strings.HasPrefix(path, "eventKind.") {
			n = 1 // a kind is a value, and 0 would be left out
		}
		for ; c.values[path].text == ""; n++ {
			if v := (value{strconv.Itoa(n), true}); free(path, v) {
				c.set(path, v)
			}
		}
	}
}

func (c *completion) check(path string, v value) {
	if (slices.Contains(eventsDown, path) || slices.Contains(eventsUp, path)) && slices.Contains(reservedEvents, v.text) {
		c.fault("%s: the event name %q is reserved", path, v.text)
	}
	// These two groups mix events and keys, so an unknown entry there may be either.
	mixed := strings.HasPrefix(path, "game.") || strings.HasPrefix(path, "handshakeResources.")
	for _, rival := range c.rivals(path) {
		_, known := c.defaults[rival]
		if c.values[rival].text == v.text && (known && path < rival || !known && !mixed) {
			c.fault("%s and %s have the same value, %s", path, rival, v.text)
		}
	}
}

func (c *completion) exports(own []string) (names []string) {
	entry, given := c.doc.group("entity")["exports"]
	if !given {
		entry = c.base.group("entity")["exports"]
	}
	list, ok := entry.([]any)
	if !ok {
		c.fault("entity.exports: want a list of names, got %s", describe(entry))
	}
	names = []string{}
	for i, element := range list {
		name, _ := element.(string)
		switch {
		case name == "":
			c.fault("entity.exports[%d]: want a name, got %s", i, describe(element))
		case slices.Contains(names, name):
			c.fault("entity.exports[%d]: %q is listed twice", i, name)
		}
		names = append(names, name)
	}
	for _, name := range own {
		if !given && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > MaxFields {
		c.fault("entity.exports: %d names, but the limit is %d", len(names), MaxFields)
	}
	c.doc.group("entity")["exports"] = names
	return names
}
