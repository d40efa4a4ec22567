package tileroom

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/tilewire/tilewire/internal/gateway"
	"github.com/tilewire/tilewire/internal/packed"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/world"
)

const maxName = 64 // characters

// The messages of connect errors. Clients may compare them.
var (
	errBadAuth    = errors.New("map, name and token must be text")
	errLongName   = errors.New("name is too long")
	errBadName    = errors.New("bad name")
	errUnknownMap = errors.New("unknown map")
)

// Start implements gateway.Game.
func (g *Game) Start() string { return g.config.StartMap }

// ReadHello implements gateway.Game.
func (g *Game) ReadHello(auth json.RawMessage, query url.Values, elsewhere func(string) (storage.Offer, bool)) (gateway.Hello, error) {
	var given struct {
		Map, Name, Token string
		Guest            any // a game may have a key of its own by this name
	}
	if len(auth) > 0 && json.Unmarshal(auth, &given) != nil {
		return gateway.Hello{}, errBadAuth
	}
	typed := cmp.Or(given.Name, query.Get("name"))
	name := strings.Join(strings.Fields(world.CleanText(typed)), " ")
	if utf8.RuneCountInString(name) > maxName {
		return gateway.Hello{}, errLongName
	}
	start, refusal := g.startOn(cmp.Or(given.Map, query.Get("map"), g.Start()), elsewhere)
	if name == "" && typed != "" {
		refusal = errBadName
	}
	traits, _ := json.Marshal(world.Traits{Name: name}) // a text cannot fail
	guest, _ := given.Guest.(string)
	return gateway.Hello{
		Token: cmp.Or(given.Token, query.Get("token")), Guest: cmp.Or(guest, query.Get("guest")),
		Packed: packed.IsAsked(auth, query.Get("encoding")),
		Name:   name, Start: start, Traits: traits, Refusal: refusal,
	}, nil
}

// startOn returns the map that a client asks for or, if that is no entrance, the start map.
func (g *Game) startOn(name string, elsewhere func(string) (storage.Offer, bool)) (string, error) {
	offer, found := storage.Offer{}, true
	if t := g.terrain(name); t != nil {
		offer = offerOf(name, t)
	} else {
		offer, found = elsewhere(name)
	}
	switch {
	case !found:
		return "", errUnknownMap
	case offer.Entrance:
		return name, nil
	}
	return g.Start(), nil
}
