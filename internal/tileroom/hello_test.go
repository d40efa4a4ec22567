package tileroom

import (
	"errors"
	"net/url"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/world"
)

func TestWhereANewCharacterStarts(t *testing.T) {
	core, logs := observer.New(zap.WarnLevel)
	g := &Game{config: Config{StartMap: "yard", Log: zap.New(core)}}
	g.terrains.Store(&map[string]*terrain{
		"yard": {Map: &world.Map{}}, "Vault": {Map: &world.Map{}}, "Cafe\u0301": {Map: field("Cafe\u0301", 4)},
	})
	elsewhere := func(name string) (storage.Offer, bool) {
		return storage.Offer{Name: name, Entrance: true}, name == "new"
	}
	ask := func(name string) (string, error) {
		hello := must(g.ReadHello(nil, url.Values{"map": {name}}, elsewhere))
		return hello.Start, hello.Refusal
	}
	for asked, want := range map[string]string{"": "yard", "YARD": "yard", "CAFÉ": "Cafe\u0301", "new": "new", "Vault": "yard", "vault": "yard"} {
		if got, err := ask(asked); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", asked, got, err, want)
		}
	}
	if _, err := ask("moon"); !errors.Is(err, errUnknownMap) {
		t.Errorf("a map that no node has: got %v", err)
	}
	if all := logs.All(); len(all) != 1 || all[0].ContextMap()["map"] != "Vault" {
		t.Errorf("the map with no spawn should be logged once, and no other: %v", all)
	}
}
