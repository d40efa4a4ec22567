package storage

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// ErrNotText is the fault of a row with bytes that not every database can store.
var ErrNotText = errors.New("text must be UTF-8 without NUL")

// IsText reports whether all the values can be stored.
func IsText(values ...string) bool {
	return !slices.ContainsFunc(values, func(v string) bool { return !utf8.ValidString(v) || strings.IndexByte(v, 0) >= 0 })
}

// AreLabels is IsText for names and their values.
func AreLabels(labels map[string]string) bool {
	return IsText(slices.AppendSeq(slices.Collect(maps.Keys(labels)), maps.Values(labels))...)
}

// Row names a room's row as an operator would look for it.
func (r RoomID) Row() string {
	if r.IsNamed() {
		return "named_rooms name=" + r.String()
	}
	return "rooms name=" + r.String()
}

func (r RoomID) refused(err error) error { return &RowError{Row: r.Row(), Err: err} }

// CheckNamed gives a *RowError unless a named room can have this id.
func (r RoomID) CheckNamed() error {
	switch {
	case !r.IsNamed() || r.Instance != 0 || strings.ContainsAny(r.Name, "/#"):
		return r.refused(errors.New(`a named room has a key, no instance, and neither "/" nor "#" in its name`))
	case !IsText(r.Name, r.Key):
		return r.refused(ErrNotText)
	}
	return nil
}

// Check gives a *RowError if no store can take the match.
func (m Match) Check() error {
	if !IsText(m.Player) || !IsText(m.Avoid...) || !AreLabels(m.Labels) {
		return m.New.refused(ErrNotText)
	}
	return m.New.CheckNamed()
}

// Check gives a *RowError if the save has parts of the other kind of room, or a named room's part cannot be stored.
func (s *Save) Check(room RoomID) error {
	if !room.IsNamed() {
		if s.Named != nil || len(s.Sent)+len(s.Read) > 0 {
			return room.refused(errors.New("only a named room has letters, an entry and players' seats"))
		}
		return nil
	}
	if len(s.Characters)+len(s.Left)+len(s.Taken)+len(s.Ground)+len(s.Marks) > 0 {
		return room.refused(errors.New("a named room has no characters, ground items or marks"))
	}
	if !IsText(string(s.Checkpoint)) {
		return room.refused(ErrNotText)
	}
	if n := s.Named; n != nil && (!IsText(n.Seated...) || !IsText(n.Unseated...) || n.Entry != nil && !AreLabels(n.Entry.Labels)) {
		return room.refused(ErrNotText)
	}
	for _, letter := range s.Sent {
		if err := letter.To.CheckNamed(); err != nil {
			return room.refused(fmt.Errorf("its letter cannot be sent: %w", err))
		}
		if !IsText(string(letter.Body)) {
			return room.refused(ErrNotText)
		}
	}
	return nil
}
