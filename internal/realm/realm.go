// Package realm is a tile world as it is reached from outside its rooms: by a game's routes, the work of its calls, and the admin API.
// All of it goes through the store, so any node can speak for the whole game.
package realm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/world"
	"github.com/tilewire/tilewire/world/rpg"
)

// Config is what a Realm is made of.
type Config struct {
	Store storage.Store
	Rules *world.Rules
	// FindMap returns the true spelling of one of this node's maps, whose name was typed in any letter case.
	FindMap func(typed string) (name string, found bool)
	// Knock has a character's room or, if character is 0, the given one look in the store soon. It must not block.
	Knock   func(room storage.RoomID, character int64)
	Monitor inspect.Monitor
}

// Realm is a world.Realm. A call that the database fails is not repeated.
type Realm struct {
	world.Realm // nil: only for its unexported method
	config      Config
}

// New returns a game's realm.
func New(config Config) *Realm { return &Realm{config: config} }

// Send implements world.Realm.
func (r *Realm) Send(ctx context.Context, to world.Address, command string, value any, key string) error {
	text, err := canonical(value)
	if err != nil {
		return badCommand(err)
	}
	if len(key) > storage.MaxKey || !storage.IsText(key) {
		return badCommand(fmt.Errorf("a key has up to %d bytes of UTF-8 without NUL", storage.MaxKey))
	}
	if command == BanCommand && to.Character != 0 {
		return r.sendBan(ctx, to.Character, text, key)
	}
	if err := r.config.Rules.CheckCommand(command, text); err != nil {
		return badCommand(err)
	}
	if name, found := r.config.FindMap(to.Map); found {
		to.Map = name
	}
	if command == string(rpg.Move) {
		if text, err = r.resolveMove(ctx, text); err != nil {
			return err
		}
	}
	letter, err := EncodeLetter(world.Letter{To: to, Name: command, Value: text})
	if err != nil {
		return err
	}
	if err := r.config.Store.Post(ctx, letter, key); err != nil {
		return translate(err)
	}
	r.config.Monitor.Count(inspect.LetterSent)
	r.config.Knock(letter.To, letter.Character)
	return nil
}

// resolveMove spells a move's map as the game does, and refuses one that no node has. A room can do neither, as it knows only its own.
func (r *Realm) resolveMove(ctx context.Context, move json.RawMessage) (json.RawMessage, error) {
	var to rpg.Destination
	_ = json.Unmarshal(move, &to) // a game may have put a command of another shape in its place
	switch name, found := r.config.FindMap(to.Map); {
	case to.Map == name:
		return move, nil
	case found:
		to.Map = name
		return canonical(to)
	}
	_, offered, err := r.config.Store.Offered(ctx, to.Map) // by a node with a newer game
	if err == nil && !offered {
		err = badCommand(fmt.Errorf("there is no map %.80q", to.Map))
	}
	return move, err
}

// canonical encodes a value with its keys sorted, so that a sender who repeats a command need not repeat their order.
func canonical(value any) (json.RawMessage, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var plain any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&plain); err != nil {
		return nil, err
	}
	return json.Marshal(plain)
}

func badCommand(why error) error { return fmt.Errorf("%w: %w", world.ErrBadCommand, why) }

// translate turns the store's denials into the errors that a game knows.
func translate(err error) error {
	switch {
	case errors.Is(err, storage.ErrNoCharacter), errors.Is(err, storage.ErrNoRoom):
		return world.ErrNotFound
	case errors.Is(err, storage.ErrKeyUsed):
		return world.ErrKeyUsed
	case errors.Is(err, storage.ErrTooMany):
		return world.ErrTooMany
	}
	return err
}
