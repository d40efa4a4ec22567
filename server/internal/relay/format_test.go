package relay

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tilewire/tilewire/internal/wire"
)

var sample = Broadcast{
	Namespace: "/chat", Rooms: []string{"red"}, Except: []string{"id"}, Volatile: true,
	JSON: []byte(`[7,{"z":[1.5,null,"é<",9007199254740993],"b":{"_placeholder":true,"num":0}}]`), Attachments: [][]byte{{0, 255}},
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

func TestRequestsThatAreRefused(t *testing.T) {
	for _, message := range []string{
		``, `{`, `{}`, `{"type":8}`, "{\"type\":6,\"data\":[\"\xff\"]}", `{"type":6}`, `{"type":7,"opts":{},"packet":{"data":{}}}`,
		`{"type":4,"sid":"someone"}`, `{"type":4,"opts":null}`, `{"type":4,"opts":{"rooms":"red"}}`, // none of them may disconnect everyone
	} {
		if q, err := decodeRequest([]byte(message)); err == nil {
			t.Errorf("%s was read as %+v", message, q)
		}
	}
}

func FuzzDecodeRequest(f *testing.F) {
	ask, _ := wire.Pack(nil, []byte(`{"type":7,"requestId":"a","opts":{"rooms":[1,"b"],"flags":{"timeout":1e99}},"packet":{"data":`+string(sample.JSON)+`}}`), sample.Attachments)
	for _, seed := range []string{string(ask), `{"type":6,"data":["a",1]}`, `{"type":2,"opts":{"except":[null]},"rooms":["red"]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		q, err := decodeRequest(message)
		if err == nil && (q.Kind == Ask && q.Timeout <= 0 || (q.Kind == Ask || q.Kind == ServerEvent) && !json.Valid(q.JSON)) {
			t.Errorf("decoded to %+v", q)
		}
	})
}
