package runner

import (
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

// relinkWithin is the least time that a place is kept for a connection that is making a new link.
const relinkWithin = 2 * time.Second

// seats is a room's players. It turns what their connections do into turns, and takes their frames.
type seats struct {
	grace       time.Duration
	players     []*player
	byCharacter map[int64]*player

	unread   []int64 // arriving characters that the store has not been asked for
	reading  bool    // it has been asked for some, and has yet to answer
	departed []int64 // those that go in the next save's Left

	turn      Turn       // the next
	values    []byte     // backs the Values of its inputs
	next      int        // the index in players that receiver tries first
	batch     link.Batch // the frames of the tick under way
	bytesSent int64
}

func (s *seats) add(character, login int64) *player {
	p := &player{character: character, login: login}
	s.players, s.byCharacter[character] = append(s.players, p), p
	return p
}

// restore notes the characters that a room opened with, whose connections ended some time ago.
func (s *seats) restore(characters []storage.Character, dropped time.Duration) {
	for _, c := range characters {
		p := s.byCharacter[c.ID]
		p.phase, p.everShown, p.keepUntil = joining, true, time.Now().Add(max(s.grace, relinkWithin)-dropped)
	}
}

// join puts an arriving player's character in the next turn.
func (s *seats) join(p *player, c storage.Character) {
	p.noteLogin(c.Login)
	p.phase = joining
	s.turn.Joins = append(s.turn.Joins, c)
}

// collect completes the next turn with what each connection has done since the last.
func (s *seats) collect() *Turn {
	now := time.Now()
	for _, p := range s.players {
		if l := p.link; l != nil {
			ending := l.Ending() // read before the inputs, so that the last of them count
			if p.phase == playing && p.shown && ending != link.Superseded {
				l.Inputs.Drain(func(in link.Input) { s.addInput(p, in) })
			}
			if ending != link.Open {
				p.drop(ending, now, s.grace)
			}
		}
		if p.inGame() {
			s.addNews(p, now)
		}
	}
	return &s.turn
}

func (s *seats) addInput(p *player, in link.Input) {
	noteInput(p.tap, in)
	start := len(s.values)
	s.values = append(s.values, in.Value...)
	in.Value = s.values[start:]
	s.turn.Inputs = append(s.turn.Inputs, Input{p.character, in})
}

// addNews tells the room how a player's link differs from the one that it knows of.
func (s *seats) addNews(p *player, now time.Time) {
	switch {
	case p.link == nil && p.connected:
		s.turn.Drops = append(s.turn.Drops, p.character)
	case p.link != nil && p.link != p.announced:
		resumed := p.announced != nil && p.link.SameConnection(p.announced.Claim)
		s.turn.Connects = append(s.turn.Connects, Connect{Character: p.character, Resumed: resumed, Packed: p.link.Packed, Token: p.link.Token})
		p.announced = p.link
	}
	p.connected = p.link != nil
	if p.phase == joining {
		p.phase = playing
	} else if p.link == nil && !now.Before(p.keepUntil) {
		s.turn.Leaves = append(s.turn.Leaves, p.character)
		s.Depart(p.character)
	}
}

func (s *seats) endTurn() {
	t := &s.turn
	s.next = 0
	*t, s.values = Turn{Inputs: t.Inputs[:0], Drops: t.Drops[:0], Leaves: t.Leaves[:0]}, s.values[:0]
}

// Send implements Output.
func (s *seats) Send(character int64, frame link.Frame) {
	p := s.receiver(character)
	if p == nil || p.link == nil || p.link != p.announced {
		return
	}
	if frame.Whole {
		p.shown, p.everShown = true, true
	}
	s.bytesSent += int64(len(frame.Data))
	noteFrame(p.tap, frame, p.link.Token)
	frame.Batch = &s.batch
	p.link.Client.Deliver(p.link, frame)
}

// receiver finds a player. A room mostly sends in the order of joining, and guessing so saves each frame a cache miss.
func (s *seats) receiver(character int64) *player {
	if s.next < len(s.players) && s.players[s.next].character == character {
		s.next++
		return s.players[s.next-1]
	}
	return s.byCharacter[character]
}

// Depart implements Output.
func (s *seats) Depart(character int64) {
	if p := s.byCharacter[character]; p != nil && p.phase != departed {
		p.phase = departed
		s.departed = append(s.departed, character)
	}
}

func (s *seats) takeDeparted() (characters []int64) {
	characters, s.departed = s.departed, nil
	return characters
}

// unseat forgets characters that have no seat here, and sends their connections on.
func (s *seats) unseat(characters []int64) {
	for _, character := range characters {
		s.byCharacter[character].dismiss(link.Unseated)
		delete(s.byCharacter, character)
	}
	s.players = slices.DeleteFunc(s.players, func(p *player) bool { return s.byCharacter[p.character] != p })
}

// dismissAll changes no player, so it may run beside a step that is stuck.
func (s *seats) dismissAll(why link.Dismissal) {
	for _, p := range s.players {
		if p.link != nil {
			p.link.Dismiss(why)
		}
	}
}
