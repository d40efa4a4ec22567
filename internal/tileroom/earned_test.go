package tileroom

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tilewire/tilewire/world"
)

// heard lists the kinds of the events that a client was sent since it was last asked, with a list for each frame that has any.
func (c *client) heard() string {
	d := c.room.game.config.Dictionary
	var frames [][]string
	for _, frame := range c.frames {
		var kinds []string
		for _, event := range gjson.Get(frame, "1."+d.Text("game.events")).Array() {
			for _, kind := range []string{"damage", "death", "medal", "chat"} {
				if event.Get(d.Text("event.kind")).String() == d.Text("eventKind."+kind) {
					kinds = append(kinds, kind)
				}
			}
		}
		if kinds != nil {
			frames = append(frames, kinds)
		}
	}
	c.frames = nil
	return fmt.Sprint(frames)
}

func (c *client) killRat() string { return c.do("attack", strconv.Itoa(c.sees("monster")[0])) }

func TestAKillIsAnnouncedOnlyOnceItIsStored(t *testing.T) {
	s := newStepper(t, testConfig(ratHole))
	ada, bo := s.join(1), s.join(2)
	ada.do("mint", "1")
	s.beginSave(false) // this one lacks the kill
	ada.killRat()
	bo.do("chat", `"well struck"`)
	s.finishSave()
	s.step()
	s.beginSave(false)
	late := s.join(3)
	expect(t, "before the save", bo.heard(), "[[damage] [chat]]")
	expect(t, "rats and medals", [3]int{len(bo.sees("monster")), len(late.sees("monster")), len(ada.Medals)}, [3]int{1, 1, 0})

	s.finishSave()
	s.step()
	expect(t, "after the save", bo.heard(), "[[death medal]]")
	expect(t, "rats, medals and loot", [3]int{len(late.sees("monster")), len(ada.Medals), len(ada.sees("item"))}, [3]int{0, 1, 1})
}

func TestAnAnnouncedKillOutlastsACrash(t *testing.T) {
	for name, change := range map[string]func(*Config){
		"a monster of the map": func(c *Config) { c.Maps["yard"] = field("yard", 8, ratHole) },
		"one that a rule made": func(c *Config) {
			c.Rules.OnJoin(func(w *world.World, player *world.Entity) { w.Spawn(rat, player.Tile(), world.Origin{}, 1, 1) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			config := testConfig()
			// With no loot and no medal, nothing but the kill asks for a save.
			config.Resources.Medals, config.Resources.Monsters[rat] = nil, world.Record[world.Monster]{Fields: world.Monster{Health: 1, Behaviour: "none"}}
			change(&config)
			s := newStepper(t, config)
			ada := s.join(1)
			s.save(true)
			ada.killRat()
			s.run(s.period)
			expect(t, "events", ada.heard(), "[[damage] [death]]")
			s.reopen()
			expect(t, "rats", len(s.join(1).sees("monster")), 0)
			expect(t, "the kill count is stored", strings.Contains(string(s.db.characters[1].Traits), `"tilewire.kills.0":1`), true)
		})
	}
}

func TestAVictimThatRulesLeaveLyingIsShownDeadOnceThatIsStored(t *testing.T) {
	config := testConfig()
	builtIn := config.Rules
	config.Rules = &world.Rules{Inputs: builtIn.Inputs}
	config.Rules.OnJoin(func(w *world.World, player *world.Entity) {
		player.SetMaxHealth(1)
		player.SetHealth(1)
		w.Spawn(rat, player.Tile(), world.Origin{}, 1, 1)
	})
	s := newStepper(t, config)
	ada := s.join(1)
	health := func(c *client) string { return c.Field(c.Entities[c.sees("monster")[0]], "health") }
	s.save(true)
	ada.killRat()
	expect(t, "its health before the save", health(ada), "1")
	s.run(s.period)
	expect(t, "after it", health(ada), "")
	s.reopen()
	expect(t, "after a crash", health(s.join(1)), "")
}

func TestADeathThatEarnsNothingIsNotDelayed(t *testing.T) {
	ada := newStepper(t, testConfig()).join(1)
	ada.do("die", "1")
	expect(t, "events", ada.heard(), "[[damage death]]")
}

func TestAKillerCanLeaveInTheStepOfItsKill(t *testing.T) {
	s := newStepper(t, testConfig(ratHole))
	ada, bo := s.join(1), s.join(2)
	s.next.Leaves = []int64{1}
	ada.killRat()
	expect(t, "before the save", bo.heard(), "[[damage]]")
	s.run(s.period)
	expect(t, "after it", bo.heard(), "[[death medal]]")
}

func TestAMedalThatARuleAnnouncesWaitsForACheckpoint(t *testing.T) {
	config := testConfig()
	config.Rules.OnJoin(func(w *world.World, player *world.Entity) {
		w.Announce(world.Event{Kind: "medal", Target: player.ID()})
	})
	s := newStepper(t, config)
	ada := s.join(1)
	s.run(time.Second)
	expect(t, "events", ada.heard(), "[[medal]]")
	expect(t, "a checkpoint has the player", strings.Contains(string(s.db.checkpoint), `"character":1`), true)
}
