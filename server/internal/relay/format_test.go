package relay

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var sample = Broadcast{
	Namespace: "/chat", Rooms: []string{"red"}, Except: []string{"id"}, Volatile: true,
	JSON: []byte(`[7,{"a":[1.5,null,"é"],"b":{"_placeholder":true,"num":0}}]`), Attachments: [][]byte{{0, 255}},
}

func TestRoundTrip(t *testing.T) {
	message, _ := encode("node", sample)
	uid, got, err := decode(message)
	if diff := cmp.Diff(sample, got); uid != "node" || err != nil || diff != "" {
		t.Error(uid, err, diff)
	}
}

func FuzzDecode(f *testing.F) {
	message, _ := encode("node", sample)
	for _, seed := range []string{string(message), "\xdd\xff\xff\xff\xff", "\xc9\xff\xff\xff\xff\x00", "\xc6\xff\xff\xff\xff", "\x93\xd4\x00\x00\xc0\xc0"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		if _, b, err := decode(message); err == nil && !json.Valid(b.JSON) {
			t.Errorf("decoded to %q", b.JSON)
		}
	})
}
