package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tilewire/tilewire/internal/roomtypes/memsocket"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/wire"
	"github.com/tilewire/tilewire/rooms"
)

// client is one connection to the game of room types. It checks all that it is told. One goroutine uses it.
type client struct {
	w       *types
	id      string
	process *process
	socket  *memsocket.Socket
	outbox  chan func()

	requests []*request             // by the id of their acknowledgement
	stints   map[string]int         // by room type
	heard    map[string]factID      // by room type: the last fact that was emitted, if the next must follow it
	seen     map[storage.RoomID]int // the greatest depth
}

// request is an event that wants an answer.
type request struct {
	list     string
	event    eventID // if it is for a book
	moves    string  // the type of room that it enters or leaves
	slow     bool    // its answer waits for more than its room's next step
	answered bool
	answer   gjson.Result // the first argument
}

func (r *request) refusal() string { return r.answer.Get("error").Str }

// connect returns nil if the process refuses. Without a name, the client is anonymous.
func (w *types) connect(at *process, name string) *client {
	if at == nil || !at.wake() {
		return nil
	}
	id := fmt.Sprintf("%s#%d@%s", name, w.connections.Add(1), at.id)
	socket, err := memsocket.Connect(at.game, id, must(json.Marshal(map[string]string{"name": name})))
	if err != nil {
		return nil
	}
	c := &client{
		w: w, id: id, process: at, socket: socket, outbox: make(chan func(), socketQueue),
		stints: map[string]int{}, heard: map[string]factID{}, seen: map[storage.RoomID]int{},
	}
	context.AfterFunc(at.alive, socket.Close)
	w.background.Go(func() { // the process's reader
		for handle := range c.outbox {
			at.wake()
			handle()
		}
		socket.Close()
	})
	return c
}

// close hangs up, once the process has read what was sent.
func (c *client) close() { close(c.outbox) }

func (c *client) emit(id int, list ...any) string {
	text := must(json.Marshal(list))
	c.outbox <- func() { c.socket.Send(text, nil, id) }
	return string(text)
}

func (c *client) request(list ...any) *request {
	r := &request{list: c.emit(len(c.requests), list...)}
	c.requests = append(c.requests, r)
	return r
}

func (c *client) enter(kind, key string) *request { return c.move(kind, "enter", kind, key) }
func (c *client) exit(kind string) *request       { return c.move(kind, "exit", kind) }

func (c *client) move(kind string, list ...any) *request {
	c.stints[kind]++
	r := c.request(list...)
	r.moves = kind
	return r
}

func (c *client) newEvent(book string, asked bool) eventID {
	return c.w.journal.send(sending{connection: c.id, book: book, stint: c.stints[book], asked: asked})
}

// do sends an event to the client's book of a type.
func (c *client) do(book, action string, args ...any) *request {
	e := c.newEvent(book, false)
	r := c.request(append([]any{book + "." + action, e}, args...)...)
	r.event, r.slow = e, action == "call"
	return r
}

// whisper is a write that wants no answer.
func (c *client) whisper(book string) { c.emit(wire.NoID, book+".write", c.newEvent(book, false)) }

// ask has a ledger asked, in which the client need not be.
func (c *client) ask(key string) *request {
	e := c.newEvent(ledger, true)
	r := c.request("ask", e, key)
	r.event, r.slow = e, true
	return r
}

// listen takes in what has come, and reports whether the connection lasts.
func (c *client) listen() bool {
	connected := c.socket.Connected()
	for _, p := range c.socket.Receive() {
		if list := gjson.Parse(p.List); p.ID != wire.NoID {
			c.takeAnswer(c.requests[p.ID], list.Get("0"))
		} else if name := list.Get("0").Str; name == "fact" || name == "state" {
			c.takeFact(factID(list.Get("1").Int()), name == "fact")
		}
	}
	if !connected && c.w.onlyDeploys.Load() && c.process.serving.Err() == nil {
		c.w.audit.fail(deploysAreWhole, "%s was disconnected", c.id)
	}
	return connected
}

func (c *client) takeAnswer(r *request, answer gjson.Result) {
	if r.answered {
		c.w.audit.fail(acksCome, "%s has had %s and then %s for %s", c.id, r.answer.Raw, answer.Raw, r.list)
		return
	}
	r.answered, r.answer = true, answer
	delete(c.heard, r.moves)
	switch refusal := r.refusal(); {
	case r.event != 0:
		if c.w.journal.answer(r.event, refusal != ""); refusal != "" {
			break
		}
		if f := c.w.journal.tell(factID(answer.Int())); !r.slow {
			c.see(f)
		}
	case r.moves != "" && refusal != "" && refusal != rooms.ErrUnavailable.Error():
		c.w.audit.fail(matchesFit, "%s has had %q for %s", c.id, refusal, r.list)
	}
}

func (c *client) takeFact(id factID, isNew bool) {
	if id == 0 {
		return
	}
	f := c.w.journal.tell(id)
	c.see(f)
	kind := f.room.Name
	if !c.w.onlyDeploys.Load() || slices.ContainsFunc(c.requests, func(r *request) bool { return r.moves == kind && !r.answered }) {
		return
	}
	if last := c.heard[kind]; last != 0 && (isNew && f.parent != last || !isNew && id != last) {
		c.w.audit.fail(deploysAreWhole, "%s has missed what %s emitted between facts %d and %d", c.id, f.room, last, id)
	}
	c.heard[kind] = id
}

func (c *client) see(f fact) {
	if f.depth < c.seen[f.room] && slices.Contains(c.w.losslessBooks(), f.room.Name) {
		c.w.audit.fail(noTimeTravel, "%s has seen change %d of %s after change %d", c.id, f.depth, f.room, c.seen[f.room])
	}
	c.seen[f.room] = f.depth
}

// await returns the answer to a request, or nothing if the connection ends or the time is up.
func (c *client) await(r *request, limit time.Duration) string {
	for began := time.Now(); c.listen() && !r.answered && time.Since(began) < limit; {
		time.Sleep(50 * time.Millisecond)
	}
	return r.answer.Raw
}

// checkAnswers is for a connection that has lasted, and has had time for them all.
func (c *client) checkAnswers() {
	for _, r := range c.requests {
		if !r.answered {
			c.w.audit.fail(acksCome, "%s has had no answer to %s", c.id, r.list)
		}
	}
}
