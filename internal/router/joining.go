package router

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/wire"
)

const (
	// joinsPerSecond is how fast one connection can try rooms. A faster one is slowed down.
	joinsPerSecond = 20
	// leavePatience is how long a client waits for a room that it leaves.
	leavePatience = 2 * time.Second
)

// joinsKey finds a client's limiter in its context.
type joinsKey struct{}

// pace counts what may make a room as a join of the client whose context this is, if it is one's.
func pace(ctx context.Context) error {
	if joins, ok := ctx.Value(joinsKey{}).(*rate.Limiter); ok && joins.Wait(ctx) != nil {
		return message.Unavailable
	}
	return nil
}

// Join puts the client in a room, which is made if need be unless create is nil. Once it is in, it leaves any other of that name.
func (c *Client) Join(room storage.RoomID, options json.RawMessage, create *message.New) error {
	ctx, cancel := context.WithTimeout(c.ctx, Patience)
	defer cancel()
	if s := c.stayIn(room.Name); s != nil && s.room == room && s.lasts(ctx) {
		return nil
	}
	return c.report(c.enter(ctx, room, "", message.Hello{Want: message.Join, Options: options, New: create}), room.Name, options)
}

// Match puts the client in a public room that has the labels and space, or in a new one. If it is in a room of that name, it stays.
func (c *Client) Match(name string, size int, labels map[string]string, options json.RawMessage) error {
	return c.report(c.match(name, size, labels, options), name, options)
}

func (c *Client) match(name string, size int, labels map[string]string, options json.RawMessage) error {
	ctx, cancel := context.WithTimeout(c.ctx, Patience)
	defer cancel()
	if s := c.stayIn(name); s != nil && s.lasts(ctx) {
		return nil
	}
	wanted := storage.Match{Player: c.player.ID, Labels: labels, Size: size}
	for failed := 0; c.router.config.Clock.BackOff(ctx, failed); {
		var room storage.RoomID
		var owner storage.Owner
		wanted.New = storage.RoomID{Name: name, Key: newKey()}
		if c.router.ask(ctx, "match "+name, func(ctx context.Context) (err error) {
			room, owner, err = c.router.config.Store.Match(ctx, wanted)
			return err
		}) != nil {
			failed++
			continue
		}
		matched := &message.New{Options: options, Matched: true, Labels: labels, MustExist: c.router.isCrowded()}
		if matched.MustExist && room == wanted.New { // nobody makes the room, so its row soon goes
			c.router.reportCrowding(name)
			break
		}
		err := c.enter(ctx, room, owner.Node, message.Hello{Want: message.Join, Options: options, New: matched})
		if !errors.Is(err, message.Outdated) && (!errors.Is(err, message.Broken) || room == wanted.New) {
			return err
		}
		wanted.Avoid = append(wanted.Avoid, room.Key)
	}
	return message.Unavailable
}

// Resume brings the client back to the rooms that keep a seat for its player, and have a name that is wanted.
func (c *Client) Resume(wanted func(name string) bool) error {
	if c.player.Anonymous {
		return nil
	}
	ctx, cancel := context.WithTimeout(c.ctx, Patience)
	defer cancel()
	var rooms []storage.RoomID
	if c.router.ask(ctx, "read a player's seats", func(ctx context.Context) (err error) {
		rooms, err = c.router.config.Store.SeatsOf(ctx, c.player.ID)
		return err
	}) != nil {
		return c.report(message.Unavailable, "", nil)
	}
	for _, room := range rooms {
		if !wanted(room.Name) || c.stayIn(room.Name) != nil {
			continue
		}
		if err := c.enter(ctx, room, "", message.Hello{Want: message.Resume}); errors.Is(err, message.Unavailable) {
			return c.report(err, room.Name, nil)
		}
	}
	return nil
}

func (c *Client) enter(ctx context.Context, room storage.RoomID, node string, hello message.Hello) error {
	if err := pace(ctx); err != nil {
		return err
	}
	for _, old := range c.allStays() { // or its last inputs could come after the new stay's first
		if old.room == room && !old.awaitEnd(ctx) {
			return message.Unavailable
		}
	}
	s := &stay{client: c, conn: c.conn, monitor: c.router.config.Monitor, room: room, id: newID(), progress: make(chan struct{}, 1)}
	before := c.stayIn(room.Name)
	c.add(s)
	if _, err := c.router.reach(ctx, room, node, s.signed(hello), s); err != nil {
		s.end()
		return err
	}
	c.leave(before, message.Switching)
	return nil
}

// Leave gives up the seat in the client's room of that name, if it has one.
func (c *Client) Leave(name string) { c.leave(c.stayIn(name), message.Quitting) }

func (c *Client) leave(s *stay, how message.Leaving) {
	if s != nil {
		ctx, cancel := context.WithTimeout(c.ctx, leavePatience)
		defer cancel()
		s.leave(ctx, how)
	}
}

// refer joins the room that another has sent the client to.
func (c *Client) refer(to message.Referral) {
	c.Later(func() {
		if err := c.Join(to.Room, to.Options, to.New); err != nil {
			c.JoinFailed(err)
		}
	})
}

// JoinFailed tells the client of a failure that answers no event of its own.
func (c *Client) JoinFailed(why error) {
	list, _ := json.Marshal([]any{"join_error", map[string]string{"error": why.Error()}}) // text cannot fail
	c.conn.Hold(list, nil, wire.NoID)
	c.conn.Flush()
	if errors.Is(why, message.Unavailable) { // a stock client tries again only if it has to connect again
		c.close()
	}
}
