package tileroom

import (
	"testing"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/runner"
)

// crowd returns a room in which players walk to and fro, and a function that runs a tick of it.
func crowd(t testing.TB, players, side int) (tick func(), bytes *int) {
	config := testConfig()
	config.TickRate, config.Maps["yard"] = 20, field("yard", side)
	config.Maps["yard"].Objects[0].Area = config.Maps["yard"].Bounds()
	s := newStepper(t, config)
	bytes = new(int)
	s.show = func(_ int64, frame link.Frame) { *bytes += len(frame.Data) }
	for i := range players {
		s.connect(int64(i + 1))
	}
	s.step()
	const period = 80 // ticks from one end and back
	ends := [...][]byte{[]byte("[10,12]"), []byte("[20,18]")}
	return func() {
		for i := range players {
			if phase := (s.world.Tick() + i) % period; phase%(period/2) == 0 {
				in := link.Input{Sequence: 1, Action: "moveTo", Value: ends[phase/(period/2)]}
				s.next.Inputs = append(s.next.Inputs, runner.Input{Character: int64(i + 1), Input: in})
			}
		}
		s.step()
		s.save(false)
	}, bytes
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	tick, bytes := crowd(t, 50, 32)
	run := func() {
		for range 160 {
			tick()
		}
	}
	for range 5 { // until every buffer has its size
		run()
	}
	*bytes = 0
	if allocations := testing.AllocsPerRun(3, run); allocations != 0 || *bytes < 1_000_000 {
		t.Errorf("160 ticks allocate %v times, and send %d bytes", allocations, *bytes/4)
	}
}

func BenchmarkTick(b *testing.B) {
	tick, _ := crowd(b, 50, 32)
	for b.Loop() {
		tick()
	}
}
