package packets_test

import (
	"bytes"
	"encoding/json"
	"strconv"
	"testing"

	"github.com/tilewire/tilewire/packets"
)

type inputs = []packets.Input

var inputCases = map[string]inputs{
	`{"0":31,"1":[12,4]}`:                  {{Sequence: 31, Action: "moveTo", Value: []byte("[12,4]")}},
	`[ {"2" : 1} , {"10":"]}\",","0":2} ]`: {{Action: "stop", Value: []byte("1")}, {Sequence: 2, Action: "chat", Value: []byte(`"]}\","`)}},
	`{"\u0031":{"a":[{}]}}`:                {{Action: "moveTo", Value: []byte(`{"a":[{}]}`)}},
	`[]`:                                   nil,
	`{"0":4}`:                              {{Sequence: 4}},
	`{"0":4,"1":[1,1],"2":1}`:              {{Sequence: 4}},
	`{"0":4,"99":1}`:                       {{Sequence: 4}},
	`{"0":-1,"2":1}`:                       {{}},
	`{"0":"4","2":1}`:                      {{}},
	`{"0":9007199254740992,"2":1}`:         {{}},
	`[null,[{"2":1}],"{"]`:                 {{}, {}, {}},
	``:                                     {{}},
}

func readInputs(d *packets.Dictionary, arg []byte) (all inputs) {
	d.ReadInputs(arg, func(in packets.Input) { all = append(all, in) })
	return all
}

func TestReadInputs(t *testing.T) {
	d := dictionary(t, `{}`, packets.Additions{})
	for arg, want := range inputCases {
		t.Run(arg, func(t *testing.T) { equal(t, readInputs(d, []byte(arg)), want) })
	}
}

func FuzzReadInputs(f *testing.F) {
	d, names := dictionary(f, `{}`, packets.Additions{}), map[string]string{}
	for name, key := range decode[struct{ Input map[string]int }](f, d.JSON()).Input {
		names[strconv.Itoa(key)] = name
	}
	for arg := range inputCases {
		f.Add([]byte(arg))
	}
	f.Fuzz(func(t *testing.T, arg []byte) {
		got := readInputs(d, arg) // it must not panic even on what is not JSON
		if !json.Valid(arg) {
			return
		}
		elements := []json.RawMessage{bytes.TrimSpace(arg)}
		if elements[0][0] == '[' {
			elements = decode[[]json.RawMessage](t, arg)
		}
		var want inputs
		for _, element := range elements {
			want = append(want, readWithDecoder(element, names))
		}
		equal(t, got, want)
	})
}

func readWithDecoder(element []byte, names map[string]string) (in packets.Input) {
	decoder := json.NewDecoder(bytes.NewReader(element))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return in
	}
	actions, validSequence := 0, true
	for decoder.More() {
		key, _ := decoder.Token()
		var value json.RawMessage
		decoder.Decode(&value)
		if name := names[key.(string)]; name != "sequence" {
			actions++
			in.Action, in.Value = name, value
			continue
		}
		var n *uint64
		if validSequence = json.Unmarshal(value, &n) == nil && n != nil && *n < 1<<53; validSequence {
			in.Sequence = int(*n)
		}
	}
	if actions != 1 || !validSequence || in.Action == "" {
		return packets.Input{Sequence: in.Sequence}
	}
	return in
}
