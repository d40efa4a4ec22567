package packed_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/internal/packed"
)

func TestTheSpelling(t *testing.T) {
	steps := map[int]packed.Move{7: packed.Step, 9: packed.StepThenLeft}
	layout := packed.Layout{Rows: "2", Omit: "1", Move: func(id int, _ uint64) packed.Move { return steps[id] }}
	for plain, want := range map[string]string{
		`{"1":812}`: `""`,
		`{"1":812,"2":[[9,"011",4,3],[7,"1",5]]}`:          `"dL"`,
		`{"2":[[3,"0011",1,[6,40]]],"3":[12]}`:             `"MMB[GoB]{D[M]}"`,
		`{"2":[[1,""]]}`:                                   `"EA"`,
		`{"0":{"12":[["hi","hi"],["hi",true]]}}`:           `["{A{M[[$@A][@A$]]}}","hi",true]`,
		`{"0":[5,5,5,5,5,6,6,6]}`:                          `"{A[F*EGGG]}"`,
		`{"0":[-1,1.5,0.25,-0.001,0.0001,1e3]}`:            `["{A[-B.P:Z-;B$$]}",0.0001,1e3]`,
		`{"0":["101","10",""],"07":9007199254740993}`:      `["{A[#F$$]$$}","10","","07",9007199254740993]`,
		`{"2":[[-1,"1",5]]}`:                               `"{C[[-B#BF]]}"`,
		`{"2":[[1,"11",5]]}`:                               `"{C[[B#DF]]}"`,
		`{"2":[[1,"` + strings.Repeat("0", 63) + `1",2]]}`: `"EggggggggggggIC"`,
	} {
		if got := new(packed.Packer).Append(nil, []byte(plain), &layout); string(got) != want {
			t.Errorf("%s packs as %s, want %s", plain, got, want)
		}
	}
}

// expectRoundTrip unpacks with the bot's decoder, which shares no code with the packer.
func expectRoundTrip(t *testing.T, p *packed.Packer, value string) {
	t.Helper()
	plain := `{"rows":[[4,"01",` + value + `]],"value":` + value + `}`
	var want, got any
	if json.Unmarshal([]byte(value), &want) != nil || json.Unmarshal([]byte(plain), &want) != nil {
		return
	}
	part := p.Append(nil, []byte(plain), &packed.Layout{Rows: "rows"})
	back, err := bot.Unpack(gjson.ParseBytes(part), "rows", nil)
	if err != nil || !json.Valid(part) || json.Unmarshal([]byte(back), &got) != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%s\npacks as %s\nand comes back as %s (%v)", plain, part, back, err)
	}
}

func randomValue(r *rand.Rand, depth int) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	text := func() string {
		return pick(`""`, `"0"`, `"1"`, `"011"`, `"110"`, `"12"`, `"a\"]\\"`, `"é😀"`, `"__proto__"`, fmt.Sprintf(`"t%d"`, r.IntN(50)))
	}
	var elements []string
	switch kind := r.IntN(4 + 2*min(depth, 2)); kind {
	case 0:
		return fmt.Sprint(r.Uint64() >> r.IntN(65))
	case 1:
		return fmt.Sprintf("%.*f", r.IntN(6), r.NormFloat64()*1000)
	case 2:
		return pick("true", "false", "null", "-0", "1E-7", "0.0", "7")
	case 3:
		return text()
	case 4:
		for range r.IntN(6) {
			elements = append(elements, text()+pick(":", " :\n")+randomValue(r, depth-1))
		}
		return "{" + strings.Join(elements, ",") + "}"
	}
	for range r.IntN(8) {
		element := randomValue(r, depth-1)
		for range 1 + r.IntN(2)*r.IntN(5) {
			elements = append(elements, element)
		}
	}
	return "[" + strings.Join(elements, pick(",", ",", ", ")) + "]"
}

func TestAnyValueComesBack(t *testing.T) {
	var p packed.Packer
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		value := randomValue(r, 3)
		if !json.Valid([]byte(value)) {
			t.Fatalf("the test made %s", value)
		}
		expectRoundTrip(t, &p, value)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add(`{"1":[0,0,0,0,-1.25,"101",{"a":null}]}`)
	f.Fuzz(func(t *testing.T, value string) { expectRoundTrip(t, new(packed.Packer), value) })
}

func TestWhoAsks(t *testing.T) {
	for _, c := range []struct {
		auth, query string
		want        bool
	}{
		{`{"encoding":"packed"}`, "", true}, {"", "packed", true}, {`{"encoding":7}`, "packed", true},
		{`{"encoding":"json"}`, "packed", false}, {`{"encoding":"utf8"}`, "", false}, {`{"encoding":{}}`, "", false}, {"", "", false},
	} {
		if got := packed.IsAsked(json.RawMessage(c.auth), c.query); got != c.want {
			t.Errorf("auth %s and query %q give %t", c.auth, c.query, got)
		}
	}
}
