package simulation

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tilewire/tilewire/internal/storage"
)

const (
	toldIsKept      promise = "nothing that a client was told is lost"
	eventsOnce      promise = "events take effect once, and in order"
	noTimeTravel    promise = "no client sees a room go back"
	acksCome        promise = "an event is answered while its connection lasts"
	effectsFollow   promise = "each letter, timer and call has one effect"
	deploysAreWhole promise = "in a deploy, the clients of other nodes stay, and miss nothing"
	matchesFit      promise = "a join finds a room, and overfills none"
	allEnds         promise = "the store is left with only what should be kept"
)

type (
	factID  int // from 1
	eventID int // from 1
)

// fact is one change to a book. A crash can undo it, and then the book goes on from an earlier one.
type fact struct {
	room   storage.RoomID
	parent factID // the change before it
	depth  int

	event  eventID // that has made it, or else
	cause  factID
	causes effect // what must follow from it, if anything
	told   bool   // a client knows of it
}

type effect string

const (
	letter effect = "letter"
	timer  effect = "timer"
	result effect = "call"
)

// sending is an event that a client has sent to a book.
type sending struct {
	connection string
	book       string
	stint      int // of its connection in books of that type: it grows with each attempt to change rooms
	asked      bool
	answered   bool
	refused    bool
}

// journal has every fact that any opening of any book has made. A book's state names
// its latest, so in the end the store says which of them are history, and which were undone.
type journal struct {
	mu     sync.Mutex
	facts  []fact
	events []sending
}

func newJournal() *journal { return &journal{facts: []fact{{}}, events: []sending{{}}} }

func (j *journal) add(f fact) factID {
	j.mu.Lock()
	defer j.mu.Unlock()
	f.depth = j.facts[f.parent].depth + 1
	j.facts = append(j.facts, f)
	return factID(len(j.facts) - 1)
}

// tell notes that a client knows of a fact.
func (j *journal) tell(id factID) fact {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.facts[id].told = true
	return j.facts[id]
}

func (j *journal) send(e sending) eventID {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.events = append(j.events, e)
	return eventID(len(j.events) - 1)
}

func (j *journal) answer(id eventID, refused bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.events[id].answered, j.events[id].refused = !refused, refused
}

// check holds the books of one type, whose stored states are heads, to their promises. Unless they
// are lossless, they may have lost their latest changes. It returns how many facts had to be kept.
func (j *journal) check(a *audit, book string, heads []factID, lossless bool) (told int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	var history []factID // each room's in order
	for _, head := range heads {
		for id := head; id != 0; id = j.facts[id].parent {
			history = append(history, id)
		}
	}
	slices.Sort(history)
	for id, f := range j.facts {
		if lossless && f.told && f.room.Name == book {
			told++
			if _, kept := slices.BinarySearch(history, factID(id)); !kept {
				a.fail(toldIsKept, "fact %d of %s is gone", id, f.room)
			}
		}
	}
	if handled := j.checkOrder(a, history); lossless {
		j.checkHandled(a, book, handled)
	}
	j.checkEffects(a, history)
	return told
}

// order finds what is out of order between each of many senders and receivers.
type order map[string]int

func (o order) admits(from any, to storage.RoomID, number int) bool {
	path := fmt.Sprint(from, " ", to)
	last := o[path]
	o[path] = number
	return number > last
}

func (j *journal) checkOrder(a *audit, history []factID) (handled map[eventID]bool) {
	handled, sequence := map[eventID]bool{}, order{}
	for _, id := range history {
		f := j.facts[id]
		if f.event == 0 {
			continue
		}
		e := j.events[f.event]
		if handled[f.event] {
			a.fail(eventsOnce, "%s has handled event %d of %s again", f.room, f.event, e.connection)
		} else if !e.asked && !sequence.admits(e.connection, f.room, int(f.event)) {
			a.fail(eventsOnce, "%s has handled event %d of %s after a later one", f.room, f.event, e.connection)
		}
		handled[f.event] = true
	}
	return handled
}

func (j *journal) checkHandled(a *audit, book string, handled map[eventID]bool) {
	// An answer shows that the connection, and its stay in the room, have outlasted all earlier events.
	outlasted := map[sending]bool{}
	for id, e := range slices.Backward(j.events) {
		stay := sending{connection: e.connection, book: e.book, stint: e.stint}
		if e.answered && !e.asked {
			outlasted[stay] = true
		}
		if e.book == book && (e.answered || outlasted[stay] && !e.asked && !e.refused) && !handled[eventID(id)] {
			a.fail(eventsOnce, "event %d of %s to a %s has had no effect", id, e.connection, book)
		}
	}
}

func (j *journal) checkEffects(a *audit, history []factID) {
	effects, sequence := map[factID]int{}, order{}
	for _, id := range history {
		f := j.facts[id]
		if f.cause == 0 {
			continue
		}
		effects[f.cause]++
		cause := j.facts[f.cause]
		if _, kept := slices.BinarySearch(history, f.cause); !kept {
			a.fail(effectsFollow, "%s has had a %s from fact %d, which was undone", f.room, cause.causes, f.cause)
		} else if cause.causes == letter && !sequence.admits(cause.room, f.room, int(f.cause)) {
			a.fail(effectsFollow, "%s has read letter %d of %s again, or after a later one", f.room, f.cause, cause.room)
		}
	}
	for _, id := range history {
		if f := j.facts[id]; f.causes != "" && effects[id] != 1 {
			a.fail(effectsFollow, "the %s of fact %d in %s has had %d effects", f.causes, id, f.room, effects[id])
		}
	}
}
