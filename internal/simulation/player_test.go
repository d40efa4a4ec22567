package simulation

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

// concurrentLogins is how close two logins must be for either to count as the newer.
const concurrentLogins = 2 * time.Second

// player is a person with one token, who may open it in a new tab at any time. Only the newest tab acts and reconnects.
type player struct {
	sim    *tiles
	number int
	dice   *dice

	mu         sync.Mutex
	token      string
	name       string // that its character was made with
	logins     []*login
	lastRoom   storage.RoomID
	tabs       int // that it has opened
	openTabs   int
	progressAt [progressKinds]time.Time
}

// login is the start of one connection.
type login struct {
	process                  *process
	dialled, decided, joined time.Time
}

// progress is something that a player sees only if its room ticks, hears it and, for items, saves.
type progress int

const (
	answered progress = iota
	stepped
	gainedItem
	lostItem
	progressKinds
)

// openTab connects to a process, or to any if that is nil, and reconnects as the stock client does.
func (p *player) openTab(at *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tabs, p.openTabs = p.tabs+1, p.openTabs+1
	tab := p.tabs
	p.sim.playersDone.Go(func() {
		p.keepVisiting(p.sim.playing, tab, at)
		p.locked(func() { p.openTabs-- })
	})
}

func (p *player) keepVisiting(ctx context.Context, tab int, at *process) {
	for ; ; at = nil {
		if at == nil {
			at = p.sim.anyProcess()
		}
		if at != nil {
			(&visit{player: p, tab: tab}).run(ctx, at)
		}
		if !sleep(ctx, p.dice.between(100*time.Millisecond, 400*time.Millisecond)) || !p.isNewest(tab) {
			return
		}
	}
}

func (p *player) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

// logIn returns the auth of a new connection. The name differs each time, so a second character for the token would show.
func (p *player) logIn(at *process) (*login, map[string]string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := &login{process: at, dialled: time.Now()}
	p.logins = append(p.logins, l)
	return l, map[string]string{
		"token": p.token, "name": fmt.Sprintf("p%d-%d", p.number, len(p.logins)), "map": pick(p.dice, mapNames[:2]),
		"encoding": []string{"json", "packed"}[(p.number+len(p.logins))%2],
	}
}

// isClearlyNewest reports whether a login was neither held up nor made while another was under way.
func (p *player) isClearlyNewest(l *login) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	heldUp := l.decided.Sub(l.dialled) > time.Second || l.process.frozen.wasShutSince(l.dialled.Add(-time.Second))
	return !heldUp && !slices.ContainsFunc(p.logins, func(other *login) bool {
		decidedMeanwhile := !other.decided.Before(l.dialled) && (l.joined.IsZero() || !other.decided.After(l.joined))
		return other != l && (decidedMeanwhile || l.dialled.Sub(other.dialled) < concurrentLogins && !other.decided.Before(l.dialled))
	})
}

// recognise keeps the first token and name that a player is given, and checks that later views are of that character.
func (p *player) recognise(token, name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.token == "" {
		p.token, p.name = token, name
	} else if name != p.name {
		p.sim.audit.fail(oneCharacter, "the token of %s was given %s", p.name, name)
	}
}

func (p *player) hasToken() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.token != ""
}

func (p *player) isNewest(tab int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tabs == tab
}

// connectedTo returns the process that a player has last dialled.
func (p *player) connectedTo() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.logins[len(p.logins)-1].process
}

func (p *player) room() storage.RoomID {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lastRoom
}

func (p *player) made(kind progress) { p.locked(func() { p.progressAt[kind] = time.Now() }) }

// hasMade reports whether a player has made each of some kinds of progress after a time.
func (p *player) hasMade(since time.Time, kinds ...progress) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !slices.ContainsFunc(kinds, func(kind progress) bool { return !p.progressAt[kind].After(since) })
}
