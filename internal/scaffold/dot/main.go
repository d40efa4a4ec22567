// In this game, up to four players race to click a dot. It has all of tilewire's commands:
//
//	go run . serve
//
// Its page and tilewire.toml are read from the working directory. The guide is docs/rooms.md in tilewire's source.
package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/rooms"
)

func main() { tilewire.Main(tilewire.Game{Rooms: setUp}) }

func setUp(g *rooms.Game) error {
	rooms.Define(g, rooms.Type[race]{
		Name: "race", Size: 4, Saves: rooms.Checkpoints,
		Create: (*race).create, Join: (*race).join, Resume: (*race).resume, Leave: (*race).leave,
		Events:   rooms.Handlers{"hit": (*race).hit},
		Messages: rooms.Handlers{"jump": (*race).jump},
	})
	g.Identify(identify)
	g.OnConnection(func(c *rooms.Client) error {
		c.Emit("you", c.ID())
		return c.Match("race", nil, nil)
	})
	return nil
}

// identify lets a player come back to its seat. It hashes the client's secret, since others see the id.
func identify(_ context.Context, c *rooms.Client) (string, error) {
	var auth struct{ Secret string }
	if json.Unmarshal(c.Auth(), &auth) != nil || auth.Secret == "" {
		return "", errors.New("auth must have a secret")
	}
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(auth.Secret))), nil
}

const dotRests = 3 * time.Second

// race is one room's state. It is stored as JSON, so it lasts through a restart.
type race struct {
	Dot      dot
	Scores   map[string]int // by player
	NextJump rooms.Timer
}

type dot struct {
	Number int `json:"number"`
	X      int `json:"x"` // from 0 to 99, as is Y
	Y      int `json:"y"`
}

func (s *race) create(r *rooms.Room, _ json.RawMessage) error {
	s.Scores = map[string]int{}
	s.jump(r)
	return nil
}

func (s *race) join(r *rooms.Room, p *rooms.Player, _ json.RawMessage) error {
	s.Scores[p.ID()] = 0
	p.Emit("dot", s.Dot)
	r.Emit("scores", s.Scores)
	return nil
}

// resume catches up a player who may have missed events.
func (s *race) resume(_ *rooms.Room, p *rooms.Player) {
	p.Emit("dot", s.Dot)
	p.Emit("scores", s.Scores)
}

func (s *race) leave(r *rooms.Room, p *rooms.Player) {
	delete(s.Scores, p.ID())
	r.Emit("scores", s.Scores)
}

// hit counts only for the first who names the present dot.
func (s *race) hit(r *rooms.Room, p *rooms.Player, number int) {
	if number == s.Dot.Number {
		s.Scores[p.ID()]++
		r.Emit("scores", s.Scores)
		s.jump(r)
	}
}

func (s *race) jump(r *rooms.Room) {
	s.Dot = dot{s.Dot.Number + 1, r.Rand().IntN(100), r.Rand().IntN(100)}
	r.Emit("dot", s.Dot)
	r.Cancel(s.NextJump)
	s.NextJump = r.After(dotRests, "jump")
}
