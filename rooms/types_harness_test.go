package rooms_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

type tally struct{ Count int }

type (
	room   = rooms.Room
	seated = rooms.Player
	node   = roomtest.Server
)

var errBanned = errors.New("banned")

// tallyType tells its players of every hook.
func tallyType(name string) rooms.Type[tally] {
	tell := func(what string) func(*tally, *room, *seated) {
		return func(_ *tally, r *room, p *seated) { r.Emit(what, p.ID()) }
	}
	return rooms.Type[tally]{
		Name: name, OnDemand: true,
		Join: func(s *tally, r *room, p *seated, options json.RawMessage) error {
			if string(options) == `"banned"` {
				return errBanned
			}
			tell("join")(s, r, p)
			return nil
		},
		Drop: tell("drop"), Resume: tell("resume"), Leave: tell("leave"),
		Close: func(_ *tally, r *room) { r.Emit("close") },
		Events: rooms.Handlers{
			"add": func(s *tally, _ *room, _ *seated, n int, ack rooms.Ack) {
				s.Count += n
				ack(s.Count)
			},
		},
		Messages: rooms.Handlers{
			"add": func(s *tally, r *room, n int, ack rooms.Ack) {
				s.Count += n
				r.Emit("count", s.Count)
				ack(s.Count)
			},
		},
	}
}

// withDoor lets clients name themselves in their auth, and join any room.
func withDoor(g *rooms.Game) {
	g.Identify(func(_ context.Context, c *rooms.Client) (string, error) {
		var auth struct{ Name string }
		err := json.Unmarshal(c.Auth(), &auth)
		return auth.Name, err
	})
	g.On("enter", func(c *rooms.Client, kind, key string, options any) error { return c.Join(kind, key, options) })
	g.On("exit", func(c *rooms.Client, kind string) { c.Leave(kind) })
	g.On("where", func(c *rooms.Client, kind string, ack rooms.Ack) { ack(c.Room(kind)) })
	g.On("match", func(c *rooms.Client, kind string, labels rooms.Labels, ack rooms.Ack) error {
		err := c.Match(kind, labels, nil)
		if err == nil {
			ack(c.Room(kind))
		}
		return err
	})
	g.On("create", func(c *rooms.Client, kind string, options any, ack rooms.Ack) error {
		key, err := g.Create(c.Context(), kind, options)
		if err == nil {
			ack(key)
		}
		return err
	})
	g.On("list", func(c *rooms.Client, kind string, labels rooms.Labels, ack rooms.Ack) error {
		list, err := g.List(c.Context(), kind, labels)
		ack(list)
		return err
	})
	g.On("ask", func(c *rooms.Client, kind, key, name string, arg any, ack rooms.Ack) error {
		var answer any
		err := g.Ask(c.Context(), kind, key, &answer, name, arg)
		if err == nil {
			ack(answer)
		}
		return err
	})
}

// tallies is a game of one type, "tally", as change leaves it.
func tallies(change func(*rooms.Type[tally])) func(*rooms.Game) error {
	return func(g *rooms.Game) error {
		t := tallyType("tally")
		if change != nil {
			change(&t)
		}
		rooms.Define(g, t)
		withDoor(g)
		return nil
	}
}

func named(s *node, name string) *roomtest.Client {
	return s.Connect(map[string]string{"name": name})
}

// inRoom returns a client in a tally, with nothing left to read.
func inRoom(t *testing.T, s *node, name, key string) *roomtest.Client {
	t.Helper()
	c := named(s, name)
	same(t, c.Emit("enter", "tally", key), "")
	c.Events()
	return c
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func hears(t *testing.T, c *roomtest.Client, want ...string) {
	t.Helper()
	if got := c.Events(); !slices.Equal(got, want) {
		t.Fatalf("the client got %v, want %v", got, want)
	}
}

// logs takes the server's log, in which some line must have all the parts.
func logs(t *testing.T, s *node, parts ...string) {
	t.Helper()
	lines := s.Log()
	if !slices.ContainsFunc(lines, func(line string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
	}) {
		t.Fatalf("no line has %q: %q", parts, lines)
	}
}

func refusal(text string) string  { return `{"error":"` + text + `"}` }
func unquoted(text string) string { return strings.Trim(text, `"`) }
