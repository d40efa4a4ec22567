package packets

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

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

// These are newer than some games, so they come after a game's own inputs, which keep their numbers.
var lateInputs = []string{"input.steer", "input.atTile"}

// completion fills in and checks doc, a game's file.
type completion struct {
	doc, base document
	defaults  map[string]value // every path that the server uses; a game's own have the zero value
	values    map[string]value
	holders   map[claim]string // the path that has each
	faults    []error
}

// claim is a value in a scope where no two may be alike: one packet's keys, or the events of one direction.
type claim struct{ scope, text string }

func claimsOf(path string, v value) (claims []claim) {
	if slices.Contains(eventsDown, path) {
		claims = append(claims, claim{"events down", v.text})
	}
	if slices.Contains(eventsUp, path) {
		claims = append(claims, claim{"events up", v.text})
	}
	if claims == nil {
		group, _, _ := strings.Cut(path, ".")
		claims = append(claims, claim{group, v.text})
	}
	return claims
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
	c.doc.group(group)[name] = json.RawMessage(v.json())
}

// rival returns a path that already has a value which path may not share, or "".
func (c *completion) rival(path string, v value) string {
	for _, claim := range claimsOf(path, v) {
		if holder := c.holders[claim]; holder != "" {
			return holder
		}
	}
	return ""
}

func (c *completion) hold(path string, v value) {
	for _, claim := range claimsOf(path, v) {
		c.holders[claim] = path
	}
}

// check finds the faults of the given values.
func (c *completion) check() {
	var doubtful []string
	for _, path := range slices.Sorted(maps.Keys(c.values)) {
		// These two groups mix events and keys, so an unknown entry there may be either.
		_, known := c.defaults[path]
		if !known && (strings.HasPrefix(path, "game.") || strings.HasPrefix(path, "handshakeResources.")) {
			doubtful = append(doubtful, path)
			continue
		}
		v := c.values[path]
		if (slices.Contains(eventsDown, path) || slices.Contains(eventsUp, path)) && slices.Contains(reservedEvents, v.text) {
			c.fault("%s: the event name %q is reserved", path, v.text)
		}
		c.checkEncoding(path, v.text)
		if rival := c.rival(path, v); rival != "" {
			c.fault("%s and %s have the same value, %s", rival, path, v.text)
		}
		c.hold(path, v)
	}
	for _, path := range doubtful {
		c.hold(path, c.values[path])
	}
}

// checkEncoding refuses text that decoding has mangled, as a client that has it written in would not match it.
func (c *completion) checkEncoding(place, text string) {
	if strings.ContainsRune(text, utf8.RuneError) {
		c.fault("%s: %q has a character that could not be read; save the file as UTF-8", place, text)
	}
}

// complete chooses the missing values.
func (c *completion) complete() {
	var early, late []string
	for _, path := range slices.Sorted(maps.Keys(c.defaults)) {
		if slices.Contains(lateInputs, path) && c.defaults[path].text != "" {
			late = append(late, path)
		} else {
			early = append(early, path)
		}
	}
	c.choose(early)
	c.choose(late)
}

func (c *completion) choose(paths []string) {
	offer := func(path string, v value) {
		if _, given := c.values[path]; !given && v.text != "" && c.rival(path, v) == "" {
			c.set(path, v)
			c.hold(path, v)
		}
	}
	// Defaults go first, so that an entry pushed off its own does not take another's.
	for _, path := range paths {
		offer(path, c.defaults[path])
	}
	for _, path := range paths {
		n := 0
		if strings.HasPrefix(path, "eventKind.") {
			n = 1 // a kind is a value, and 0 would be left out
		}
		for ; c.values[path].text == ""; n++ {
			offer(path, value{strconv.Itoa(n), true})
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
		c.checkEncoding(fmt.Sprintf("entity.exports[%d]", i), name)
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
