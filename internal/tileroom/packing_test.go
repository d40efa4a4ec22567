package tileroom

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/world"
)

// expectSame holds a mirror of packed frames to one of their JSON. Every test's even characters get those.
func expectSame(t testing.TB, packed, plain *bot.Mirror) {
	t.Helper()
	told := func(m *bot.Mirror) []any {
		return []any{
			m.Map, m.Bounds, m.Self, m.Tick, m.Entities, m.Token, m.Closed, m.Sequence, m.Inventory, m.Equipment,
			m.Medals, m.Data, m.Balances, m.Vars, m.Channels, m.Messages, m.Refused, m.Events(),
		}
	}
	if !reflect.DeepEqual(told(packed), told(plain)) {
		t.Fatalf("packed frames give\n%+v\n%sand their JSON gives\n%+v\n%s", told(packed), describeMirror(packed), told(plain), describeMirror(plain))
	}
}

func TestBothFormsGiveOneMirrorWhateverIsExported(t *testing.T) {
	for _, exports := range []string{`"direction","mood","type","y","x"`, `"x","y","direction"`, `"type","x","y"`, `"type"`} {
		t.Run(exports, func(t *testing.T) {
			p := newPlay(t, 1)
			p.stepper = newStepperWith(t, p.game.config, `{"game":{"entities":"rows","tick":"a \"tick\""},"entity":{"exports":[`+exports+`]}}`)
			compared := 0
			p.run(func(m *player) {
				if m.packed {
					compared += len(p.clients[m.character].Entities)
				}
			})
			if compared < 1000 {
				t.Errorf("only %d rows were compared", compared)
			}
		})
	}
}

func TestAPackedWalkIsADigitForEachStep(t *testing.T) {
	config := testConfig()
	config.TickRate = 5 // a step in every tick
	s := newStepper(t, config)
	c := s.join(2)
	var frames []string
	s.show = func(_ int64, frame link.Frame) { frames = append(frames, string(frame.Data)) }
	s.step()
	c.send("moveTo", "[3,3]")
	for range 6 {
		s.step()
	}
	want := []string{`[0,"EMC[DD]","{A{AB}}",3]`, `[0,"F"]`, `[0,"H"]`, `[0,"F"]`, `[0,"EJDA"]`}
	if !slices.Equal(frames, want) {
		t.Errorf("got %q, want %q", frames, want)
	}
}

func TestEachFormIsEncodedOnceForThoseWhoSeeTheSame(t *testing.T) {
	config := testConfig()
	config.Rules.OnTick(func(w *world.World) { w.Announce(world.Event{Kind: "chat", Text: fmt.Sprint("tick ", w.Tick())}) })
	s := newStepper(t, config)
	for character := range int64(6) {
		s.connect(1 + character)
	}
	s.step()
	shared := map[*byte]string{}
	s.show = func(_ int64, frame link.Frame) { shared[&frame.Shared[0]] = string(frame.Shared) }
	s.clients[1].send("stop", "1")
	s.clients[2].send("stop", "1")
	s.step()
	forms := slices.Sorted(maps.Values(shared))
	if len(forms) != 2 || !strings.Contains(forms[0], "tick 2") || !strings.Contains(forms[1], "tick 2") {
		t.Errorf("six players share %q", forms)
	}
}
