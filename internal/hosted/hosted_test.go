package hosted

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/testkit"
)

var expect = testkit.Expect

// asMsgpack is a binary message as socket.io-msgpack-parser writes it.
func asMsgpack(kind int, data any) string {
	payload, _ := msgpack.Marshal(struct {
		Type int    `msgpack:"type"`
		Data any    `msgpack:"data"`
		Nsp  string `msgpack:"nsp"`
	}{kind, data, "/"})
	return "b" + string(payload)
}

var labels = map[string]string{
	`t2["move",1]`:                          "move",
	`t2/chat,17["say \"hi\""]`:              `say "hi"`,
	`t51-["file",{"_placeholder":true}]`:    "file",
	`t2[7,{}]`:                              "7",
	`t317[]`:                                "(ack)",
	`t0{"token":"x"}`:                       "(connect)",
	`t2["` + strings.Repeat("n", 65) + `"]`: "(other)",
	`t2["cut`:                               "(other)",
	`t`:                                     "(other)",
	`tits own format`:                       "(other)",
	asMsgpack(2, []any{"move", make([]int, 999)}): "move",
	asMsgpack(3, []any{"result"}):                 "(ack)",
	"b\x81\xa4data\xdd\xff\xff\xff\xff":           "(other)",
}

func TestAMessageIsLabelledByItsEvent(t *testing.T) {
	for whole, want := range labels {
		expect(t, fmt.Sprintf("%.40q", whole), string(readHead([]byte(whole)).label), want)
	}
}

func TestTrafficCountsReceiversAndAttachments(t *testing.T) {
	var counts traffic
	var from labeller
	for _, whole := range []string{`t51-["a"]`, "b12345", `t2["b"]`} {
		counts.count(&from, down, []byte(whole), 10)
	}
	all := counts.read()
	slices.SortFunc(all, func(a, b inspect.Traffic) int { return cmp.Compare(a.Event, b.Event) })
	expect(t, "the counts", all, "[{a false 10 130} {b false 10 60}]")
}

func TestNamesThatClientsMakeUpAreBoundedAndHideNoneOfTheGames(t *testing.T) {
	var counts traffic
	for i := range 10 * maxNames {
		counts.count(new(labeller), up, fmt.Appendf(nil, `t2["%d"]`, i), 1)
	}
	counts.count(new(labeller), down, []byte(`t2["state"]`), 1)
	all := counts.read()
	expect(t, "the names", len(all), maxNames+2)
	expect(t, "the game's", all[0].Event, "state")
	expect(t, "the rest", counts[up].byName["(other)"].Messages, 9*maxNames)
}

func tapped(whole []byte) string {
	tap := new(inspect.Tap)
	tap.Read(0)
	note(tap, up, whole)
	packets, _ := tap.Read(0)
	return packets[0].JSON
}

func TestATapShowsEventsAndNoCredentials(t *testing.T) {
	for whole, want := range map[string]string{
		`t2/chat,["say","<b>"]`:                         `{"event":"say","namespace":"/chat","data":["say","\u003cb\u003e"],"bytes":20}`,
		`t0{"token":"secret"}`:                          `{"event":"(connect)","namespace":"/","bytes":19}`,
		`t0/admin?token=secret,`:                        `{"event":"(connect)","namespace":"/admin","bytes":21}`,
		asMsgpack(2, []any{"say", 1}):                   `{"event":"say","namespace":"/","data":["say",1],"bytes":24}`,
		asMsgpack(0, map[string]any{"token": "secret"}): `{"event":"(connect)","bytes":32}`,
	} {
		expect(t, whole, tapped([]byte(whole)), want)
	}
}

func FuzzAClientsMessage(f *testing.F) {
	for whole := range labels {
		f.Add(whole[0] == 'b', []byte(whole[1:]))
	}
	f.Fuzz(func(t *testing.T, binary bool, payload []byte) {
		whole := append([]byte("t"), payload...)
		if binary {
			whole[0] = 'b'
		}
		if label := readHead(whole).label; len(label) == 0 || len(label) > maxName {
			t.Errorf("its label is %q", label)
		}
		if shown := tapped(whole); !json.Valid([]byte(shown)) {
			t.Errorf("it is shown as %q", shown)
		}
	})
}

func FuzzARecordOfTheProcess(f *testing.F) {
	f.Add([]byte("\x02\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00\x03\x00\x00\x00thi"))
	f.Add([]byte("\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, batch []byte) {
		r, rest, err := cutRecord(batch)
		if err != nil {
			return
		}
		if used := 2*word + r.count()*word + len(r.message); used+len(rest) != len(batch) || !bytes.HasSuffix(batch[:used], r.message) {
			t.Errorf("it is cut into %v and %v", r, rest)
		}
	})
}

func TestLabellingBelievesNoAnnouncedLength(t *testing.T) {
	for _, whole := range []string{"b\x81\xdb\x7f\xff\xff\xff", "b\x82\xa4type\x02\xa4data\x91\xdb\x7f\xff\xff\xff"} {
		message := []byte(whole)
		expect(t, "allocations", testing.AllocsPerRun(10, func() { readHead(message) }), 0)
	}
}
