package digest

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func TestZeroFieldsAtTheEndChangeNothing(t *testing.T) {
	row := Fields{}.Int(7)
	longer := row.Int(0).Bool(false).Text("").Bytes(nil).Float(math.Copysign(0, -1)).Uint(Numbers([]int{})).Uint(Fields{}.Int64(0).Sum())
	if longer.Sum() != row.Sum() {
		t.Errorf("%x became %x", row.Sum(), longer.Sum())
	}
}

func TestEveryByteAndItsPlaceCount(t *testing.T) {
	seen := map[uint64]string{}
	for length := range 26 {
		texts := []string{strings.Repeat("\x00", length)}
		for i := range length {
			texts = append(texts, texts[0][:i]+"\x01"+texts[0][i+1:])
		}
		for _, text := range texts {
			sum := Fields{}.Text(text).Sum()
			if other, taken := seen[sum]; taken {
				t.Errorf("%q is like %q", text, other)
			}
			seen[sum] = text
		}
	}
}

func FuzzJSONIsDigestedAsItIsWritten(f *testing.F) {
	for _, seed := range []string{`1`, ` 1`, "[1,\r\n\t2]", `{"a b": "<"}`, `">"`, `"&"`, `["\" ","\\", 1]`, `["\"", 1]`, "\"\u2028\"", "\"\u2029\"", `"€"`} {
		f.Add([]byte(seed))
	}
	f.Add([]byte(nil))
	f.Fuzz(func(t *testing.T, value []byte) {
		written, err := json.Marshal(json.RawMessage(value))
		if err == nil && (Fields{}.JSON(value) != Fields{}.Bytes(written)) {
			t.Errorf("%q is not digested as %q", value, written)
		}
	})
}
