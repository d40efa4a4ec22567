package runner

import (
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

const (
	lettersAtOnce = 256
	// maxHeld is how many letters of one queue a room of a Type may have taken and not yet removed before it reads no more of them.
	maxHeld = 1000
	// linger is how long a room of a Type stays open after a letter of its own, since more tend to follow.
	linger = 10 * time.Second
)

// readInbox answers a knock, and runs done on the room's goroutine. A full batch is another knock.
func (r *gameRoom) readInbox(in storage.Inbox, done func(storage.Mail)) {
	r.knocked, in.Room = false, r.id
	var mail storage.Mail
	r.call("read the letters of", func() (err error) {
		mail, err = r.Store.Letters(r.ctx, in)
		return err
	}, func() {
		r.knocked = r.knocked || len(mail.Letters) == lettersAtOnce
		done(mail)
	})
}

// letters is what a room of a Type knows of its own, and of its characters'.
type letters struct {
	// held has the queue of each that the game was given. No read returns those again.
	held    map[int64]storage.Queue
	full    []storage.Queue // those that the last read left out
	lastOwn time.Time       // when one to the room was last stored as read
	reading bool
	early   bool // a read has left out characters that were being entered
}

// hasLetters reports whether the room must stay open, even with nobody in it.
func (r *tickingRoom) hasLetters() bool {
	return r.knocked || r.letters.reading || len(r.letters.held) > 0 || !r.disposable && time.Since(r.letters.lastOwn) < linger
}

// readLetters also learns who is banned or deleted.
func (r *tickingRoom) readLetters() {
	if !r.knocked || r.letters.reading || r.handingOver {
		return
	}
	r.letters.full = r.fullQueues()
	in := storage.Inbox{Held: slices.Collect(maps.Keys(r.letters.held)), Full: r.letters.full, Limit: lettersAtOnce}
	// One who leaves and comes back meanwhile is another player, and may have had its letters handled elsewhere.
	players := make(map[int64]*player, len(r.seats.players))
	in.Characters = slices.Grow(in.Characters, len(r.seats.players))
	for _, p := range r.seats.players {
		if p.inGame() {
			in.Characters, players[p.character] = append(in.Characters, p.character), p
		}
	}
	r.letters.reading, r.letters.early = true, r.seats.reading
	r.readInbox(in, func(mail storage.Mail) {
		r.letters.reading = false
		for _, character := range mail.Banned {
			players[character].expel(link.Banned)
		}
		for _, character := range mail.Deleted {
			players[character].expel(link.Deleted)
		}
		r.hold(slices.DeleteFunc(mail.Letters, func(l storage.Letter) bool { return l.Character != 0 && !players[l.Character].inGame() }))
	})
}

// fullQueues returns those of which the room holds enough, and logs the new ones.
func (r *tickingRoom) fullQueues() (full []storage.Queue) {
	counts := map[storage.Queue]int{}
	for _, q := range r.letters.held {
		if counts[q]++; counts[q] != maxHeld {
			continue
		}
		if full = append(full, q); !slices.Contains(r.letters.full, q) {
			r.log.Warn("so many commands of one name wait for a receiver that later ones wait behind them",
				zap.String("command", q.Topic), zap.Int64("character", q.Character))
		}
	}
	return full
}

// hold puts letters in the next turn.
func (r *tickingRoom) hold(letters []storage.Letter) {
	for _, l := range letters {
		r.letters.held[l.ID] = l.Queue()
	}
	r.seats.turn.Letters = append(r.seats.turn.Letters, letters...)
}

// lettersStored follows a save. The letters of those who have left stay in the store, for their next rooms.
func (r *tickingRoom) lettersStored(save *storage.Save) {
	for _, id := range save.Read {
		q := r.letters.held[id]
		if q.Character == 0 {
			r.letters.lastOwn = time.Now()
		}
		r.knocked = r.knocked || slices.Contains(r.letters.full, q)
		delete(r.letters.held, id)
		r.Monitor.Count(inspect.LetterHandled)
	}
	if save.Left != nil {
		maps.DeleteFunc(r.letters.held, func(_ int64, q storage.Queue) bool {
			return q.Character != 0 && r.seats.byCharacter[q.Character] == nil
		})
	}
	for _, l := range save.Sent {
		r.Monitor.Count(inspect.LetterSent)
		if !r.handingOver && (l.To == r.id || r.seats.byCharacter[l.Character] != nil) {
			r.knocked = true
		} else {
			r.Posted(l.To, l.Character)
		}
	}
}
