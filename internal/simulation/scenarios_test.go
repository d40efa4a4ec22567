package simulation

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/storage"
)

// scene is a calm cluster of three, in which one fault is about to strike.
type scene struct {
	*tiles
	t      *testing.T
	victim *process  // it runs a room
	others []*player // those that are connected to other nodes
	before map[storage.RoomID]showing
}

// scenario runs a script against a scene.
func scenario(t *testing.T, script func(*scene)) {
	t.Parallel()
	simulate(t, newTiles, 1, 3, cures{}, func(s *tiles) {
		s.setMood(probing)
		time.Sleep(grace + time.Second) // so that rooms with nobody connected have closed
		sc := &scene{tiles: s, t: t}
		sc.arrange()
		script(sc)
	}).report(t)
}

// arrange spreads each room's players over the nodes, starting with its own. The victim has the fullest room.
func (sc *scene) arrange() {
	sc.before = sc.showings()
	occupants, most := map[storage.RoomID]int{}, 0
	for _, p := range sc.players {
		room := p.room()
		owner := sc.before[room].process
		p.openTab(sc.machines[(owner.number+occupants[room])%len(sc.machines)].current.Load())
		if occupants[room]++; occupants[room] > most {
			sc.victim, most = owner, occupants[room]
		}
	}
	time.Sleep(concurrentLogins)
	sc.others = slices.DeleteFunc(slices.Clone(sc.players), func(p *player) bool { return p.connectedTo() == sc.victim })
}

func (sc *scene) showings() map[storage.RoomID]showing {
	sc.audit.mu.Lock()
	defer sc.audit.mu.Unlock()
	return maps.Clone(sc.audit.rooms)
}

func (sc *scene) strike(begin beginning) (end func()) { return begin(sc.victim.machine, sc.dice) }

func (sc *scene) expectPlay(players []*player, within time.Duration, kinds ...progress) {
	sc.t.Helper()
	if len(players) == 0 {
		sc.t.Error("the scene has no such players")
	} else if stuck := sc.await(players, within, kinds...); stuck != nil {
		sc.t.Errorf("players %v do not play within %v", stuck, within)
	}
}

func (sc *scene) expectHealth(want inspect.Health) {
	sc.t.Helper()
	got := sc.victim.health()
	if got.UnsavedRooms = min(got.UnsavedRooms, 1); got != want {
		sc.t.Errorf("health is %+v, want %+v", got, want)
	}
}

func (sc *scene) expectNothingMoved() {
	sc.t.Helper()
	time.Sleep(10 * time.Second)
	if now := sc.showings(); !maps.Equal(now, sc.before) {
		sc.t.Errorf("the rooms were %v, and are %v", sc.before, now)
	}
}

func TestPlayersOfOtherNodesPlayWithinTwoSecondsOfAKill(t *testing.T) {
	scenario(t, func(sc *scene) {
		defer sc.strike(kill.begin)()
		sc.expectPlay(sc.others, 2*time.Second, answered)
	})
}

func TestAStoppingNodeHandsItsRoomsOver(t *testing.T) {
	scenario(t, func(sc *scene) {
		defer sc.strike(terminate.begin)()
		time.Sleep(100 * time.Millisecond)
		sc.expectPlay(sc.others, time.Second, answered)
	})
}

func TestAShortFreezeMovesNothing(t *testing.T) {
	scenario(t, func(sc *scene) {
		sc.inflict(freeze, sc.victim.machine, 3*time.Second)
		sc.expectNothingMoved()
	})
}

func TestALongFreezeCostsANodeItsRooms(t *testing.T) {
	scenario(t, func(sc *scene) {
		defer sc.strike(freeze.begin)()
		time.Sleep(time.Second)
		sc.expectPlay(sc.others, 5*time.Second, answered, gainedItem)
	})
}

func TestANodeThatIsCutOffAloneGivesItsRoomsUp(t *testing.T) {
	withoutDatabase, withoutBus := inspect.Health{CutOff: true, DatabaseFailing: true}, inspect.Health{CutOff: true, BusFailing: true}
	otherBus := fault{name: "another bus", begin: func(m *machine, _ *dice) func() {
		m.otherBus.Store(true)
		return func() { m.otherBus.Store(false) }
	}}
	for _, c := range []struct {
		fault
		inspect.Health
	}{{silentDatabase, withoutDatabase}, {refusedDatabase, withoutDatabase}, {silentBus, withoutBus}, {refusedBus, withoutBus}, {otherBus, withoutBus}} {
		t.Run(c.name, func(t *testing.T) {
			scenario(t, func(sc *scene) {
				defer sc.strike(c.begin)()
				time.Sleep(11 * time.Second)
				sc.expectHealth(c.Health)
				sc.expectPlay(sc.others, 2*time.Second, answered, gainedItem)
				showings := sc.showings()
				for _, p := range sc.others {
					if showings[p.room()].process == sc.victim {
						sc.t.Errorf("%s has not moved", p.room())
					}
				}
			})
		})
	}
}

func TestRoomsTickOnWhileTheDatabaseIsAwayForAll(t *testing.T) {
	for _, f := range []fault{silentDatabase, refusedDatabase} {
		t.Run(f.name, func(t *testing.T) {
			scenario(t, func(sc *scene) {
				end := sc.strike(everywhere(f.begin))
				for range 10 {
					time.Sleep(time.Second)
					sc.expectPlay(sc.players, 2*time.Second, answered, stepped)
				}
				sc.expectHealth(inspect.Health{DatabaseFailing: true, UnsavedRooms: 1})
				end()
				sc.expectNothingMoved()
			})
		})
	}
}

func TestRoomsTickOnWhileTheBusIsAwayForAll(t *testing.T) {
	scenario(t, func(sc *scene) {
		local := slices.DeleteFunc(slices.Clone(sc.players), func(p *player) bool { return sc.before[p.room()].process != p.connectedTo() })
		defer sc.strike(everywhere(refusedBus.begin))()
		for range 10 {
			time.Sleep(time.Second)
			sc.expectPlay(local, time.Second, answered, gainedItem)
		}
		sc.expectHealth(inspect.Health{BusFailing: true})
	})
}

func TestAStepOfTheClockStopsNobody(t *testing.T) {
	for _, by := range []time.Duration{time.Hour, -time.Hour} {
		t.Run(fmt.Sprint(by), func(t *testing.T) {
			scenario(t, func(sc *scene) {
				sc.setMood(walking)
				playOn := func() {
					for began := time.Now(); time.Since(began) < 65*time.Second; time.Sleep(5 * time.Second) {
						sc.expectPlay(sc.players, 2*time.Second, answered, stepped)
					}
				}
				correct := raise(&sc.victim.clockError, by)
				playOn()
				correct()
				playOn()
				sc.expectNothingMoved()
			})
		})
	}
}

func TestARolloutEndsWithEveryRoomOnTheNewVersion(t *testing.T) {
	scenario(t, func(sc *scene) {
		sc.version.Add(1)
		for _, m := range sc.machines {
			sc.inflict(terminate, m, 0)
			time.Sleep(100 * time.Millisecond)
			sc.expectPlay(sc.players, 4*time.Second, answered, gainedItem)
		}
		showings := sc.showings()
		for _, p := range sc.players {
			if from := showings[p.room()].origin; from.Version != 1 {
				sc.t.Errorf("player %d is still in %v", p.number, from)
			}
		}
	})
}

func TestANodeThatHasEvictedAllOthersStopsItsRoomsWhenItLosesItsNetwork(t *testing.T) {
	scenario(t, func(sc *scene) {
		var thaws []func()
		for _, m := range sc.machines {
			if m != sc.victim.machine {
				thaws = append(thaws, freeze.begin(m, sc.dice))
			}
		}
		time.Sleep(6 * time.Second)
		defer sc.strike(isolation.begin)()
		for _, thaw := range thaws {
			thaw()
		}
		time.Sleep(12 * time.Second)
		if !sc.victim.health().CutOff {
			t.Error("it does not count as cut off")
		}
	})
}
