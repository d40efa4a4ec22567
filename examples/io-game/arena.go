package main

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tilewire/tilewire/server"
)

// Lengths are in pixels, and times in seconds.
const (
	arenaSize   = 3000
	sightRange  = 1500
	hitRange    = 23 // a ship's radius and a bullet's
	shipSpeed   = 400
	bulletSpeed = 800
	reloadTime  = 0.25
	fullHealth  = 100
	damage      = 10
	hitScore    = 20
	maxName     = 15 // characters; the client shows no more
)

type vector struct{ x, y float64 }

func (v vector) plus(w vector, times float64) vector { return vector{v.x + w.x*times, v.y + w.y*times} }

func (v vector) within(distance float64, of vector) bool {
	dx, dy := v.x-of.x, v.y-of.y
	return dx*dx+dy*dy <= distance*distance
}

func (v vector) clamped() vector {
	return vector{min(max(v.x, 0), arenaSize), min(max(v.y, 0), arenaSize)}
}

type ship struct {
	socket  *server.Socket
	name    []byte // as JSON
	at      vector
	angle   float64 // clockwise from straight up
	heading vector
	health  int
	reload  float64
	score   float64
}

func (s *ship) steer(angle float64) {
	sin, cos := math.Sincos(angle)
	s.angle, s.heading = angle, vector{sin, -cos}
}

type bullet struct {
	id          int
	owner       *ship
	at, heading vector
}

// An arena holds the rules. Only the server's loop touches it.
type arena struct {
	ships   []*ship
	bullets []bullet
	fired   int
}

// join starts a new life, which ends any earlier one.
func (a *arena) join(s *ship, name string) {
	a.leave(s)
	letters := []rune(name)
	quoted, _ := json.Marshal(string(letters[:min(len(letters), maxName)])) // a string cannot fail
	middle := func() float64 { return arenaSize/4 + rand.Float64()*arenaSize/2 }
	*s = ship{socket: s.socket, name: quoted, at: vector{middle(), middle()}, health: fullHealth}
	s.steer(rand.Float64() * 2 * math.Pi)
	a.ships = append(a.ships, s)
}

func (a *arena) leave(s *ship) {
	a.ships = slices.DeleteFunc(a.ships, func(other *ship) bool { return other == s })
}

// step moves on by some seconds, and returns the ships that were destroyed.
func (a *arena) step(seconds float64) (dead []*ship) {
	for i := range a.bullets {
		b := &a.bullets[i]
		b.at = b.at.plus(b.heading, bulletSpeed*seconds)
	}
	for _, s := range a.ships {
		s.at = s.at.plus(s.heading, shipSpeed*seconds).clamped()
		s.score += seconds
		if s.reload -= seconds; s.reload <= 0 {
			s.reload += reloadTime
			a.fired++
			a.bullets = append(a.bullets, bullet{a.fired, s, s.at, s.heading})
		}
	}
	a.bullets = slices.DeleteFunc(a.bullets, func(b bullet) bool { return b.at != b.at.clamped() || a.strike(b) })
	a.ships = slices.DeleteFunc(a.ships, func(s *ship) bool {
		if s.health <= 0 {
			dead = append(dead, s)
		}
		return s.health <= 0
	})
	return dead
}

// strike harms the first ship that b touches, and reports whether there was one.
func (a *arena) strike(b bullet) bool {
	for _, s := range a.ships {
		if s.at.within(hitRange, b.at) && s != b.owner {
			s.health -= damage
			b.owner.score += hitScore
			return true
		}
	}
	return false
}
