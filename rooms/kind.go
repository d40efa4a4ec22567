package rooms

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"time"

	"github.com/tilewire/tilewire/internal/roomtypes"
)

const maxTickRate = 240

var typeName = regexp.MustCompile(`^[\w-]{1,64}$`)

// kind is a Type that has been checked, in a form that does not depend on its state's type.
type kind struct {
	name     string
	size     int
	onDemand bool
	saves    Saves
	grace    time.Duration
	expiry   time.Duration
	version  int
	period   time.Duration // 0 without a tick
	watch    string
	queue    *Queue // nil unless it is one

	recent chan recentList // holds it, unless somebody is reading it anew

	events, messages map[string]*handler
	calls            map[string]*callKind
	hooks
}

// hooks are a Type's other functions. None is nil but migrate.
type hooks struct {
	newState            func() any
	migrate             func(r *Room, version int, stored json.RawMessage) error
	init                func(state any)
	create              func(r *Room, options json.RawMessage) error
	join                func(r *Room, p *Player, options json.RawMessage) error
	drop, resume, leave func(r *Room, p *Player)
	close               func(r *Room)
	tick                func(r *Room, elapsed time.Duration)
	listed              func(r *Room, list []Listing)
}

func newKind[S any](t Type[S], settings roomtypes.Settings) (*kind, error) {
	var faults []error
	need := func(ok bool, fault string) {
		if !ok {
			faults = append(faults, errors.New(fault))
		}
	}
	need(typeName.MatchString(t.Name), `Name must have 1 to 64 letters, digits, "-" and "_"`)
	need(t.Size >= 0 && t.Expiry >= 0 && t.Version >= 0, "none of Size, Expiry and Version may be negative")
	need(t.Saves >= NoSaves && t.Saves <= EveryChange, "Saves must be NoSaves, Checkpoints or EveryChange")
	need(t.Expiry < Forever || t.Saves != NoSaves, "an Expiry of Forever needs Saves, or a crash would end the room")
	need(!isSlip(t.Grace) && !isSlip(t.Expiry), "a Grace or an Expiry is under a millisecond: multiply it by a unit, such as time.Second")
	need(t.TickRate >= 0 && t.TickRate <= maxTickRate, fmt.Sprint("TickRate must be from 0 to ", maxTickRate))
	need(t.TickRate == 0 || t.Tick != nil, "TickRate needs Tick")
	need((t.Watch == "") == (t.Listed == nil), "Watch and Listed go together")
	faults = append(faults, checkStorable(reflect.TypeFor[S]()))

	k := &kind{
		name: t.Name, size: t.Size, onDemand: t.OnDemand, saves: t.Saves, grace: min(max(0, cmp.Or(t.Grace, settings.Grace)), Forever),
		expiry: min(t.Expiry, Forever), version: t.Version, watch: t.Watch, hooks: t.hooks(),
	}
	k.recent = make(chan recentList, 1)
	k.recent <- recentList{}
	if t.Tick != nil {
		k.period = time.Second / time.Duration(cmp.Or(t.TickRate, settings.TickRate))
	}
	state, room := reflect.TypeFor[*S](), reflect.TypeFor[*Room]()
	k.events = convertAll(t.Events, "Events", &faults, func(name string, fn any) (*handler, error) {
		return newEventHandler(name, fn, state, room, reflect.TypeFor[*Player]())
	})
	k.messages = convertAll(t.Messages, "Messages", &faults, func(name string, fn any) (*handler, error) { return newHandler(name, fn, state, room) })
	k.calls = convertAll(t.Calls, "Calls", &faults, func(name string, c Call) (*callKind, error) { return newCallKind(name, c, state) })
	return k, errors.Join(faults...)
}

func isSlip(d time.Duration) bool { return d > 0 && d < time.Millisecond }

func convertAll[From, To any](all map[string]From, field string, faults *[]error, convert func(string, From) (To, error)) map[string]To {
	converted := make(map[string]To, len(all))
	for name, from := range all {
		var err error
		if converted[name], err = convert(name, from); err != nil {
			*faults = append(*faults, fmt.Errorf("%s[%q]: %w", field, name, err))
		}
	}
	return converted
}

func (t Type[S]) hooks() hooks {
	onPlayer := func(hook func(*S, *Room, *Player)) func(*Room, *Player) {
		return func(r *Room, p *Player) {
			if hook != nil {
				hook(r.state.(*S), r, p)
			}
		}
	}
	h := hooks{
		newState: func() any { return new(S) },
		init: func(state any) {
			if t.Init != nil {
				t.Init(state.(*S))
			}
		},
		create: func(r *Room, options json.RawMessage) error {
			if t.Create == nil {
				return nil
			}
			return t.Create(r.state.(*S), r, orNull(options))
		},
		join: func(r *Room, p *Player, options json.RawMessage) error {
			if t.Join == nil {
				return nil
			}
			return t.Join(r.state.(*S), r, p, orNull(options))
		},
		drop: onPlayer(t.Drop), resume: onPlayer(t.Resume), leave: onPlayer(t.Leave),
		close: func(r *Room) {
			if t.Close != nil {
				t.Close(r.state.(*S), r)
			}
		},
		tick:   func(r *Room, elapsed time.Duration) { t.Tick(r.state.(*S), r, elapsed) },
		listed: func(r *Room, list []Listing) { t.Listed(r.state.(*S), r, list) },
	}
	if t.Migrate != nil {
		h.migrate = func(r *Room, version int, stored json.RawMessage) error {
			return t.Migrate(r.state.(*S), r, version, stored)
		}
	}
	return h
}

// orNull lets a handler unmarshal its options without asking whether there are any.
func orNull(options json.RawMessage) json.RawMessage {
	if len(options) == 0 {
		return json.RawMessage("null")
	}
	return options
}

func (k *kind) checkGroup(players int) error {
	if k.size > 0 && players > k.size {
		return fmt.Errorf("room type %q has no space for a group of %d", k.name, players)
	}
	return nil
}
