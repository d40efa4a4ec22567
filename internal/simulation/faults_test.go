package simulation

import (
	"fmt"
	"time"

	"github.com/tilewire/tilewire/internal/clock"
)

// fault is something that can befall a machine. Faults may overlap.
type fault struct {
	name    string
	longest time.Duration
	begin   beginning
}

// beginning starts a fault, whose size it may leave to the dice, and returns what ends it.
type beginning func(m *machine, d *dice) (end func())

var (
	kill = fault{"kill -9", 8 * time.Second, func(m *machine, _ *dice) func() {
		return m.stop(func(p *process) { p.kill() })
	}}
	terminate = fault{"SIGTERM", 8 * time.Second, func(m *machine, _ *dice) func() {
		return m.stop(func(p *process) { p.terminate() })
	}}
	freeze      = fault{"freeze", 9 * time.Second, func(m *machine, _ *dice) func() { return m.frozen.shut() }}
	frozenLogin = fault{"freeze during a login", 9 * time.Second, freezeDuringLogin}

	silentDatabase  = fault{"silent database", 15 * time.Second, silence(toDatabase)}
	refusedDatabase = fault{"refusing database", 15 * time.Second, refuse(toDatabase)}
	silentBus       = fault{"silent bus", 15 * time.Second, silence(toBus)}
	refusedBus      = fault{"refusing bus", 15 * time.Second, refuse(toBus)}
	isolation       = fault{"no network", 15 * time.Second, together(silence(toDatabase), silence(toBus), silence(toPeers))}

	databaseOutage = fault{"database away for all", 12 * time.Second, everywhere(either(silence(toDatabase), refuse(toDatabase)))}
	busOutage      = fault{"bus away for all", 12 * time.Second, everywhere(either(silence(toBus), refuse(toBus)))}

	lostMessages = fault{"lost messages", 10 * time.Second, lose(toBus)}
	lateMessages = fault{"late messages", 10 * time.Second, delay(toBus, 2*time.Second)}
	lostReplies  = fault{"commits whose replies are lost", 10 * time.Second, lose(toDatabase)}
	farDatabase  = fault{"far database", 10 * time.Second, delay(toDatabase, time.Second)}
	slowSaves    = fault{"slow saves", 15 * time.Second, func(m *machine, d *dice) func() {
		return raise(&m.saveDelay, d.between(100*time.Millisecond, 7*time.Second))
	}}

	clockStep = fault{"clock step", clock.StepPatience + 20*time.Second, func(m *machine, d *dice) func() {
		return raise(&m.clockError, pick(d, []time.Duration{-time.Hour, -3 * time.Second, 3 * time.Second, time.Hour}))
	}}
	rollout = fault{"rolling update", time.Second, rollOut}
)

var allFaults = []fault{
	kill, terminate, freeze, frozenLogin, silentDatabase, refusedDatabase, silentBus, refusedBus, isolation,
	databaseOutage, busOutage, lostMessages, lateMessages, lostReplies, farDatabase, slowSaves, clockStep, rollout,
}

type route func(*machine) *line

func toDatabase(m *machine) *line { return &m.toDatabase }
func toBus(m *machine) *line      { return &m.toBus }
func toPeers(m *machine) *line    { return &m.toPeers }

func silence(r route) beginning {
	return func(m *machine, _ *dice) func() { return r(m).silence.shut() }
}

func refuse(r route) beginning {
	return func(m *machine, _ *dice) func() { return raise(&r(m).refusals, 1) }
}

func lose(r route) beginning {
	return func(m *machine, d *dice) func() { return raise(&r(m).loss, 1+d.below(40)) }
}

func delay(r route, most time.Duration) beginning {
	return func(m *machine, d *dice) func() { return raise(&r(m).delay, d.between(10*time.Millisecond, most)) }
}

func either(choices ...beginning) beginning {
	return func(m *machine, d *dice) func() { return pick(d, choices)(m, d) }
}

func together(all ...beginning) beginning {
	return func(m *machine, d *dice) func() {
		return beginEach(all, func(begin beginning) func() { return begin(m, d) })
	}
}

func everywhere(begin beginning) beginning {
	return func(m *machine, d *dice) func() {
		return beginEach(m.sim.machines, func(m *machine) func() { return begin(m, d) })
	}
}

func beginEach[T any](all []T, begin func(T) (end func())) (end func()) {
	var ends []func()
	for _, one := range all {
		ends = append(ends, begin(one))
	}
	return func() {
		for _, end := range ends {
			end()
		}
	}
}

// freezeDuringLogin has a player open a tab on a machine as it freezes, and later one on another.
func freezeDuringLogin(m *machine, d *dice) (end func()) {
	sim, openTab, thaw := m.sim, m.sim.anyPlayer(d), m.frozen.shut()
	if openTab == nil {
		return thaw
	}
	openTab(m.current.Load())
	time.Sleep(concurrentLogins)
	openTab(sim.machines[(m.number+1)%len(sim.machines)].current.Load())
	return thaw
}

// rollOut replaces the nodes one by one with the next version of the game. It ends when all have been told to stop.
func rollOut(m *machine, d *dice) (end func()) {
	m.sim.version.Add(1)
	for _, each := range m.sim.machines {
		each.stop(func(p *process) { p.terminate() })()
		time.Sleep(d.between(time.Second, 3*time.Second))
	}
	return func() {}
}

// incident is a fault in a schedule.
type incident struct {
	fault
	machine   int
	at, lasts time.Duration
}

func (i incident) String() string {
	return fmt.Sprintf("%7.3f  %s on %c for %v", i.at.Seconds(), i.name, 'a'+i.machine, i.lasts)
}

// newSchedule picks faults that overlap more often than not.
func newSchedule(d *dice, from []fault, machines, count int) (schedule []incident) {
	var at time.Duration
	for range count {
		at += d.between(0, 8*time.Second)
		f := pick(d, from)
		schedule = append(schedule, incident{fault: f, machine: d.below(machines), at: at, lasts: d.between(50*time.Millisecond, f.longest)})
	}
	return schedule
}
