package rooms

import (
	"bytes"
	"context"
	"slices"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/host"
)

// deafBus loses every message.
type deafBus struct{}

func (deafBus) Send(string, []byte)     {}
func (deafBus) Messages() <-chan []byte { return nil }

// seatless has a room for nobody, so a session that loses its link goes no further.
type seatless struct{ blankStore }

func (seatless) Seat(context.Context, host.Arrival) (host.Seat, error) {
	return host.Seat{}, host.ErrReplaced
}

// tape is a client that keeps its frames.
type tape struct{ frames []string }

func (t *tape) EmitRaw(frame []byte)        { t.frames = append(t.frames, string(frame)) }
func (*tape) Backlog() (int, time.Duration) { return 0, 0 }
func (*tape) Disconnect()                   {}
func (*tape) Close()                        {}

// relaying returns a peer that only the test drives, with link 1 in one of the other node's rooms.
func relaying(t *testing.T) (*peer, *tape) {
	config := testConfig()
	config.Store, config.Bus, config.Dictionary = seatless{}, deafBus{}, dictionaryFor(config.Rules)
	h := must(newHub(config))
	t.Cleanup(func() { h.Close(context.Background()) })
	p, client := newPeer(h, "other"), new(tape)
	s := &session{hub: h, client: client}
	s.link = &link{id: 1, peer: p, session: s, inputs: &s.inputs}
	p.away[1] = s.link
	return p, client
}

func numbered(number uint64, records writer) *reader {
	return &reader{rest: append(writer{}.number(number), records...)}
}

func oneFrame(frame string) writer {
	b := newBatch()
	b.add(&link{id: 1}, frameTick, 1, []byte(frame), nil)
	return b.records
}

func TestWhatFramesShareCrossesOnce(t *testing.T) {
	p, client := relaying(t)
	seen := &segment{frame: []byte(`[0,{"2":["what all see"]}]`)}
	frames := []string{string(seen.frame), `[0,{"2":["what all see"],"0":"private"}]`, `[0,{"2":["other"]}]`}
	b := newBatch()
	for _, frame := range frames {
		b.add(p.away[1], frameTick, 1, []byte(frame), seen)
	}
	p.receive(numbered(1, b.records))
	if count := bytes.Count(b.records, []byte("what all see")); count != 1 || !slices.Equal(client.frames, frames) {
		t.Errorf("the shared part crossed %d times, and the client got %q", count, client.frames)
	}
}

func TestNoFrameFollowsALostMessage(t *testing.T) {
	p, client := relaying(t)
	p.receive(numbered(1, oneFrame("first")))
	p.receive(numbered(3, oneFrame("third")))
	p.hub.Close(t.Context())
	if !slices.Contains(client.frames, "first") || slices.Contains(client.frames, "third") || len(p.away) > 0 {
		t.Errorf("the client got %q, and %d links are left", client.frames, len(p.away))
	}
}

func FuzzMessage(f *testing.F) {
	join := writer{}.int(recordJoin).number(2).number(7).number(1).text("yard").int(1).text("token")
	for _, records := range []writer{
		join.int(recordInput).number(2).int(1).text("moveTo").text("").text("[2,2]").int(recordEnd).number(2).int(int(left)),
		writer{}.int(recordBase).text("[0,{}]").int(recordFrame).number(1).int(int(frameMapInit)).int(1).int(1).int(4).text("}]"),
		writer{}.int(recordDismissal).number(1).text(string(kicked)).int(recordReset),
		writer{}.int(recordQuestion).number(1).text(`{"room":{"map":"yard","instance":1}}`).int(recordAnswer).number(1).text("{}"),
	} {
		f.Add([]byte(records))
		f.Add([]byte(records[:len(records)-2]))
	}
	f.Fuzz(func(t *testing.T, records []byte) {
		p, _ := relaying(t)
		r := numbered(1, records)
		p.receive(r)
		if links := len(p.away) + len(p.guests); r.broken && links > 0 {
			t.Errorf("%d links outlived a message that cannot be read", links)
		}
	})
}
