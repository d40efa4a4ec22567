package simulation

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/roomtypes"
	"github.com/tilewire/tilewire/internal/storage"
)

const (
	grace       = 5 * time.Second
	roomSize    = 4
	stopTimeout = 10 * time.Second
)

// machine runs one process after another, as a container that is always restarted does.
type machine struct {
	sim    *simulation
	number int
	name   string // its address

	toDatabase, toBus, toPeers line
	frozen                     gate
	clockError                 atomic.Int64 // a time.Duration
	saveDelay                  atomic.Int64 // a time.Duration
	otherBus                   atomic.Bool  // it is set up with another Redis than the rest
	down                       gate         // keeps the next process from starting

	current atomic.Pointer[process] // nil unless one is listening
}

func (m *machine) supervise(ctx context.Context) {
	for life := 1; m.down.pass(ctx) == nil; life++ {
		p := &process{machine: m, id: fmt.Sprintf("%s-%06d", m.name, life), version: int(m.sim.version.Load())}
		p.alive, p.kill = context.WithCancel(context.Background())
		p.serving, p.terminate = context.WithCancel(p.alive)
		unhook := context.AfterFunc(ctx, p.terminate)
		p.run()
		unhook()
		sleep(ctx, 100*time.Millisecond)
	}
}

// stop signals the machine's process, if it has one, and keeps the next from starting.
func (m *machine) stop(signal func(*process)) (restart func()) {
	restart = m.down.shut()
	if p := m.current.Load(); p != nil {
		signal(p)
	}
	return restart
}

// process is one life of a node.
type process struct {
	*machine
	id      string
	version int // of its game

	alive, serving  context.Context
	kill, terminate context.CancelFunc

	member *cluster.Member
	hub    *hub.Hub
	game   roomtypes.Game // nil in the tile world
}

// run wires a node up as package node does, and returns when it has exited.
func (p *process) run() {
	defer p.kill()
	log := p.sim.log.Named(p.id)
	noteClock := func(_ time.Duration, followed bool) {
		if followed && time.Duration(p.clockError.Load()).Abs() > time.Minute {
			p.sim.clockWasFarOff.Store(true)
		}
	}
	noteClock(0, true)
	clk := clock.New(p, noteClock)
	retrier := &storage.Retrier{Clock: clk, Log: log}
	store, bus := newStore(p), p.sim.redis.connect(p)
	profile, startHub := p.sim.load(p, store, log)
	profile.Address, profile.Content = p.name, fmt.Sprint(p.version)

	var err error
	p.member, err = cluster.Join(p.serving, cluster.Config{
		Profile: profile, Store: store, Retrier: retrier, Bus: bus, Probe: p.probe, Stop: func(error) { p.terminate() }, Clock: clk, Log: log,
	})
	if err != nil {
		return
	}
	p.hub = startHub(hub.Config{Member: p.member, Store: store, Retrier: retrier, Bus: bus, Clock: clk, Monitor: p.sim.audit, Log: log})
	p.current.Store(p)
	log.Info("started", zap.Int("version", p.version))

	<-p.serving.Done()
	p.wake()
	p.current.Store(nil)
	ctx, cancel := context.WithTimeout(p.alive, stopTimeout)
	defer cancel()
	closing, leaving := p.hub.Close(ctx), p.member.Leave(p.alive) // a killed process only frees its goroutines: it can reach nothing
	if p.alive.Err() == nil {
		log.Info("stopped", zap.Errors("errors", []error{closing, leaving}))
		bus.flush()
	}
}

// wake waits while the machine is frozen, and reports whether the process still lives. Every timer
// and everything from the network waits for it, so a frozen process has nothing to run.
func (p *process) wake() bool { return p.frozen.pass(p.alive) == nil }

// Read implements clock.Source.
func (p *process) Read() (wall, monotonic time.Time) {
	now := time.Now()
	return now.Round(0).Add(time.Duration(p.clockError.Load())), now
}

// After implements clock.Source.
func (p *process) After(d time.Duration) <-chan time.Time {
	fired := make(chan time.Time, 1)
	p.AfterFunc(d, func() { fired <- time.Now() })
	return fired
}

func (p *process) AfterFunc(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		p.wake()
		f()
	})
}

// probe stands in for a request to another node's /readyz.
func (p *process) probe(ctx context.Context, address, asker string) (sharesOutage bool, err error) {
	defer p.wake()
	other := p.sim.machines[address[0]-'a'].current.Load()
	if other == nil {
		return false, errRefused
	}
	_, _, _ = p.toPeers.cross(ctx, time.Now()), other.toPeers.cross(ctx, time.Now()), other.frozen.pass(ctx) // ctx has their error
	return p.sim.without.outageCheck || other.member.SharesOutage(asker), ctx.Err()
}

func (p *process) health() inspect.Health {
	answer, _ := p.hub.Ask(p.alive, p.id, inspect.Question{HealthOnly: true}) // a node can always ask itself
	return answer.Health
}
