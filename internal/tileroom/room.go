package tileroom

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/rawworld"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/world"
)

// actionResync is the input by which a client asks for a new map init.
const actionResync = "resync"

// The inputs by which a client may come to hold a key.
const actionSteer, actionAtTile = "steer", "atTile"

// Recorder keeps what is needed to replay a world's steps. Only its room calls it.
type Recorder interface {
	// Stepped is called after each step, and may not keep turn.
	Stepped(turn world.Turn)
	Close()
}

// room is one instance of a map, as a runner.Room.
type room struct {
	game        *Game
	world       *world.World
	out         runner.Output
	record      func(*world.World) Recorder // nil records nothing
	monitor     inspect.Monitor
	log         *zap.Logger
	deadlines   *deadlines
	outdated    func() bool
	broadcaster broadcaster

	lastRan     time.Time
	stepped     bool // it has run a step since it opened
	recorder    Recorder
	players     []*player // in the order of joining
	byCharacter map[int64]*player
	turn        world.Turn  // the next; its lists are reused
	saving      *world.Save // the one that is being stored
	stored      []*player   // those with a save that is not told yet
	earnings    earnings
	inbox       inbox
	lanes       map[string]*lane
	complained  map[string]time.Time // when each message was last logged
}

// open takes in the characters that the room was stored with.
func (r *room) open(characters []world.Character) {
	r.byCharacter, r.complained = map[int64]*player{}, map[string]time.Time{}
	r.earnings.victims, r.inbox.backoffs = map[*world.Entity]int{}, map[int64]time.Duration{}
	if r.world.Now().UnixMicro() > 0 {
		r.lastRan = r.world.Now()
	}
	for _, c := range characters {
		r.addPlayer(c)
		p, e := r.byCharacter[c.ID], r.world.Player(c.ID)
		p.played = true // its inputs may have been lost with the last opening
		p.mayHoldKey = e != nil && e.Steered()
		r.releaseKey(p)
	}
}

func (r *room) LastRan() time.Time { return r.lastRan }

func (r *room) Outdated() bool { return r.outdated() }

func (r *room) Step(turn *runner.Turn) {
	r.takeTurn(turn)
	r.takeLetters(turn.Letters)
	r.followClock(turn.Now)
	r.world.Step(r.turn)
	if r.recorder != nil {
		r.recorder.Stepped(r.turn)
	}
	r.turn = world.Turn{Inputs: r.turn.Inputs[:0]}

	r.takeChanges()
	r.hear(turn.Notices)
	r.broadcaster.broadcast(r.players, r.world.Tick(), r.world.Now())
	r.broadcaster.reportSent(r.monitor)
	for _, p := range r.players {
		if !p.departed && (p.entity == nil || p.entity.Gone()) {
			p.departed = true
			r.out.Depart(p.character)
		}
	}
}

// takeTurn handles what concerns connections, and puts the rest in the world's turn.
func (r *room) takeTurn(turn *runner.Turn) {
	r.turn.Now, r.turn.CannotSave, r.turn.Leaves = turn.Now, turn.CannotSave, turn.Leaves
	for _, stored := range turn.Joins {
		c, err := decodeCharacter(stored)
		if err != nil {
			r.log.Error("a character that cannot be read was given to the room", zap.Error(err))
			r.out.Depart(stored.ID)
		} else if r.byCharacter[c.ID] == nil {
			r.addPlayer(c)
		}
	}
	for _, c := range turn.Connects {
		if p := r.byCharacter[c.Character]; p != nil {
			p.connect(c)
			r.releaseKey(p)
		}
	}
	for i := range turn.Inputs {
		if p := r.byCharacter[turn.Inputs[i].Character]; p != nil {
			r.takeInput(p, &turn.Inputs[i])
		}
	}
	for _, character := range turn.Drops {
		if p := r.byCharacter[character]; p != nil {
			p.connected = false
			r.releaseKey(p)
		}
	}
}

// releaseKey ends a player's steering, whose own release may be lost with its link. It goes through the turn, so that it is recorded.
func (r *room) releaseKey(p *player) {
	if p.mayHoldKey && r.game.config.Rules.Inputs[actionSteer] == nil {
		r.turn.Inputs = append(r.turn.Inputs, world.Input{Character: p.character, Action: actionSteer, Value: []byte("null")})
	}
	p.mayHoldKey = false
}

// addPlayer has a character join in the next step, unless the checkpoint has put it in the world.
func (r *room) addPlayer(c world.Character) {
	p := newPlayer(&c, r.game.private)
	r.players, r.byCharacter[c.ID] = append(r.players, p), p
	if r.world.Player(c.ID) == nil {
		r.turn.Joins = append(r.turn.Joins, c)
	}
}

func (r *room) takeInput(p *player, in *runner.Input) {
	p.played = true
	if in.Sequence != 0 {
		p.sequence, p.private.Sequence = in.Sequence, in.Sequence
	}
	switch {
	case in.Refusal != "":
		r.refuse(p, in.Sequence, world.Refusal(in.Refusal))
	case p.departed:
		r.refuse(p, in.Sequence, world.Unavailable)
	case in.Action == actionResync:
		p.wantsInit = true
	default:
		p.mayHoldKey = p.mayHoldKey || in.Action == actionSteer || in.Action == actionAtTile
		r.turn.Inputs = append(r.turn.Inputs, world.Input{Character: p.character, Sequence: in.Sequence, Action: in.Action, Value: in.Value})
	}
}

// followClock corrects the times that a wrong clock has left in the world, and in the characters that
// are about to join. It runs before the step is recorded, so that a replay needs to know nothing of it.
func (r *room) followClock(now time.Time) {
	was := r.world.Now()
	rewound := r.world.FollowClock(now, r.deadlines.vars...)
	if rewound {
		r.log.Warn("the room's time was ahead of the clock, and is set back", zap.Time("from", was), zap.Time("to", now))
		for _, p := range r.players {
			p.nextInit = time.Time{}
		}
	}
	if r.world.Now().After(now) { // by less than a second, which the world waits out
		now = r.world.Now()
	}
	limit := func(character int64, vars world.Holder) {
		if r.deadlines.limit(vars, now) {
			r.log.Warn("a character's cooldowns were set by a clock that was ahead, and are ended", zap.Int64("character", character))
		}
	}
	for i := range r.turn.Joins {
		limit(r.turn.Joins[i].ID, &r.turn.Joins[i].Traits.Vars)
	}
	if !r.stepped { // a character's row can be newer than the checkpoint
		for e := range r.world.Entities(world.TypePlayer) {
			limit(e.Character(), e)
		}
	}
	if rewound || !r.stepped {
		r.startRecording()
	}
	r.stepped = true
}

// takeChanges puts what the last step changed in the grid, and in the players' private parts.
func (r *room) takeChanges() {
	changes := r.world.TakeChanges()
	for _, err := range changes.Panics {
		r.monitor.Count(inspect.RulePanicked)
		r.complain("a game rule panicked", zap.Error(err))
	}
	for _, p := range r.stored {
		p.tellStored()
	}
	r.stored = nil
	r.sendOff(&changes)
	earned, victims := r.earnings.release(r.world)
	for _, held := range earned {
		r.announce(held.event, held.cast)
	}
	for _, event := range changes.Events {
		if named := r.broadcaster.grid.castOf(event, r.world, changes.Entities); !r.earnings.hold(event, named) {
			r.announce(event, named)
		}
	}
	for _, e := range changes.Entities {
		r.replicate(e)
	}
	for _, e := range victims {
		if !slices.Contains(changes.Entities, e) { // a replica takes one update a tick
			r.replicate(e)
		}
	}
	for _, refused := range changes.Refused {
		if p := r.byCharacter[refused.Character]; p != nil {
			r.refuse(p, refused.Sequence, refused.Reason)
		}
	}
	for _, n := range changes.Told {
		r.deliver(n)
	}
}

func (r *room) announce(event world.Event, named cast) {
	if !r.broadcaster.grid.announce(event, named) {
		r.complain("an event was not sent; add its kind to Rules.EventKinds", zap.String("kind", event.Kind))
	}
}

func (r *room) replicate(e *world.Entity) {
	if r.earnings.hides(e) {
		return
	}
	grid, p := r.broadcaster.grid, r.byCharacter[e.Character()]
	if p == nil || e.Gone() {
		grid.replicate(e, nil)
		return
	}
	grid.replicate(e, &p.belongings)
	if p.entity == nil {
		p.entity, p.replica = e, grid.replicas[e.ID()]
	}
	if len(p.vars) > 0 && !rawworld.Unsaved(e) {
		p.tellVars(e)
	}
}

func (r *room) refuse(p *player, sequence int, reason world.Refusal) {
	p.private.Refuse(sequence, string(reason))
	r.monitor.Refused(string(reason))
}

// complain logs a fault of the game's rules, but not on every tick that repeats it.
func (r *room) complain(message string, detail zap.Field) {
	const atMostEvery = time.Second
	if now := r.world.Now(); now.Sub(r.complained[message]).Abs() >= atMostEvery {
		r.complained[message] = now
		r.log.Error(message, detail)
	}
}

func (r *room) TakeSave(checkpoint bool) *storage.Save {
	s := r.world.TakeSave(checkpoint)
	if s == nil && r.earnings.needSave() { // a rule announced the event itself, so only a checkpoint can have its cause
		s = r.world.TakeSave(true)
	}
	if s == nil {
		return nil
	}
	r.saving = s
	r.earnings.saveTaken()
	for i := range s.Characters {
		if p := r.byCharacter[s.Characters[i].ID]; p != nil {
			p.saveTaken()
		}
	}
	return r.encodeSave(s)
}

func (r *room) Saved() {
	s := r.saving
	r.saving = nil
	r.world.Saved(s)
	r.earnings.saved()
	r.sendParting(s)
	for i, c := range s.Characters {
		if p := r.byCharacter[c.ID]; p != nil {
			if p.stored == nil {
				r.stored = append(r.stored, p)
			}
			p.saved(&s.Characters[i])
		}
	}
	for _, character := range s.Left {
		delete(r.byCharacter, character)
	}
	r.players = slices.DeleteFunc(r.players, func(p *player) bool { return r.byCharacter[p.character] == nil })
}

func (r *room) Draw(picture *inspect.Picture, walls bool) {
	t := r.broadcaster.grid.terrain
	picture.Width, picture.Height, picture.Entities = t.Width, t.Height, []inspect.Marker{}
	if walls {
		picture.Blocked = t.walls
	}
	for _, layer := range [...]world.Type{world.TypeUsable, world.TypeItem, world.TypeMonster, world.TypePlayer} {
		for e := range r.world.Entities(layer) {
			picture.Entities = append(picture.Entities, inspect.Marker{
				ID: e.ID(), Type: layer.String(), X: e.Tile().X, Y: e.Tile().Y, Name: e.Name(), Character: e.Character(),
			})
		}
	}
}

func (r *room) Close() { r.stopRecording() }

// startRecording ends the present recording, if any, and starts one from the world as it is now.
func (r *room) startRecording() {
	r.stopRecording()
	if r.record != nil {
		r.recorder = r.record(r.world)
	}
}

func (r *room) stopRecording() {
	if r.recorder != nil {
		r.recorder.Close()
		r.recorder = nil
	}
}
