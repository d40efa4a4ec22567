package simulation

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/rooms"
)

// The room types. The first three are books, which differ in their Saves, and are kept for good. The others end when they are empty.
const (
	ledger = "ledger" // EveryChange
	arena  = "arena"  // Checkpoints
	chat   = "chat"   // NoSaves
	table  = "table"  // found by Match
	queue  = "queue"  // starts duels
	duel   = "duel"

	tableSize    = 3
	longestTimer = 30 * time.Second // long enough for an empty room to sleep meanwhile
)

var (
	books = []string{ledger, arena, chat}
	// Clients join only the first two keys, so the last has nobody in it.
	bookKeys = []string{"red", "blue", "vault"}
)

// book is the state of a room whose every change is a fact in the journal.
type book struct{ Head factID }

// setUp is the game on one process.
func (w *types) setUp(p *process) func(*rooms.Game) error {
	return func(g *rooms.Game) error {
		rooms.Define(g, w.bookType(p, ledger, rooms.EveryChange))
		rooms.Define(g, w.bookType(p, arena, rooms.Checkpoints))
		rooms.Define(g, w.bookType(p, chat, rooms.NoSaves))
		rooms.Define(g, w.matchType(table, tableSize, rooms.NoSaves))
		rooms.Define(g, w.matchType(duel, 2, rooms.EveryChange))
		g.Queue(rooms.Queue{Name: queue, Starts: duel, Size: 2})

		g.Identify(func(_ context.Context, c *rooms.Client) (id string, err error) {
			var auth struct{ Name string }
			err = json.Unmarshal(c.Auth(), &auth)
			return auth.Name, err
		})
		g.On("enter", func(c *rooms.Client, kind, key string, options any) error { return c.Join(kind, key, options) })
		g.On("exit", func(c *rooms.Client, kind string) { c.Leave(kind) })
		g.On("where", func(c *rooms.Client, kind string, ack rooms.Ack) { ack(c.Room(kind)) })
		g.On("create", func(c *rooms.Client, kind string) error {
			_, err := g.Create(c.Context(), kind, nil)
			return err
		})
		g.On("match", func(c *rooms.Client, labels rooms.Labels, ack rooms.Ack) error {
			err := c.Match(table, labels, nil)
			if err == nil {
				ack(c.Room(table))
			}
			return err
		})
		g.On("ask", func(c *rooms.Client, e eventID, key string, ack rooms.Ack) error {
			var head factID
			err := g.Ask(c.Context(), ledger, key, &head, "note", e)
			if err == nil {
				ack(head)
			}
			return err
		})
		return nil
	}
}

// bookType has events whose names start with its own. Each takes an eventID, and is answered with a fact.
func (w *types) bookType(p *process, name string, saves rooms.Saves) rooms.Type[book] {
	write := func(b *book, r *rooms.Room, f fact) factID {
		f.room, f.parent = storage.RoomID{Name: name, Key: r.Key()}, b.Head
		b.Head = w.journal.add(f)
		r.Emit("fact", b.Head)
		return b.Head
	}
	return rooms.Type[book]{
		Name: name, OnDemand: true, Saves: saves, Expiry: 24 * time.Hour,
		Join: func(_ *book, _ *rooms.Room, _ *rooms.Player, options json.RawMessage) error {
			if string(options) == `"spin"` {
				w.spin()
			}
			return nil
		},
		Resume: func(b *book, _ *rooms.Room, p *rooms.Player) { p.Emit("state", b.Head) },
		Events: rooms.Handlers{
			name + ".write": func(b *book, r *rooms.Room, _ *rooms.Player, e eventID, padding int, ack rooms.Ack) {
				ack(write(b, r, fact{event: e}), make([]int, padding))
			},
			name + ".quit": func(b *book, r *rooms.Room, p *rooms.Player, e eventID, ack rooms.Ack) {
				ack(write(b, r, fact{event: e}))
				p.Leave()
			},
			name + ".send": func(b *book, r *rooms.Room, _ *rooms.Player, e eventID, key string, ack rooms.Ack) error {
				ack(write(b, r, fact{event: e, causes: letter}))
				return r.Send(name, key, "receive", b.Head)
			},
			name + ".call": func(b *book, r *rooms.Room, _ *rooms.Player, e eventID, takes time.Duration) {
				r.Call("work", job{write(b, r, fact{event: e, causes: result}), takes})
			},
			name + ".refer": func(_ *book, _ *rooms.Room, p *rooms.Player, kind, key string) error { return p.Join(kind, key, nil) },
			name + ".panic": func(b *book, r *rooms.Room, _ *rooms.Player, e eventID, ack rooms.Ack) {
				ack(write(b, r, fact{event: e}))
				panic("after its answer")
			},
			name + ".spin": func(*book, *rooms.Room, *rooms.Player) { w.spin() },
		},
		Messages: rooms.Handlers{
			"note": func(b *book, r *rooms.Room, e eventID, ack rooms.Ack) { ack(write(b, r, fact{event: e})) },
			"receive": func(b *book, r *rooms.Room, cause factID) {
				wait := longestTimer >> (cause % 8)
				r.After(wait, "ring", write(b, r, fact{cause: cause, causes: timer}))
			},
			"ring": func(b *book, r *rooms.Room, cause factID) { write(b, r, fact{cause: cause}) },
		},
		Calls: map[string]rooms.Call{"work": {
			Do: func(ctx context.Context, j job) (bool, error) {
				sleep(ctx, j.Takes)
				return p.wake(), nil
			},
			Then: func(b *book, r *rooms.Room, j job, _ bool, _ error, ack rooms.Ack) {
				ack(write(b, r, fact{cause: j.Cause}))
			},
		}},
	}
}

type job struct {
	Cause factID
	Takes time.Duration
}

// spin is a handler that does not return while the players play.
func (w *types) spin() {
	w.spins.Add(1)
	<-w.playing.Done()
}

func (w *types) matchType(name string, size int, saves rooms.Saves) rooms.Type[struct{}] {
	return rooms.Type[struct{}]{
		Name: name, Size: size, Saves: saves, Expiry: time.Second,
		Join: func(_ *struct{}, r *rooms.Room, _ *rooms.Player, _ json.RawMessage) error {
			if players := len(r.Players()); players > size {
				w.audit.fail(matchesFit, "%s %s has %d players", name, r.Key(), players)
			}
			return nil
		},
		Events: rooms.Handlers{name + ".close": func(_ *struct{}, r *rooms.Room, _ *rooms.Player) { r.Close() }},
	}
}
