package recording

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/assets"
	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/world"
)

const tickTime = 50 * time.Millisecond

// crowd is the demo's village with 50 players, of whom one is sent somewhere in each tick.
type crowd struct {
	*world.World
	turn   world.Turn
	random *rand.Rand
}

func newCrowd() *crowd {
	game := must(assets.Load(assets.Demo(), assets.Collision{}))
	config := world.Config{Map: game.Maps["brookvale"], Resources: &game.Resources, Rules: builtin.Rules(&game.Resources, builtin.Edition)}
	c := &crowd{World: must(world.New(config, world.State{})), random: rand.New(rand.NewPCG(1, 2))}
	first := world.Turn{Now: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}
	for id := range int64(50) {
		first.Joins = append(first.Joins, world.Character{ID: id + 1, Traits: world.Traits{Name: fmt.Sprint("Walker ", id)}})
	}
	c.Step(first)
	c.turn = world.Turn{Now: first.Now, Inputs: []world.Input{{Action: "moveTo"}}}
	return c
}

func (c *crowd) step() world.Turn {
	c.TakeChanges()
	c.turn.Now = c.turn.Now.Add(tickTime)
	in := &c.turn.Inputs[0]
	in.Character, in.Sequence = int64(1+c.Tick()%50), c.Tick()
	in.Value = fmt.Appendf(in.Value[:0], "[%d,%d]", c.random.IntN(c.Map().Width), c.random.IntN(c.Map().Height))
	c.Step(c.turn)
	return c.turn
}

func TestARecordedTickAllocatesNextToNothing(t *testing.T) {
	folder := must(OpenFolder(t.TempDir(), 1<<30, zap.NewNop()))
	defer folder.Close()
	plain, recorded := newCrowd(), newCrowd()
	r := folder.Record(recorded.World)
	defer r.Close()
	// The least of many, since the race detector makes pools forget at random.
	without, with := math.Inf(1), math.Inf(1)
	for range 50 {
		without = min(without, testing.AllocsPerRun(1, func() { plain.step() }))
		with = min(with, testing.AllocsPerRun(1, func() { r.Stepped(recorded.step()) }))
	}
	if with > without+1 { // the text of the time
		t.Errorf("a tick allocates %v times, and %v if it is recorded", without, with)
	}
}

func TestACrashLosesAtMostASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, c := t.TempDir(), newCrowd()
		folder := must(OpenFolder(dir, 1<<30, zap.NewNop()))
		defer folder.Close()
		time.Sleep(7 * tickTime)
		r := folder.Record(c.World)
		defer r.Close()
		for range 50 {
			time.Sleep(tickTime)
			r.Stepped(c.step())
			synctest.Wait()
			written := 1
			for _, name := range must(filepath.Glob(filepath.Join(dir, "*"))) {
				written += countSteps(must(os.ReadFile(name)))
			}
			if lost := time.Duration(c.Tick()-written) * tickTime; lost >= time.Second {
				t.Fatalf("a crash in tick %d would lose %v", c.Tick(), lost)
			}
		}
	})
}

func countSteps(file []byte) int { return bytes.Count(file, []byte("\n")) - 1 }

// BenchmarkATick hands over every 20 ticks, as a room does. The writing itself is on another goroutine.
func BenchmarkATick(b *testing.B) {
	b.Run("not recorded", func(b *testing.B) {
		c := newCrowd()
		b.ReportAllocs()
		for b.Loop() {
			c.step()
		}
	})
	b.Run("recorded", func(b *testing.B) {
		folder, c := must(OpenFolder(b.TempDir(), 128<<20, zap.NewNop())), newCrowd()
		defer folder.Close()
		r := folder.Record(c.World)
		defer r.Close()
		b.ReportAllocs()
		for b.Loop() {
			if r.Stepped(c.step()); c.Tick()%int(handOverEvery/tickTime) == 0 {
				r.handOver()
			}
		}
	})
}
