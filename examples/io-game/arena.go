package main

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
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

type vector struct{ X, Y float64 }

func (v vector) plus(w vector, times float64) vector { return vector{v.X + w.X*times, v.Y + w.Y*times} }

func (v vector) within(distance float64, of vector) bool {
	dx, dy := v.X-of.X, v.Y-of.Y
	return dx*dx+dy*dy <= distance*distance
}

func (v vector) clamped() vector {
	return vector{min(max(v.X, 0), arenaSize), min(max(v.Y, 0), arenaSize)}
}

type ship struct {
	Pilot       string          // a player's id
	ID, Name    json.RawMessage // quoted once, for every update
	At, Heading vector
	Angle       float64 // clockwise from straight up
	Health      int
	Reload      float64
	Score       float64
}

func (s *ship) steer(angle float64) {
	sin, cos := math.Sincos(angle)
	s.Angle, s.Heading = angle, vector{sin, -cos}
}

type bullet struct {
	ID          int
	Pilot       string
	At, Heading vector
}

// An arena is a room's state, and holds the rules.
type arena struct {
	Ships        []*ship
	Bullets      []bullet
	Fired, Steps int
	Updater      updater `json:"-"`
}

// launch starts a new life, which ends any earlier one.
func (a *arena) launch(pilot, name string, chance *rand.Rand) {
	a.remove(pilot)
	letters := []rune(name)
	middle := func() float64 { return arenaSize/4 + chance.Float64()*arenaSize/2 }
	s := &ship{
		Pilot: pilot, ID: quote(pilot), Name: quote(string(letters[:min(len(letters), maxName)])),
		At: vector{middle(), middle()}, Health: fullHealth,
	}
	s.steer(chance.Float64() * 2 * math.Pi)
	a.Ships = append(a.Ships, s)
}

func quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return quoted
}

func (a *arena) remove(pilot string) {
	a.Ships = slices.DeleteFunc(a.Ships, func(s *ship) bool { return s.Pilot == pilot })
}

// shipOf returns nil between a pilot's lives.
func (a *arena) shipOf(pilot string) *ship {
	for _, s := range a.Ships {
		if s.Pilot == pilot {
			return s
		}
	}
	return nil
}

// step moves on by some seconds, and returns the ships that were destroyed.
func (a *arena) step(seconds float64) (dead []*ship) {
	a.Steps++
	for i := range a.Bullets {
		b := &a.Bullets[i]
		b.At = b.At.plus(b.Heading, bulletSpeed*seconds)
	}
	for _, s := range a.Ships {
		s.At = s.At.plus(s.Heading, shipSpeed*seconds).clamped()
		s.Score += seconds
		if s.Reload -= seconds; s.Reload <= 0 {
			s.Reload += reloadTime
			a.Fired++
			a.Bullets = append(a.Bullets, bullet{a.Fired, s.Pilot, s.At, s.Heading})
		}
	}
	a.Bullets = slices.DeleteFunc(a.Bullets, func(b bullet) bool { return b.At != b.At.clamped() || a.strike(b) })
	a.Ships = slices.DeleteFunc(a.Ships, func(s *ship) bool {
		if s.Health <= 0 {
			dead = append(dead, s)
		}
		return s.Health <= 0
	})
	return dead
}

// strike harms the first ship that b touches, and reports whether there was one.
func (a *arena) strike(b bullet) bool {
	for _, s := range a.Ships {
		if s.At.within(hitRange, b.At) && s.Pilot != b.Pilot {
			s.Health -= damage
			if shooter := a.shipOf(b.Pilot); shooter != nil {
				shooter.Score += hitScore
			}
			return true
		}
	}
	return false
}
