package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/tilewire/tilewire/internal/roomtypes"
	"github.com/tilewire/tilewire/internal/router"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/wire"
)

var errNotConnected = errors.New("a client cannot join a room before it has connected")

// A Client is one connection, on the node that it came to. It can be in one room of each type, and each of
// its events goes to the one of them that handles it or, of several, whose type was defined last.
// Call Join, Match and Leave only from its own handlers.
type Client struct {
	// Data is the game's own. The package never touches it.
	Data any

	game    *Game
	socket  roomtypes.Socket
	ctx     context.Context
	id      string
	route   *router.Client // nil during Identify
	profile atomic.Pointer[json.RawMessage]
	joined  []*kind // by the handler that runs
}

// ID is its player's: what [Game.Identify] returned, or socket.id if it is anonymous.
func (c *Client) ID() string { return c.id }

// Context ends with the connection.
func (c *Client) Context() context.Context { return c.ctx }

// Auth returns the client's auth object, which is {} if it gave none.
func (c *Client) Auth() json.RawMessage { return c.socket.Auth() }

// Query returns the parameters that the client connected with.
func (c *Client) Query() url.Values { return c.socket.Query() }

// Header returns the headers of the connection's first request. Do not change them.
func (c *Client) Header() http.Header { return c.socket.Header() }

// Address returns the client's IP address, as --trusted-proxies allows.
func (c *Client) Address() string { return c.socket.Address() }

// SetProfile gives the rooms that the client joins from now on something to know it by, such as a nickname.
// They have it as [Player.Profile]. As JSON, it may have 4 KiB. Set it in [Game.Identify], or in any handler of the client.
func (c *Client) SetProfile(profile any) error {
	const maxProfile = 4 << 10
	text, err := json.Marshal(profile)
	if len(text) > maxProfile {
		return fmt.Errorf("a profile has at most %d bytes", maxProfile)
	} else if err == nil {
		c.profile.Store(new(json.RawMessage(text)))
	}
	return err
}

func (c *Client) currentProfile() json.RawMessage {
	if profile := c.profile.Load(); profile != nil {
		return *profile
	}
	return nil
}

// Emit sends an event, whose name is a string or a number.
func (c *Client) Emit(event any, args ...any) {
	c.game.encodeEvent(event, args, c.send)
}

func (c *Client) send(p message.Packet) {
	c.socket.Hold(p.List, p.Attachments, p.ID)
	c.socket.Flush()
}

// Disconnect ends the connection, and tells the client to stay away.
func (c *Client) Disconnect() { c.socket.Disconnect() }

// Join puts the client in a room, and then takes it out of any other of that type. If it is there already,
// nothing changes. The type's Join is given the options as JSON, and so is its Create if this makes the room.
func (c *Client) Join(roomType, key string, options any) error {
	to, err := c.game.refer(roomType, key, options)
	if err != nil {
		return err
	}
	return c.enter(roomType, func(*kind) error { return c.route.Join(to.Room, to.Options, to.New) })
}

// Match puts the client in the fullest public room that has all the labels and a free seat, and is not
// locked. If there is none, it makes one with those labels. If it is in a room of the type, it stays there.
func (c *Client) Match(roomType string, labels Labels, options any) error {
	text, err := json.Marshal(options)
	if err := errors.Join(err, checkLabels(labels)); err != nil {
		return err
	}
	return c.enter(roomType, func(k *kind) error { return c.route.Match(k.name, k.size, labels, text) })
}

func (c *Client) enter(roomType string, join func(*kind) error) error {
	k, err := c.game.kind(roomType)
	if err != nil {
		return err
	} else if c.route == nil {
		return errNotConnected
	}
	if err = join(k); err == nil && !slices.Contains(c.joined, k) {
		c.joined = append(c.joined, k)
	}
	return err
}

// Leave takes the client out of its room of a type, if it has one. Its player gives up the seat, for its other connections too.
func (c *Client) Leave(roomType string) {
	if c.route != nil {
		c.route.Leave(roomType)
	}
}

// Room returns the key of the client's room of a type, or nothing.
func (c *Client) Room(roomType string) string {
	if c.route == nil {
		return ""
	}
	return c.route.Room(roomType)
}

// refer checks a join, and encodes it.
func (g *Game) refer(roomType, key string, options any) (to message.Referral, err error) {
	var k *kind
	if to.Room, k, err = g.locate(roomType, key); err != nil {
		return to, err
	}
	to.Options, err = json.Marshal(options)
	if k.onDemand {
		to.New = &message.New{Options: to.Options}
	}
	return to, err
}

func (c *Client) welcome() {
	err := c.route.Resume(func(name string) bool { return c.game.kinds[name] != nil })
	for _, handler := range c.game.onConnection {
		if err == nil {
			_, err = c.game.guard(where{handler: "OnConnection"}, func() error { return handler(c) })
		}
	}
	if err != nil {
		c.route.JoinFailed(err)
	}
}

// take is given each event on the socket's reader. It leaves those that the game's rooms do not know to package server.
func (c *Client) take(list []byte, attachments [][]byte, id int) bool {
	name, _ := wire.CutEvent(list)
	own, kinds := c.game.events[string(name)], c.game.handledBy[string(name)]
	if own == nil && kinds == nil {
		return false
	}
	c.route.Now(func() {
		event := message.Packet{ID: id, List: list, Attachments: attachments}
		if own != nil {
			c.handle(own, event, kinds)
		} else if !c.forward(event, kinds) {
			c.game.monitor.Refused(string(message.NotInRoom))
			c.route.Refuse(id, message.NotInRoom)
		}
	})
	return true
}

// forward sends an event to the first of some kinds in which the client has a room, and reports whether there was one.
func (c *Client) forward(event message.Packet, kinds []*kind) bool {
	return slices.ContainsFunc(kinds, func(k *kind) bool { return c.route.Send(k.name, event) })
}

// handle runs a handler of [Game.On].
func (c *Client) handle(h *handler, event message.Packet, kinds []*kind) {
	_, args := wire.CutEvent(event.List)
	var answered atomic.Bool
	id := event.ID
	ack := func(args ...any) {
		if id != wire.NoID && !answered.Swap(true) {
			c.game.encodeAck(id, args, c.send)
		}
	}
	c.joined = nil
	_, err := c.game.guard(where{handler: h.name}, func() error {
		return h.call([]reflect.Value{reflect.ValueOf(c)}, args, event.Attachments, func() Ack { return ack })
	})
	if err != nil {
		if !answered.Swap(true) {
			c.route.Refuse(id, err)
		}
		return
	}
	if h.takesAck {
		event.ID = wire.NoID
	}
	onward := slices.DeleteFunc(slices.Clone(kinds), func(k *kind) bool { return !slices.Contains(c.joined, k) })
	switch sent := c.forward(event, onward); {
	case sent, h.takesAck:
	case len(onward) > 0:
		c.route.Refuse(id, message.NotInRoom)
	default:
		ack()
	}
}
