package simulation

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/rooms"
)

// stage is a calm cluster of three with the game of room types, and only the clients that a script
// connects. A room opens on the node of the first to join it. All promises are checked at the end.
type stage struct {
	*types
	t       *testing.T
	a, b, c *machine
	clients []*client
}

func play(t *testing.T, script func(*stage)) outcome {
	t.Parallel()
	empty := func(s *simulation) *types { return &types{simulation: s, journal: newJournal()} }
	return simulate(t, empty, 1, 3, cures{}, func(w *types) {
		st := &stage{types: w, t: t, a: w.machines[0], b: w.machines[1], c: w.machines[2]}
		script(st)
		for _, c := range st.clients {
			if c.listen() {
				c.checkAnswers()
			}
			c.close()
		}
	})
}

func (st *stage) client(on *machine, name string) *client {
	c := st.connect(on.current.Load(), name)
	st.clients, st.names = append(st.clients, c), append(st.names, name)
	return c
}

// reader returns a client that is in the red book of a type.
func (st *stage) reader(on *machine, name, book string) *client {
	st.t.Helper()
	c := st.client(on, name)
	st.expect(c, c.enter(book, "red"), nil)
	return c
}

// expect waits for an answer, which is that error if there is one.
func (st *stage) expect(c *client, r *request, want error) {
	st.t.Helper()
	if c.await(r, 8*time.Second); !r.answered || fmt.Sprint(message.Refusal(r.refusal()).Err()) != fmt.Sprint(want) {
		st.t.Errorf("%s is answered (%t) with %s, want the error %v", r.list, r.answered, r.answer.Raw, want)
	}
}

// expectWrite checks that a client's next write is its book's change of that number.
func (st *stage) expectWrite(c *client, book string, want int) {
	st.t.Helper()
	r := c.do(book, "write")
	st.expect(c, r, nil)
	if got := st.journal.tell(factID(r.answer.Int())).depth; got != want {
		st.t.Errorf("the write is change %d of the %s, want %d", got, book, want)
	}
}

func (st *stage) expectDisconnected(c *client) {
	st.t.Helper()
	if c.await(&request{}, 8*time.Second); c.listen() {
		st.t.Errorf("%s is still connected", c.id)
	}
}

// favourA makes machine a the only one with the newest version, so that it gets all new rooms.
func (st *stage) favourA() {
	st.version.Add(1)
	st.inflict(terminate, st.a, 0)
	time.Sleep(time.Second)
}

// loseAnswers lets the events that send sends reach a room that saves every change on machine a, and loses all that it says to machine b for a time.
func (st *stage) loseAnswers(lasts time.Duration, send func()) {
	hurry := raise(&st.a.saveDelay, 200*time.Millisecond)
	send()
	time.Sleep(100 * time.Millisecond)
	hurry()
	defer raise(&st.b.toBus.loss, 100)()
	time.Sleep(lasts)
}

func TestADeployMovesARoomOfAnyTypeWithItsCallsAndTimers(t *testing.T) {
	play(t, func(st *stage) {
		st.onlyDeploys.Store(true)
		for i, book := range books {
			host, next := st.machines[i], st.machines[(i+1)%3]
			own, other := st.reader(host, "ann", book), st.reader(next, "bob", book)
			st.expect(other, other.do(book, "send", "vault"), nil)
			call := other.do(book, "call", 2*time.Second)
			time.Sleep(100 * time.Millisecond)
			st.inflict(terminate, host, 0)
			st.expectWrite(other, book, 3)
			st.expect(other, call, nil)
			st.expectDisconnected(own)
			st.expectWrite(st.client(host, "ann"), book, 5) // she has kept her seat
			st.expect(other, other.exit(book), nil)
		}
	}).report(t)
}

func TestAClientThatIsSlowToFollowADeployMissesNothing(t *testing.T) {
	play(t, func(st *stage) {
		st.onlyDeploys.Store(true)
		st.reader(st.a, "ann", chat)
		quick, slow := st.reader(st.b, "bob", chat), st.reader(st.c, "cy", chat)
		st.expectWrite(quick, chat, 1)
		slow.listen()
		defer raise(&st.c.toDatabase.delay, 200*time.Millisecond)()
		st.inflict(terminate, st.a, 20*time.Millisecond)
		st.expectWrite(quick, chat, 2)
		st.expectWrite(slow, chat, 3)
	}).report(t)
}

func TestAfterAKillAClientGoesOnOrIsDisconnected(t *testing.T) {
	play(t, func(st *stage) {
		others := map[string]*client{}
		for _, book := range books {
			st.reader(st.a, "ann", book)
			others[book] = st.reader(st.b, book, book)
			st.expectWrite(others[book], book, 1)
		}
		time.Sleep(5 * time.Second) // for a checkpoint
		calls := map[string]*request{}
		for book, c := range others {
			calls[book] = c.do(book, "call", time.Second)
		}
		time.Sleep(100 * time.Millisecond)
		defer kill.begin(st.a, st.dice)()

		st.expect(others[ledger], calls[ledger], nil)
		st.expectWrite(others[ledger], ledger, 4)
		st.expect(others[arena], calls[arena], rooms.ErrUnavailable)
		st.expectWrite(others[arena], arena, 2)
		st.expectDisconnected(others[chat])
	}).report(t)
}

func TestAnswersOutlastALossOfMessages(t *testing.T) {
	outcome := play(t, func(st *stage) {
		near, far := st.reader(st.a, "ann", ledger), st.reader(st.b, "bob", ledger)
		var write, huge, call, longCall, undone, asked *request
		st.loseAnswers(time.Second, func() {
			write, huge, undone = far.do(ledger, "write"), far.do(ledger, "write", hugeAnswer), far.do(ledger, "panic")
			call, longCall, asked = far.do(ledger, "call", 0), far.do(ledger, "call", 4*time.Second), far.ask("red")
		})
		near.do(ledger, "write")
		for _, r := range []*request{write, call, longCall} {
			st.expect(far, r, nil)
		}
		st.expect(far, undone, message.Failed)
		st.expect(far, huge, rooms.ErrUnavailable)
		st.expect(far, asked, rooms.ErrUnavailable)
		st.expectWrite(far, ledger, 9)
	})
	delete(outcome.broken, nothingBreaks)
	outcome.report(t)
}

func TestAPlayerIsSentToAnotherRoomOnceOverAnyLossOfMessages(t *testing.T) {
	play(t, func(st *stage) {
		st.reader(st.a, "ann", ledger)
		far := st.reader(st.b, "bob", ledger)
		var refer *request
		st.loseAnswers(time.Second, func() { refer = far.request(ledger+".refer", chat, "red") })
		st.expect(far, refer, nil)
		st.expectWrite(far, chat, 1)

		st.expect(far, far.exit(chat), nil)
		st.loseAnswers(time.Second, func() {})
		time.Sleep(time.Second)
		st.expect(far, far.do(chat, "write"), message.NotInRoom)
	}).report(t)
}

func TestAnEventWhoseCallOutlastsItsSeatIsRefused(t *testing.T) {
	play(t, func(st *stage) {
		c := st.reader(st.a, "ann", ledger)
		call := c.do(ledger, "call", time.Second)
		c.exit(ledger)
		st.expect(c, call, message.Unavailable)
	}).report(t)
}

func TestAConnectionThatWasSentAwayDoesNotRepeatItsEventsInANewSeat(t *testing.T) {
	play(t, func(st *stage) {
		near, far := st.reader(st.a, "ann", ledger), st.reader(st.b, "ann", ledger)
		st.loseAnswers(time.Second, func() {
			far.do(ledger, "quit")
			time.Sleep(10 * time.Millisecond)
			near.enter(ledger, "red")
		})
		st.expectDisconnected(far)
		st.expectWrite(near, ledger, 2)
	}).report(t)
}

func TestAJoinDoesNotOvertakeTheLeavingOfThatRoom(t *testing.T) {
	play(t, func(st *stage) {
		st.reader(st.a, "ann", ledger)
		var far []*client // either can come first, so there are several
		for i := range 8 {
			far = append(far, st.reader(st.b, fmt.Sprint("bob", i), ledger))
		}
		mend := raise(&st.b.toBus.loss, 100)
		for _, c := range far {
			c.whisper(ledger)
			c.exit(ledger)
			c.enter(ledger, "red")
			c.whisper(ledger)
		}
		time.Sleep(3 * time.Second)
		mend()
		for _, c := range far {
			st.expect(c, c.do(ledger, "write"), nil)
		}
	}).report(t)
}

func TestClientsOfAllNodesFillRoomsOneByOne(t *testing.T) {
	play(t, func(st *stage) {
		var matches []*request
		for i := range 4 * tableSize {
			matches = append(matches, st.client(st.machines[i%3], fmt.Sprint("p", i)).request("match", nil))
		}
		players := map[string]int{}
		for i, c := range st.clients {
			players[c.await(matches[i], time.Second)]++
		}
		if !slices.Equal(slices.Collect(maps.Values(players)), slices.Repeat([]int{tableSize}, 4)) {
			t.Errorf("the tables have %v", players)
		}
		late := st.client(st.a, "late")
		st.expect(late, late.request("enter", table, matches[0].answer.Str), rooms.ErrFull)
	}).report(t)
}

func TestAQueueBringsClientsOfTwoNodesTogether(t *testing.T) {
	play(t, func(st *stage) {
		ann, bob := st.client(st.a, "ann"), st.client(st.b, "bob")
		ann.enter(queue, "all")
		bob.enter(queue, "all")
		time.Sleep(time.Second)
		hers, his := ann.await(ann.request("where", duel), time.Second), bob.await(bob.request("where", duel), time.Second)
		if hers != his || len(hers) <= len(`""`) {
			t.Errorf("they are in the duels %s and %s", hers, his)
		}
	}).report(t)
}

func TestAMatchOutlastsTheRoomThatWasMadeForIt(t *testing.T) {
	play(t, func(st *stage) {
		st.favourA()
		c, mend := st.client(st.b, "bob"), raise(&st.b.toBus.loss, 100)
		match := c.request("match", nil)
		time.Sleep(3500 * time.Millisecond)
		mend()
		st.expect(c, match, nil)
	}).report(t)
}

func TestACreateWhoseReplyIsLostMakesOneRoom(t *testing.T) {
	play(t, func(st *stage) {
		st.favourA()
		c := st.client(st.b, "bob")
		var create *request
		st.loseAnswers(time.Second, func() { create = c.request("create", duel) })
		st.expect(c, create, nil)
		if made := len(st.db.Dump().Rooms); made != 1 {
			t.Errorf("there are %d rooms", made)
		}
	}).report(t)
}

// The timer must ring although nobody comes to the vault.
func TestARoomThatStopsOnItsOwnerOpensAgain(t *testing.T) {
	for name, stop := range map[string]func(*stage){
		"its node is cut off, and nobody evicts it": func(st *stage) {
			thawOthers := beginEach(st.machines[1:], func(m *machine) func() { return freeze.begin(m, st.dice) })
			defer thawOthers()
			st.inflict(isolation, st.a, 10*time.Second)
			time.Sleep(time.Second)
		},
		"a request to open it comes late": func(st *stage) {
			_, _, err := st.db.Store(st.a.current.Load().id).Open(st.running, storage.RoomID{Name: ledger, Key: "vault"})
			if err != nil {
				st.t.Error(err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(st *stage) {
				c := st.reader(st.a, "ann", ledger)
				st.expect(c, c.do(ledger, "send", "vault"), nil)
				time.Sleep(100 * time.Millisecond)
				stop(st)
			}).report(t)
		})
	}
}

func TestAHandlerThatSpinsHarmsOneRoomOnce(t *testing.T) {
	for name, spin := range map[string]func(*client) *request{
		"an event": func(c *client) *request { return c.request(ledger + ".spin") },
		"a join": func(c *client) *request {
			c.exit(ledger)
			return c.request("enter", ledger, "red", "spin")
		},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := play(t, func(st *stage) {
				neighbour, culprit, elsewhere := st.reader(st.a, "ann", ledger), st.reader(st.b, "bob", ledger), st.reader(st.a, "cy", arena)
				st.expectWrite(neighbour, ledger, 1)
				spun := spin(culprit)
				time.Sleep(time.Second)
				st.expectWrite(elsewhere, arena, 1)
				if culprit.listen(); spun.answered {
					t.Error("the other room has waited for the one that spins")
				}
				st.expect(culprit, spun, message.Failed)
				st.expectWrite(neighbour, ledger, 2)
				st.expect(culprit, culprit.enter(ledger, "red"), nil)
				st.expectWrite(culprit, ledger, 3)
				if spins := st.spins.Load(); spins != 1 {
					t.Errorf("the handler has run %d times", spins)
				}
			})
			delete(outcome.broken, nothingBreaks)
			outcome.report(t)
		})
	}
}
