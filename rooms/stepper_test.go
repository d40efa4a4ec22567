package rooms

import (
	"context"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

// blankStore has a new character for every id, and forgets what it is given.
type blankStore struct {
	host.Store
	saved func(*world.Save)
}

func (blankStore) Node() string                                  { return "alone" }
func (blankStore) Failure() error                                { return nil }
func (blankStore) Occupied(context.Context) ([]host.Room, error) { return nil, nil }
func (blankStore) Release(context.Context, host.Lease) error     { return nil }

func (blankStore) Open(_ context.Context, room host.Room) (host.Lease, world.State, error) {
	return host.Lease{Room: room}, world.State{Checkpoint: []byte(`{"chance":1}`)}, nil // so that every run has the same luck
}

func (blankStore) Enter(_ context.Context, _ host.Lease, character int64) (world.Character, int64, error) {
	return world.Character{ID: character}, 0, nil
}

func (s blankStore) Save(_ context.Context, _ host.Lease, _ int64, save *world.Save) error {
	if s.saved != nil {
		s.saved(save)
	}
	return nil
}

// screen is a client that is never behind.
type screen struct{ show func(event []byte) }

func (s screen) EmitRaw(event []byte)        { s.show(event) }
func (screen) Backlog() (int, time.Duration) { return 0, 0 }
func (screen) Disconnect()                   {}
func (screen) Close()                        {}

// linkTo returns a character's link to the yard, over which each event is shown.
func linkTo(h *Hub, character int64, show func(event []byte)) *link {
	s := &session{hub: h, client: screen{show}, started: true}
	s.link = &link{seat: host.Seat{Character: character, Room: host.Room{Map: "yard", Instance: 1}}, inputs: &s.inputs, session: s}
	return s.link
}

// stepper runs one room tick by tick, on the test's own goroutine.
type stepper struct {
	*room
	now        time.Time
	dictionary *bot.Dictionary
}

func newStepper(t testing.TB, config host.Config) *stepper {
	config.Store, config.Dictionary = blankStore{}, dictionaryFor(config.Rules)
	s := &stepper{
		room: newRoom(must(newHub(config)), host.Room{Map: "yard", Instance: 1}), now: time.Now(),
		dictionary: must(bot.ParseDictionary(string(config.Dictionary.JSON()))),
	}
	t.Cleanup(func() { s.hub.Close(context.Background()) })
	if err := s.open(); err != nil {
		t.Fatal(err)
	}
	s.nextCheckpoint = s.now.Add(time.Hour)
	return s
}

// hearStore lets the answers of the store in.
func (s *stepper) hearStore() {
	s.waits.Wait()
	s.readMail()
}

func (s *stepper) step() {
	s.now = s.now.Add(s.hub.period)
	s.tick(s.now)
}

func (s *stepper) input(action, value string) []byte {
	return []byte(s.dictionary.Input(1, action, value))
}

// crowd returns a room in which players walk to and fro, and a function that runs a tick of it.
func crowd(t testing.TB, players, side int) (tick func(), bytes *int) {
	config := testConfig()
	config.TickRate, config.Maps["yard"] = 20, field("yard", side)
	config.Maps["yard"].Objects[0].Area = config.Maps["yard"].Bounds()
	s := newStepper(t, config)
	bytes = new(int)
	var links []*link
	for i := range players {
		links = append(links, linkTo(s.hub, int64(i+1), func(event []byte) { *bytes += len(event) }))
		s.admit(links[i])
	}
	s.hearStore()
	s.step()
	const period = 80 // ticks from one end and back
	ends := [...][]byte{s.input("moveTo", "[10,12]"), s.input("moveTo", "[20,18]")}
	return func() {
		for i, l := range links {
			if phase := (s.world.Tick() + i) % period; phase%(period/2) == 0 {
				l.session.read(ends[phase/(period/2)])
			}
		}
		s.step()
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
