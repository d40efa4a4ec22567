package packets_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tilewire/tilewire/packets"
)

func defaults(t testing.TB) []byte {
	t.Helper()
	file, err := os.ReadFile("../network.json")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func dictionary(t testing.TB, file string, own packets.Additions) *packets.Dictionary {
	t.Helper()
	d, err := packets.ParseDictionary(defaults(t), []byte(file), own)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func decode[T any](t testing.TB, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return v
}

func equal[T any](t rapid.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// served returns the JSON that clients get at a path.
func served(t *testing.T, d *packets.Dictionary, path string) string {
	t.Helper()
	entry := json.RawMessage(d.JSON())
	for name := range strings.SplitSeq(path, ".") {
		entry = decode[map[string]json.RawMessage](t, entry)[name]
	}
	return string(entry)
}

func TestWithNoFileClientsGetTheDefaults(t *testing.T) {
	d, err := packets.ParseDictionary(defaults(t), nil, packets.Additions{})
	if err != nil {
		t.Fatal(err)
	}
	want := decode[map[string]any](t, defaults(t))
	delete(want, "__comment")
	equal(t, decode[map[string]any](t, d.JSON()), want)
}

func TestCompletion(t *testing.T) {
	type entries = map[string]string
	for name, c := range map[string]struct {
		file string
		own  packets.Additions
		want entries
	}{
		"a value keeps its JSON type": {
			file: `{"game": {"id": "0", "gameMapInit": 40}}`,
			want: entries{"game.id": `"0"`, "game.gameMapInit": "40", "game.tick": "1"},
		},
		"an entry pushed off its default takes the lowest free number, and nobody else's default": {
			file: `{"segment": {"dynamic": 0}, "static": {"layers": "1", "decorations": "d"}}`,
			want: entries{"segment.x": "3", "segment.y": "1", "segment.static": "2", "static.blocked": "0"},
		},
		"an event that goes both ways avoids those of both": {
			file: `{"game": {"id": 1, "clientToSeverData": 0}}`,
			want: entries{"handshakeResources.id": "3", "game.gameMapInit": "2"},
		},
		"events of opposite directions may be alike, and so may an event and a key": {
			file: `{"game": {"id": 7, "clientToSeverData": 7, "tick": 7}}`,
			want: entries{"game.id": "7", "game.clientToSeverData": "7", "game.tick": "7"},
		},
		"the other spelling counts": {
			file: `{"game": {"clientToServerData": "in"}}`,
			want: entries{"game.clientToSeverData": `"in"`, "game.clientToServerData": `"in"`},
		},
		"unknown entries and comments pass through": {
			file: `{"shop": {"buy": [1]}, "input": {"dance": 1, "__comment": "a", "__comment": "2", "nested": {}}}`,
			want: entries{"shop.buy": "[1]", "input.dance": "1", "input.moveTo": "13", "input.stop": "2", "input.__comment": `"2"`, "input.nested": "{}"},
		},
		"an unknown entry among events and keys may be either": {
			file: `{"game": {"tick": 9, "lobby": 9, "shop": 2}}`,
			want: entries{"game.tick": "9", "game.entities": "1"},
		},
		"a game's own names get numbers, and no kind gets 0": {
			file: `{"input": {"zap": "z"}}`,
			own:  packets.Additions{Inputs: []string{"wave", "zap", "dig", "chat"}, EventKinds: []string{"boom"}},
			want: entries{"input.dig": "13", "input.wave": "14", "input.zap": `"z"`, "input.chat": "10", "eventKind.boom": "7"},
		},
		"steer and atTile take no number that a game's own input had before them": {
			file: `{}`,
			own:  packets.Additions{Inputs: []string{"wave", "zap", "dig"}},
			want: entries{"input.dig": "13", "input.wave": "14", "input.zap": "15", "input.atTile": "16", "input.steer": "17"},
		},
		"a game's own steer is numbered among its others": {
			file: `{}`,
			own:  packets.Additions{Inputs: []string{"wave", "steer", "dig"}},
			want: entries{"input.dig": "13", "input.steer": "14", "input.wave": "15", "input.atTile": "16"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, got := dictionary(t, c.file, c.own), entries{}
			for path := range c.want {
				got[path] = served(t, d, path)
			}
			equal(t, got, c.want)
		})
	}
}

func TestOwnExportsAreAddedOnlyToTheDefaultList(t *testing.T) {
	own := packets.Additions{Exports: []string{"mana", "x"}}
	usual := dictionary(t, `{}`, packets.Additions{}).Exports()
	equal(t, dictionary(t, `{}`, own).Exports(), append(usual, "mana"))
	equal(t, dictionary(t, `{"entity": {"exports": ["y", "x"]}}`, own).Exports(), []string{"y", "x"})
}

func TestANumberHasTheTextThatJavaScriptGivesIt(t *testing.T) {
	for written, want := range map[string]string{"70.0": "70", "7e1": "70", "-0": "0", "0.5": "0.5", "1e21": "1e+21", "0.0000001": "1e-7"} {
		equal(t, dictionary(t, `{"game": {"id": `+written+`}}`, packets.Additions{}).Text("game.id"), want)
	}
}

func TestAByteOrderMarkNamesTheEncoding(t *testing.T) {
	const file = "\uFEFF{\r\n\"game\": {\"id\": \"é\"}}"
	var wide []byte
	for _, unit := range utf16.Encode([]rune(file)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, encoded := range []string{file, string(wide)} {
		equal(t, dictionary(t, encoded, packets.Additions{}).Text("game.id"), "é")
	}
}

func TestRefusals(t *testing.T) {
	var many []string
	for i := range packets.MaxFields + 1 {
		many = append(many, fmt.Sprintf(`"f%d"`, i))
	}
	for _, c := range [][2]string{
		{"", "line 1, column 0: unexpected end of JSON input"},
		{"{\n \"game\": {,}}", "line 2, column 11: invalid character ',' looking for beginning of object key string"},
		{`{"game": {"id": 1, "id": 2}}`, `line 1, column 23: "id" is given twice`},
		{strings.Repeat(" ", 256<<10) + "{}", "262146 bytes, but the limit for a dictionary is 262144"},
		{strings.Repeat("[", 10_001), "line 1, column 10001: invalid character '[' exceeded max depth"},
		{`[1]`, "want an object, got [1]"},
		{`{"input": null}`, "input: want an object, got null"},
		{`{"game": {"id": true}}`, "game.id: want a number or a string that is not empty, got true"},
		{`{"game": {"id": 1e999}}`, "game.id: want a number or a string that is not empty, got 1e999"},
		{`{"game": {"clientToServerData": ""}}`, `game.clientToServerData: want a number or a string that is not empty, got ""`},
		{`{"game": {"clientToServerData": 8, "clientToSeverData": 9}}`, "game.clientToSeverData is 9 and game.clientToServerData is 8, but they name the same event"},
		{`{"player": {"token": 20, "closed": "20"}}`, "player.closed and player.token have the same value, 20"},
		{`{"player": {"token": 20, "closed": 2e1}}`, "player.closed and player.token have the same value, 20"},
		{`{"input": {"dance": 20, "stop": 20}}`, "input.dance and input.stop have the same value, 20"},
		{`{"input": {"dance": 20, "sing": 20}}`, "input.dance and input.sing have the same value, 20"},
		{`{"game": {"id": 8, "gameMapInit": 8}}`, "game.gameMapInit and game.id have the same value, 8"},
		{`{"game": {"id": 8}, "handshakeResources": {"id": 8}}`, "game.id and handshakeResources.id have the same value, 8"},
		{`{"game": {"clientToSeverData": 8}, "handshakeResources": {"id": 8}}`, "game.clientToSeverData and handshakeResources.id have the same value, 8"},
		{`{"game": {"id": "network-dict"}}`, `game.id: the event name "network-dict" is reserved`},
		{`{"game": {"clientToSeverData": "ping"}}`, `game.clientToSeverData: the event name "ping" is reserved`},
		{"{\"game\": {\"id\": \"caf\xe9\"}}", "game.id: \"caf\uFFFD\" has a character that could not be read; save the file as UTF-8"},
		{"{\"entity\": {\"exports\": [\"\xe9\"]}}", "entity.exports[0]: \"\uFFFD\" has a character that could not be read; save the file as UTF-8"},
		{`{"entity": {"exports": "x"}}`, `entity.exports: want a list of names, got "x"`},
		{`{"entity": {"exports": ["x", 3]}}`, "entity.exports[1]: want a name, got 3"},
		{`{"entity": {"exports": ["x", "x"]}}`, `entity.exports[1]: "x" is listed twice`},
		{`{"entity": {"exports": [` + strings.Join(many, ",") + `]}}`, "entity.exports: 65 names, but the limit is 64"},
		{`{"static": 1, "game": {"id": "connect"}}`, "static: want an object, got 1\ngame.id: the event name \"connect\" is reserved"},
	} {
		_, err := packets.ParseDictionary(defaults(t), append([]byte{}, c[0]...), packets.Additions{})
		equal(t, fmt.Sprint(err), c[1])
	}
}

// What is accepted must be complete, write valid packets, and keep what the file gave.
func FuzzParseDictionary(f *testing.F) {
	base := defaults(f)
	f.Add(base)
	f.Add([]byte(`{"game": {"clientToServerData": "a\"\n", "tick": 2.0}, "input": {"x": 1}, "entity": {"exports": []}}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		d, err := packets.ParseDictionary(base, file, packets.Additions{})
		if err != nil {
			return
		}
		again := dictionary(t, string(d.JSON()), packets.Additions{})
		equal(t, string(again.JSON()), string(d.JSON()))

		full := packets.List("1")
		event := decode[[2]any](t, d.AppendGame(nil, 1, &packets.Game{Removed: full, Segments: full, Entities: full, Events: full}, &packets.Private{Sequence: 1}))
		equal(t, len(event[1].(map[string]any)), 6)

		var given map[string]map[string]any
		if json.Unmarshal(file, &given) == nil && given["game"]["id"] != nil {
			equal(t, event[0], given["game"]["id"])
		}
	})
}
