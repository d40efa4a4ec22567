package runner

import (
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

const (
	// retryBrokenAfter is how soon a player can make a broken room try again, since its rows may have been mended.
	retryBrokenAfter = 5 * time.Second
	forgetAfter      = time.Minute
	// maxStuck bounds the goroutines that one room can leave spinning.
	maxStuck = 2
)

// incidents remembers what has failed of late. A room that fails once opens again
// at once, as that cures a fault in its memory; if it fails again, it is broken.
// A character that cannot be written is kept out, so that its room can go on.
type incidents struct {
	mu         sync.Mutex
	rooms      map[storage.RoomID]incident
	characters map[int64]incident
	stuck      map[storage.RoomID]int // goroutines that were given up, and still run
}

type incident struct {
	room     storage.RoomID // of a character
	at       time.Time
	err      error
	repeated bool
}

func (i incident) within(d time.Duration) bool { return i.err != nil && time.Since(i.at) < d }

// record notes why a room has stopped, and reports whether it may open again at once.
func (in *incidents) record(room storage.RoomID, err error) (reopen bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.rooms == nil {
		in.rooms, in.characters, in.stuck = map[storage.RoomID]incident{}, map[int64]incident{}, map[storage.RoomID]int{}
	}
	maps.DeleteFunc(in.rooms, func(_ storage.RoomID, i incident) bool { return !i.within(forgetAfter) })
	maps.DeleteFunc(in.characters, func(_ int64, i incident) bool { return !i.within(forgetAfter) })

	if row, ok := errors.AsType[*storage.RowError](err); ok && row.Character != 0 && !in.characters[row.Character].repeated {
		_, repeated := in.characters[row.Character]
		in.characters[row.Character] = incident{room: room, at: time.Now(), err: err, repeated: repeated}
		return true
	}
	if errors.Is(err, errStuck) {
		in.stuck[room]++
	}
	_, repeated := in.rooms[room]
	in.rooms[room] = incident{at: time.Now(), err: err, repeated: repeated}
	return !repeated && in.stuck[room] < maxStuck
}

// cameFree notes that a goroutine that was given up has ended.
func (in *incidents) cameFree(room storage.RoomID) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.stuck[room]--; in.stuck[room] == 0 {
		delete(in.stuck, room)
	}
}

// keepsShut reports whether a room is broken, and was last tried less than d ago.
func (in *incidents) keepsShut(room storage.RoomID, d time.Duration) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	last := in.rooms[room]
	return last.repeated && last.within(d) || in.stuck[room] >= maxStuck
}

// knownRooms returns the rooms that have an incident, or a goroutine that is still stuck.
func (in *incidents) knownRooms() map[storage.RoomID]bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	rooms := map[storage.RoomID]bool{}
	for room := range in.rooms {
		rooms[room] = true
	}
	for room := range in.stuck {
		rooms[room] = true
	}
	return rooms
}

// unwritable returns why the store has lately refused a character's rows, or nil. If it has
// done so twice, it does not even take the character's leaving, so the character is stranded.
func (in *incidents) unwritable(character int64) (stranded bool, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if last := in.characters[character]; last.within(forgetAfter) {
		return last.repeated, last.err
	}
	return false, nil
}

// hasStranded reports whether a stranded character keeps its seat in a room.
func (in *incidents) hasStranded(room storage.RoomID) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, last := range in.characters {
		if last.room == room && last.repeated && last.within(forgetAfter) {
			return true
		}
	}
	return false
}
