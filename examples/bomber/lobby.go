package main

import (
	"slices"

	"github.com/tilewire/tilewire/rooms"
)

// A lobby shows the matches that take players.
type lobby struct{ Offers []offer }

type offer struct {
	Key  string `json:"id"`
	Name string `json:"name"`
}

// nameOf returns as much of a match's key as the menu has space for.
func nameOf(key string) string { return key[:4] }

var lobbyType = rooms.Type[lobby]{
	Name: "lobby", OnDemand: true,
	Saves: rooms.Checkpoints, // the client does not enter again after a crash
	Watch: "match", Listed: (*lobby).show,
	Events: rooms.Handlers{
		"enter lobby": func(l *lobby, _ *rooms.Room, _ *rooms.Player, ack rooms.Ack) { ack(l.Offers) },
	},
}

func (l *lobby) show(r *rooms.Room, matches []rooms.Listing) {
	var offers []offer
	for _, m := range matches {
		offers = append(offers, offer{m.Key, nameOf(m.Key)})
	}
	if !slices.Equal(offers, l.Offers) {
		l.Offers = offers
		r.Emit("display pending games", offers)
	}
}
