package world

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxLabel    = 128 // bytes
	maxChannels = 32  // of one player
	maxBoards   = 64
)

// Everyone is the channel that every player hears.
const Everyone = "*"

// Subscribe has a player hear a channel, in every room and after every login, and lists it among the
// channel's [Realm.Members]. It reports false if the player has 32 others. A name has 1 to 128 bytes of text.
func (e *Entity) Subscribe(channel string) bool {
	mustBeLabel("channel", channel)
	if e.Hears(channel) {
		return true
	}
	if e.player == nil || e.gone || len(e.player.channels) >= maxChannels {
		return false
	}
	e.player.channels = append(slices.Clip(e.player.channels), channel)
	e.earn()
	return true
}

// Unsubscribe undoes Subscribe.
func (e *Entity) Unsubscribe(channel string) {
	if i := slices.Index(e.Channels(), channel); i >= 0 && !e.gone {
		e.player.channels = slices.Concat(e.player.channels[:i], e.player.channels[i+1:])
		e.earn()
	}
}

// Channels lists those that a player has subscribed to, oldest first. The caller must not change it.
func (e *Entity) Channels() []string {
	if e.player == nil {
		return nil
	}
	return e.player.channels
}

// Hears reports whether a player gets what is published on a channel.
func (e *Entity) Hears(channel string) bool {
	return e.player != nil && (channel == Everyone || slices.Contains(e.player.channels, channel))
}

// Score returns a player's score on a leaderboard.
func (e *Entity) Score(board string) int {
	if e.player == nil {
		return 0
	}
	return e.player.scores[board]
}

// SetScore puts a player on a leaderboard, or with 0 takes it off. It is saved as a Var is, and [Realm.Top] then has it.
// It panics if the player is on 64 others. A name has 1 to 128 bytes of text.
func (e *Entity) SetScore(board string, score int) {
	mustBeLabel("leaderboard", board)
	if e.player == nil || e.gone || e.Score(board) == score {
		return
	}
	scores := map[string]int{}
	maps.Copy(scores, e.player.scores)
	if scores[board] = score; score == 0 {
		delete(scores, board)
	}
	if len(scores) > maxBoards {
		panic(fmt.Sprintf("world: a player is on at most %d leaderboards", maxBoards))
	}
	e.player.scores = scores
	e.world.tracker.changed(e, staleBelongings)
	e.traitChanged()
}

// isLabel reports whether a name can be a key in every database.
func isLabel(name string) bool {
	return name != "" && len(name) <= maxLabel && utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
}

func mustBeLabel(what, name string) {
	if !isLabel(name) {
		panic(fmt.Sprintf("world: the name of a %s has 1 to %d bytes of text, unlike %.200q", what, maxLabel, name))
	}
}
