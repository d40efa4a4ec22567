package values

import (
	"encoding/json"
	"math"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type (
	base  struct{ ID, Hidden, Tie, Tagged int }
	Extra struct {
		Tie   int
		Other int `json:"Tagged"`
	}
	Absent struct{ Gone int }
	record struct {
		base
		*Extra
		*Absent
		Hidden  string
		Skipped int       `json:"-"`
		Empty   []int     `json:"empty,omitempty"`
		Zero    time.Time `json:"zero,omitzero"`
		Quoted  int64     `json:"quoted,string"`
		Next    *record   `json:"next"`
		Any     any
		private int
	}
)

func encode(t *testing.T, args ...any) string {
	t.Helper()
	m, err := Encode(nil, args)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Release()
	return string(m.JSON)
}

func agree(t *testing.T, args ...any) {
	t.Helper()
	var got, want any
	standard, _ := json.Marshal(args)
	json.Unmarshal(standard, &want)
	if err := json.Unmarshal([]byte(encode(t, args...)), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEncodeAgreesWithTheStandardLibrary(t *testing.T) {
	agree(t,
		record{base: base{1, 2, 3, 4}, Extra: &Extra{5, 6}, Hidden: "outer", Quoted: 7, Next: &record{Empty: []int{1}, Zero: time.Unix(1, 0)}, Any: &base{}, private: 1},
		map[int]bool{-1: true}, map[netip.Addr]uint8{netip.IPv6Loopback(): 1}, netip.IPv6Loopback(), (*time.Time)(nil),
		json.RawMessage(`{"a": 1}`), json.RawMessage(nil), json.Number("1e3"), [2]byte{1, 2}, nil, struct{}{},
	)
}

func FuzzScalarsAgreeWithTheStandardLibrary(f *testing.F) {
	f.Add("\"\\\x00\x1e\u2028é\xff", 1e21, float32(0.1))
	f.Add("", -3.0, float32(1e-7))
	f.Fuzz(func(t *testing.T, s string, double float64, single float32) {
		if sum := double + float64(single); !math.IsNaN(sum) && !math.IsInf(sum, 0) {
			agree(t, s, double, single)
		}
	})
}

func TestEncodeSuitsJavaScript(t *testing.T) {
	got := encode(t, struct{ List []int }{}, map[string]int(nil), math.NaN(), math.Inf(-1), []any{[]byte{1}, []byte{}})
	if want := `[{"List":[]},{},null,null,[{"_placeholder":true,"num":0},{"_placeholder":true,"num":1}]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEncodeRefuses(t *testing.T) {
	cycle, list := &record{}, []any{nil, nil}
	cycle.Next, list[0], list[1] = cycle, list, list
	for _, v := range []any{cycle, list, func() {}, map[bool]int{true: 1}, json.RawMessage("[1,")} {
		if _, err := Encode(nil, []any{v}); err == nil {
			t.Errorf("a %T was encoded", v)
		}
	}
}

func TestDecodeFindsAttachments(t *testing.T) {
	arg, data := []byte(`{"Text":"{\"_placeholder\":true}","File":{"num":0,"_placeholder":true}}`), []byte{0, 255}
	type file struct {
		Text string
		File []byte
	}
	for _, want := range []any{file{`{"_placeholder":true}`, data}, map[string]any{"Text": `{"_placeholder":true}`, "File": data}} {
		got := reflect.New(reflect.TypeOf(want))
		if err := Decode(arg, [][]byte{data}, got.Interface()); err != nil || !cmp.Equal(got.Elem().Interface(), want) {
			t.Errorf("got %v, %v; want %v", got.Elem(), err, want)
		}
	}
}
