package tileroom

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/tilewire/tilewire/internal/rawworld"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// player is a character's stay in a room, from its join until its leaving is stored.
type player struct {
	character int64
	entity    *world.Entity // nil until it has been in the world at the end of a step
	replica   *replica      // of entity
	departed  bool          // the runner has been told that its entity is gone

	played bool                      // it has sent an input
	listed *storage.CharacterListing // as of its last save
	asked  int                       // how many of the calls that were asked for it have yet to end

	// What its client may know of it, and holds unless it is owed a whole view.
	belongings belongings
	vars       []privateVar

	// What the next step tells of its latest save.
	stored     *world.Character
	storedVars world.Vars
	varsWait   bool // its private Vars wait for the save that is being stored

	// Its client.
	connected bool
	packed    bool   // it has asked for the packed form
	toldAt    int    // the tick of its last frame
	token     string // a new guest's, until it has been sent
	view      view
	wantsInit bool
	nextInit  time.Time       // a resync waits until then
	sequence  int             // of the last input that was handled
	private   packets.Private // what only this client is told in this tick

	mayHoldKey bool // it has steered since its key was last released for it
}

// privateVar is one of Rules.Private.
type privateVar struct {
	name  world.Var[json.RawMessage]
	value string // JSON, or empty for none
}

func newPlayer(c *world.Character, private []world.Var[json.RawMessage]) *player {
	p := &player{character: c.ID, listed: listingOf(c), belongings: belongingsOf(c), vars: make([]privateVar, len(private))}
	for i, name := range private {
		p.vars[i] = privateVar{name, string(orNone(name.Get(&c.Traits.Vars)))}
	}
	return p
}

// connect starts a new link, which is owed a whole view at once.
func (p *player) connect(c runner.Connect) {
	if !c.Resumed {
		p.sequence = 0 // each connection numbers its own inputs
	}
	p.connected, p.packed, p.token = true, c.Packed, c.Token
	p.view, p.wantsInit, p.nextInit = view{}, true, time.Time{}
	p.private.Reset()
}

// tellAll puts the complete private state in the next packet, as its difference from an empty one.
func (p *player) tellAll() {
	private := &p.private
	for _, list := range [...]*packets.List{&private.Inventory, &private.Equipment, &private.Medals, &private.Balances, &private.Channels, &private.Vars} {
		*list = (*list)[:0]
	}
	private.Sequence, private.Token, p.token = p.sequence, p.token, ""
	p.belongings.tell(private, new(belongings))
	for _, v := range p.vars {
		if v.value != "" {
			private.Vars = private.Vars.Member(string(v.name), []byte(v.value))
		}
	}
}

// saveTaken is called when a save has the player. Only one that holds its Vars back can have newer ones than were told.
func (p *player) saveTaken() { p.varsWait = p.entity != nil && rawworld.Unsaved(p.entity) }

// saved is given the character as it is stored. Of several saves between two steps, the last is told.
func (p *player) saved(c *world.Character) {
	if p.stored = c; p.varsWait {
		p.storedVars = c.Traits.Vars
	}
}

// tellStored puts what the latest save changed in the next packet.
func (p *player) tellStored() {
	held := p.belongings
	p.belongings = belongingsOf(p.stored)
	p.belongings.tell(&p.private, &held)
	// If nothing more waits to be stored, the entity has newer Vars, and they are told when it is replicated.
	if p.storedVars != nil && (rawworld.Unsaved(p.entity) || p.entity.Gone()) {
		p.tellVars(&p.storedVars)
	}
	p.stored, p.storedVars = nil, nil
}

// tellVars puts the private Vars that differ in the next packet. Call it at most once a tick.
func (p *player) tellVars(from world.Holder) {
	for i := range p.vars {
		v := &p.vars[i]
		if value := orNone(v.name.Get(from)); string(value) != v.value {
			v.value = string(value)
			p.private.Vars = p.private.Vars.Member(string(v.name), []byte(cmp.Or(v.value, "null")))
		}
	}
}

// orNone makes a Var that is null the same as one that was never set.
func orNone(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}
