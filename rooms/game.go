package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"reflect"
	"slices"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/edge"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/recording"
	"github.com/tilewire/tilewire/internal/roomtypes"
	"github.com/tilewire/tilewire/internal/router"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
)

// maxListed is the most rooms in a list.
const maxListed = 1000

var errNotStarted = errors.New("the game has not started: only its handlers can reach rooms")

// A Game is a program's room types, and what its clients do outside them. Set it up in the
// function that is given it. Create, List and Ask are for its handlers, on any goroutine.
type Game struct {
	settings roomtypes.Settings
	faults   []error

	kinds        map[string]*kind
	handledBy    map[string][]*kind // by event, the last defined first
	events       map[string]*handler
	identify     func(context.Context, *Client) (string, error)
	onConnection []func(*Client) error
	static       fs.FS
	routes       *http.ServeMux
	recordings   *recording.Folder // nil unless the node records

	// Start sets these.
	router  *router.Router
	clock   *clock.Clock
	monitor inspect.Monitor
	log     *zap.Logger
	edge    *edge.Edge  // for its log of faults that are said once
	sampled *zap.Logger // for what a client can cause again and again
}

func (g *Game) add(k *kind, err error) {
	if g.kinds[k.name] != nil {
		err = errors.Join(err, errors.New("it is defined twice"))
	}
	if err != nil {
		g.faults = append(g.faults, fmt.Errorf("room type %q: %w", k.name, err))
	}
	g.kinds[k.name] = k
	for event := range k.events {
		g.handledBy[event] = slices.Insert(g.handledBy[event], 0, k)
	}
}

// Folder returns the game's files: the --game setting's, else those of tilewire.Game, else the working directory's.
func (g *Game) Folder() fs.FS { return g.settings.Folder }

// Static serves a game's page and what that loads, in place of the folder "public" in [Game.Folder].
func (g *Game) Static(files fs.FS) { g.static = files }

// HandleFunc adds an HTTP route, with a pattern of [http.ServeMux].
func (g *Game) HandleFunc(pattern string, handler http.HandlerFunc) {
	g.routes.Handle(pattern, handler)
}

// Identify says who a new client is. One with the id of a player who has a seat is back in that room at once.
// An empty id makes it anonymous, and an error refuses it. It may block, and must not join a room.
//
// Without it, a client's auth.token names an account, and a client with no token is anonymous.
func (g *Game) Identify(identify func(ctx context.Context, c *Client) (id string, err error)) {
	g.identify = identify
}

// OnConnection adds a handler for new clients. It runs once they are back in their rooms, and ahead of their
// events. It may block. The client gets an error as the event "join_error", with {error: text}.
func (g *Game) OnConnection(handler func(c *Client) error) {
	g.onConnection = append(g.onConnection, handler)
}

// On handles an event outside any room, mostly to join one. The handler is a
// func(c *Client, arguments…), in other ways like those of [Handlers]. It may block, and
// the client's later events wait for it. If it joins a room that handles the same
// event, the event goes on to that room, which answers it unless this handler takes an [Ack].
func (g *Game) On(event string, handler any) {
	h, err := newEventHandler(event, handler, reflect.TypeFor[*Client]())
	if err == nil && g.events[event] != nil {
		err = errors.New("the event already has a handler")
	}
	if g.events[event] = h; err != nil {
		g.faults = append(g.faults, fmt.Errorf("On(%q): %w", event, err))
	}
}

// Create makes a room that is not yet public, and returns its key: a code of eight capital
// letters and digits that cannot be guessed. The type's Create is given the options as JSON.
func (g *Game) Create(ctx context.Context, roomType string, options any) (key string, err error) {
	text, err := json.Marshal(options)
	if err == nil {
		_, err = g.runningKind(roomType)
	}
	if err != nil {
		return "", err
	}
	return g.router.Create(ctx, roomType, text)
}

// Labels describe a public room: up to 16, with names and values of up to 256 bytes.
type Labels map[string]string

// A Listing is a public room, as it was a moment ago.
type Listing struct {
	Key     string `json:"key"`
	Labels  Labels `json:"labels"`
	Players int    `json:"players"`
	Size    int    `json:"size"` // 0 for no limit
	Locked  bool   `json:"locked"`
}

// List returns the public rooms of a type that have all the labels: the newest 1,000, oldest first.
func (g *Game) List(ctx context.Context, roomType string, labels Labels) ([]Listing, error) {
	_, err := g.runningKind(roomType)
	if err := errors.Join(err, checkLabels(labels)); err != nil {
		return nil, err
	}
	entries, err := g.router.List(ctx, roomType, labels, maxListed)
	list := make([]Listing, len(entries))
	for i, e := range entries {
		list[i] = Listing{Key: e.Key, Labels: Labels{}, Players: e.Players, Size: e.Size, Locked: e.Locked}
		maps.Copy(list[i].Labels, e.Labels)
	}
	return list, err
}

// Ask sends a message to a room, on whichever node, and waits until it is handled. It returns the handler's
// error, and fills what answer points to, if anything, with the first argument of its [Ack]. After [ErrUnavailable],
// the message may or may not have been handled.
func (g *Game) Ask(ctx context.Context, roomType, key string, answer any, name string, args ...any) error {
	k, err := g.runningKind(roomType)
	if err != nil {
		return err
	}
	to, question, err := g.address(roomType, key, name, args)
	if err != nil {
		return err
	}
	var create *message.New
	if k.onDemand {
		create = &message.New{}
	}
	reply, err := g.router.Ask(ctx, to, question, create)
	list := wire.List(reply.List)
	if first := list.Next(); err == nil && answer != nil && first != nil {
		return values.Decode(first, reply.Attachments, answer)
	}
	return err
}

func (g *Game) kind(name string) (*kind, error) {
	if k := g.kinds[name]; k != nil {
		return k, nil
	}
	return nil, fmt.Errorf("there is no room type %.64q", name)
}

func (g *Game) runningKind(name string) (*kind, error) {
	if g.router == nil {
		return nil, errNotStarted
	}
	return g.kind(name)
}

// locate checks a room's name and key.
func (g *Game) locate(roomType, key string) (storage.RoomID, *kind, error) {
	k, err := g.kind(roomType)
	if err == nil {
		err = checkName("a room's key", key)
	}
	return storage.RoomID{Name: roomType, Key: key}, k, err
}

// address checks a message to a room, and encodes it.
func (g *Game) address(roomType, key, name string, args []any) (to storage.RoomID, p message.Packet, err error) {
	to, k, err := g.locate(roomType, key)
	if err == nil {
		p.List, err = k.encodeMessage(name, args)
	}
	return to, p, err
}
