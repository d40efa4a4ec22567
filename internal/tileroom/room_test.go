package tileroom

import (
	"fmt"
	"image"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/world"
)

func TestASlowDatabaseDelaysOnlyTheReceipt(t *testing.T) {
	s := newStepper(t, testConfig())
	ada, bo := s.join(1), s.join(2)
	ada.do("mint", "3")
	s.run(s.period)

	ada.do("drop", "[1,2]")
	s.beginSave(false)
	ada.do("moveTo", "[3,1]")
	for range 30 {
		s.step()
	}
	expect(t, "where Bo sees Ada", bo.Entities[ada.Self.ID].Tile.X, 3)
	expect(t, "coins and drops before the save", [2]int{ada.coins(), len(bo.sees("item"))}, [2]int{3, 0})
	s.run(s.period)
	expect(t, "coins and drops after it", [2]int{ada.coins(), len(bo.sees("item"))}, [2]int{1, 1})
	expect(t, "Bo's slots", len(bo.Inventory), 0)
}

func TestAFailingDatabaseRefusesItemInputsAndLosesNothing(t *testing.T) {
	s := newStepper(t, testConfig())
	c := s.join(1)
	c.do("mint", "3")
	s.beginSave(false)
	s.next.CannotSave = true
	if drop, walk := c.do("drop", "[1,1]"), c.do("moveTo", "[2,1]"); drop != "unavailable" || walk != "" || c.coins() != 0 {
		t.Errorf("the drop got %q and the walk %q, with %d coins told", drop, walk, c.coins())
	}
	s.run(s.period)
	expect(t, "coins", c.coins(), 3)
}

func TestAPortalDepartsAPlayerInTheStepThatRemovesIt(t *testing.T) {
	s := newStepper(t, testConfig(world.Object{Class: "portal", Area: image.Rect(2, 1, 3, 2), Properties: world.Properties{"map": "cave"}}))
	ada, bo := s.join(1), s.join(2)
	id := ada.Self.ID
	ada.do("mint", "1")
	ada.do("moveTo", "[2,1]")
	for range 15 {
		s.step()
		expect(t, "departed once it is gone", len(s.departed) == 1, bo.Entities[id] == nil)
	}
	expect(t, "an input on the way", ada.do("stop", "1"), "unavailable")
	s.save(false)
	stored := s.db.characters[1]
	expect(t, "its rows", fmt.Sprint(string(stored.Place), stored.Items), `{"map":"cave"}[{false 1 1 1 }]`)
	expect(t, "the players left", len(s.players), 1)
	expect(t, "its coins when it is back", s.join(1).coins(), 1)
}

func TestACharacterCanComeAndGoInOneTurn(t *testing.T) {
	s := newStepper(t, testConfig())
	leaver, dropper := s.connect(1), s.connect(2)
	s.next.Leaves, s.next.Drops = []int64{1}, []int64{2}
	s.step()
	s.step()
	expect(t, "departed", fmt.Sprint(s.departed), "[1]")
	expect(t, "frames", len(leaver.frames)+len(dropper.frames), 0)
	s.save(false)
	expect(t, "the leaver's traits", string(s.db.characters[1].Traits), `{"health":100,"maxHealth":100,"speed":5}`)
	expect(t, "players seen on resuming", len(s.join(2).sees("player")), 1)
}

func TestARoomOpensWithTheCharactersThatItsCheckpointLacks(t *testing.T) {
	s := newStepper(t, testConfig())
	expect(t, "a new room ran before", s.LastRan().IsZero(), true)
	s.join(1)
	s.save(true)
	s.join(2)
	s.reopen()
	expect(t, "when it last ran", s.LastRan(), epoch)
	expect(t, "players", len(s.join(1).sees("player")), 2)
}

func TestALinkGetsItsTokenOnceAndKeepsSequencesOnlyIfResumed(t *testing.T) {
	s := newStepper(t, testConfig())
	c := s.connect(1)
	s.next.Connects[0].Token = "guest_secret"
	s.step()
	c.do("resync", "1")
	expect(t, "map inits", c.MapInits, 2)
	expect(t, "the token in the first private state", strings.Contains(c.frames[1], "guest_secret"), true)
	expect(t, "tokens", strings.Count(fmt.Sprint(c.frames), "guest_secret"), 1)

	c = s.connect(1)
	s.next.Connects[0].Resumed = true
	s.step()
	expect(t, "the resumed sequence", c.Sequence, 1)
	expect(t, "a new connection's", s.join(1).Sequence, 0)
}

func TestARefusedInputIsOnlyAnswered(t *testing.T) {
	s := newStepper(t, testConfig())
	c := s.join(1)
	c.send("mint", "1")
	s.next.Inputs[0].Refusal = link.TooFast
	s.run(3 * s.period)
	expect(t, "the answer", fmt.Sprint(c.Sequence, c.refused, c.coins()), "1 map[1:too-fast] 0")
	expect(t, "refusals counted", s.counts.refused, 1)
	expect(t, "bytes counted", s.counts.sent, len(strings.Join(c.frames, "")))
}

func TestEndlessResyncsGetOneMapInitASecond(t *testing.T) {
	s := newStepper(t, testConfig())
	c := s.join(1)
	for range 3 * time.Second / s.period {
		c.do("resync", "1")
	}
	expect(t, "map inits", c.MapInits, 1+3)
}

func TestPlayersOfASegmentShareOneSlice(t *testing.T) {
	s := newStepper(t, testConfig())
	ada, _ := s.join(1), s.join(3)
	var frames []link.Frame
	s.show = func(_ int64, frame link.Frame) { frames = append(frames, frame) }
	ada.do("chat", `"hello"`)
	private, plain := frames[0], frames[1]
	expect(t, "the frame with no private part", string(plain.Data), string(plain.Shared)+"}]")
	expect(t, "the start of the other", &private.Shared[0], &plain.Shared[0])
}

func TestAHiddenDropIsInNoneOfThePlayersBytes(t *testing.T) {
	const secret = 987654
	config := testConfig()
	config.Rules.Inputs["hideFrom"] = func(w *world.World, player *world.Entity, v world.Value) world.Refusal {
		id, _ := v.Int()
		w.Drop(world.Drop{Stack: world.Stack{Item: secret, Count: 1}, Tile: player.Tile(), HiddenFrom: []*world.Entity{w.Entity(id)}})
		return world.OK
	}
	s := newStepper(t, config)
	ada, bo := s.join(1), s.join(2)
	ada.do("hideFrom", strconv.Itoa(bo.Self.ID))
	s.run(s.period)
	bo.do("resync", "1")
	expect(t, "Ada is told", strings.Contains(fmt.Sprint(ada.frames), strconv.Itoa(secret)), true)
	expect(t, "Bo is told", strings.Contains(fmt.Sprint(bo.frames), strconv.Itoa(secret)), false)
}

func TestAPanickingHookIsCountedAndLoggedOnceASecond(t *testing.T) {
	config := testConfig()
	config.Rules.OnTick(func(*world.World) { panic("the curse strikes") })
	s := newStepper(t, config)
	c := s.join(1)
	c.do("moveTo", "[2,1]")
	s.run(time.Second)
	logged := s.logs.FilterMessage("a game rule panicked").All()
	expect(t, "tile, count and log lines", [3]int{c.Self.Tile.X, s.counts.panics, len(logged)}, [3]int{2, 52, 2})
	fields := logged[0].ContextMap()
	if text := fmt.Sprint(fields["error"]); fields["room"] != "yard#1" || !strings.Contains(text, "the curse strikes") || !strings.Contains(text, "room_test.go") {
		t.Errorf("the log lacks the room, the cause or the stack: %v", fields)
	}
}

func TestOnlyAReplacedMapOutdatesItsRooms(t *testing.T) {
	s := newStepper(t, testConfig())
	cave := field("cave", 4)
	cave.Objects = nil
	s.game.SetMaps(map[string]*world.Map{"cave": cave})
	expect(t, "offers", fmt.Sprint(s.game.Offers()), "[{cave false 0} {yard true 0}]")
	expect(t, "outdated by another map", s.Outdated(), false)
	s.game.SetMaps(map[string]*world.Map{"yard": field("yard", 4)})
	expect(t, "outdated by its own", s.Outdated(), true)
}

func TestDrawGivesWallsOnlyIfAsked(t *testing.T) {
	config := testConfig()
	config.Maps["yard"] = field("yard", 4, ratHole)
	config.Maps["yard"].Blocked[9] = true
	s := newStepper(t, config)
	s.join(7)
	var with, without inspect.Picture
	s.Draw(&with, true)
	s.Draw(&without, false)
	expect(t, "the picture", fmt.Sprintf("%d %v %v %v", with.Width, with.Blocked, without.Blocked, with.Entities), "4 [0 2] [] [{1 monster 2 1   0 false} {2 player 1 1   7 false}]")
}
