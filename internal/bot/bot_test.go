package bot

import (
	"context"
	"errors"
	"image"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

// A 40×16 map in segments of 8, with a wall at 1,0. The player, 7, is at 2,0.
const mapInit = `[2,{"0":"yard","1":40,"2":16,"3":8,"4":7,"5":3,"6":[{"2":{"1":[1]},"3":[[7,"10001",2,"player"],[8,"00001","item"]]}]}]`

func newMirror(t testing.TB) *Mirror {
	text, _ := os.ReadFile("../../network.json")
	d, err := ParseDictionary(string(text))
	if err != nil {
		t.Fatal(err)
	}
	m := NewMirror(d)
	if err := m.Apply(mapInit); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAMirrorFollowsPackets(t *testing.T) {
	m := newMirror(t)
	err := m.Apply(`[0,{"1":16,"3":[8],"2":[[7,"1100000010",0,3,"Ada"]],"0":{"0":4,"2":[[1,5,2],[2,0,0]],"6":[[4,"blocked"]]}}]`)
	if err == nil {
		t.Error("a mask with a trailing zero was taken")
	}
	m = newMirror(t)
	if err := m.Apply(`[0,{"1":16,"3":[8],"2":[[7,"110000001",0,3,"Ada"]],"0":{"0":4,"2":[[1,5,2],[2,0,0]],"6":[[4,"blocked"]]}}]`); err != nil {
		t.Fatal(err)
	}
	got := []any{m.Self.Tile, m.Field(m.Self, "name"), len(m.Entities), m.Sequence, m.Inventory, m.Refused, m.Open(image.Pt(1, 0))}
	want := []any{image.Pt(0, 3), `"Ada"`, 1, 4, map[int][2]int{1: {5, 2}}, []Refusal{{4, "blocked"}}, false}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

var faults = map[string]string{
	`[0,{"1":2,"2":[[7,"1",3]]}]`:               "the ticks went back",
	`[0,{"1":4,"3":[9]}]`:                       "an unknown entity was removed",
	`[0,{"1":4,"2":[[9,"1",3]]}]`:               "first row is not complete",
	`[0,{"1":4,"2":[[7,"1",3,4]]}]`:             "more values than fields",
	`[0,{"1":4,"2":[[7,"11",3]]}]`:              "mask does not fit",
	`[0,{"1":4,"5":[{"0":1,"3":[[8,"1",9]]}]}]`: "came again with a segment",
	`[0,{"1":4,"5":[{"2":{"1":[2]}}]}]`:         "static part came twice",
	`[0,{"1":16,"2":[[7,"1",1]]}]`:              "stands in a wall",
	`[0,{"1":16,"2":[[8,"1",16]]}]`:             "out of view was not removed",
	`[2,{"3":8,"4":7}]`:                         "lacks the player",
}

func TestAMirrorNoticesABrokenProtocol(t *testing.T) {
	for event, want := range faults {
		if err := newMirror(t).Apply(event); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", event, err, want)
		}
	}
}

func FuzzMirror(f *testing.F) {
	f.Add(mapInit)
	for event := range faults {
		f.Add(event)
	}
	d := newMirror(f).dictionary
	f.Fuzz(func(t *testing.T, event string) {
		m := NewMirror(d)
		m.Apply(mapInit)
		if m.Apply(event) == nil && m.Self != nil && m.Entities[m.Self.ID] != m.Self {
			t.Error("the player is not among the entities")
		}
	})
}

// metronome hears 100 bytes every 50 ms, and has an input answered by the next of them.
type metronome struct {
	sequences chan int
	sent      int
	left      chan struct{}
	deaf      bool
}

func (m *metronome) Act() (int, error) {
	if m.sent++; !m.deaf {
		m.sequences <- m.sent
	}
	return m.sent, nil
}

func (m *metronome) Hear() (h Heard, err error) {
	select {
	case <-time.After(50 * time.Millisecond):
	case <-m.left:
		return h, net.ErrClosed
	}
	if h.Bytes = 100; len(m.sequences) > 0 {
		h.Handled = <-m.sequences
	}
	return h, nil
}

func (m *metronome) Leave() { close(m.left) }

func TestALoadReportsWhatItsBotsSaw(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		load := NewLoad(t.Context(), time.Second)
		defer load.Close()
		load.Add(4, 4, func(_ context.Context, n int) (Bot, error) {
			if time.Sleep(7 * time.Millisecond); n == 0 {
				return nil, errors.New("no room")
			}
			return &metronome{sequences: make(chan int, 1), left: make(chan struct{}), deaf: n == 1}, nil
		})
		load.Measure()
		time.Sleep(5*time.Second + time.Microsecond)
		r := load.Report()
		if r.Joined != 3 || int(r.Bytes+0.5) != 2000 || r.Join != (Times{7, 7}) || r.Gap != (Times{50, 50}) || r.Ack.P99 > 50 || r.Inputs < 15 {
			t.Errorf("%+v", r)
		}
		time.Sleep(2 * ackWithin)
		r = load.Report()
		if diff := cmp.Diff(map[string]int{"no room": 1, "an input had no answer within 10s": 1}, r.Errors); diff != "" || r.Playing != 2 {
			t.Errorf("%d play; %s", r.Playing, diff)
		}
	})
}
