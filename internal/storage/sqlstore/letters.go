package sqlstore

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tilewire/tilewire/internal/storage"
)

// A letter's type is its named room's, or else one of these, which no type of room can be.
const toRoom, toCharacter = "/room", "/character"

// addressOf returns a letter's columns "type" and "room".
func addressOf(l storage.Letter) (kind, receiver string) {
	switch {
	case l.Character != 0:
		return toCharacter, strconv.FormatInt(l.Character, 10)
	case l.To.IsNamed():
		return l.To.Name, l.To.String()
	}
	return toRoom, l.To.String()
}

// addressed undoes addressOf. An address that is damaged gives a receiver that cannot exist.
func addressed(kind, receiver string) (l storage.Letter) {
	switch mark := strings.LastIndexByte(receiver, '#'); {
	case kind == toCharacter:
		l.Character, _ = strconv.ParseInt(receiver, 10, 64)
	case kind != toRoom:
		l.To = namedID(receiver)
	case mark >= 0:
		l.To.Name = receiver[:mark]
		l.To.Instance, _ = strconv.Atoi(receiver[mark+1:])
	}
	return l
}

// letterRow is what readLetters scans.
const letterRow = `id, type, room, topic, body`

func readLetters(t *tx, list *[]storage.Letter, query string, args ...any) {
	var id int64
	var kind, receiver, topic string
	var body []byte
	t.each(query, args, with(&id, &kind, &receiver, &topic, &body), func() {
		letter := addressed(kind, receiver)
		letter.ID, letter.Topic, letter.Body = id, topic, body
		*list = append(*list, letter)
	})
}

func sortLetters(list []storage.Letter) {
	slices.SortFunc(list, func(a, b storage.Letter) int { return cmp.Compare(a.ID, b.ID) })
}

// byAge orders the letters of several receivers. By the bare column, SQLite would rather go through the whole table than sort.
const byAge = ` ORDER BY id + 0`

// toThose is the condition that a letter is to one of the characters that meet a condition.
func (s *Store) toThose(condition string) string {
	return `type = '` + toCharacter + `' AND room ` + s.among(`SELECT CAST(characters.id AS TEXT) FROM characters WHERE `+condition)
}

// Post implements storage.Store.
func (s *Store) Post(ctx context.Context, letter storage.Letter, key string) error {
	if err := letter.Check(key); err != nil {
		return err
	}
	kind, receiver := addressOf(letter)
	var exists bool
	var waiting int
	missing := storage.ErrNoRoom
	return s.once(ctx, key, letter.Digest(), func(t *tx) {
		t.row = row{name: "letters room=" + receiver}
		s.lock(t, "letters to "+receiver)
		if kind == toCharacter {
			missing = storage.ErrNoCharacter
			t.one(&exists, `SELECT 1 FROM characters WHERE id = $1`, with(letter.Character))
		} else if letter.To.Instance > 0 {
			t.one(&exists, `SELECT 1 FROM offers WHERE map = $1 AND (NOT $2 OR EXISTS (SELECT 1 FROM rooms WHERE name = $3))`,
				with(letter.To.Name, letter.To.IsPrivate(), receiver))
		}
		t.scan(`SELECT count(*) FROM letters WHERE type = $1 AND room = $2 AND topic = $3 AND posted`, with(kind, receiver, letter.Topic), &waiting)
	}, func(t *tx) {
		switch {
		case !exists:
			t.fail(missing)
		case waiting >= storage.MaxWaiting:
			t.fail(storage.ErrTooMany)
		}
		t.exec(`INSERT INTO letters (type, room, topic, body, posted) VALUES ($1, $2, $3, $4, TRUE)`, kind, receiver, letter.Topic, string(letter.Body))
	})
}

// once runs look and then, with its results and unless the key has been used, act.
// The locks that it holds between the two delay only calls with the same key, or those that look takes.
func (s *Store) once(ctx context.Context, key, digest string, look, act func(*tx)) error {
	return s.write(ctx, joinLane, func(t *tx) {
		var used bool
		var usedFor string
		if key != "" {
			s.lock(t, "key "+key)
			t.one(&used, `SELECT digest FROM used_keys WHERE name = $1`, with(key), &usedFor)
		}
		look(t)
		switch {
		case !t.flush():
		case !used:
			if act(t); key != "" {
				t.exec(`INSERT INTO used_keys (name, digest) VALUES ($1, $2)`, key, digest)
			}
		case usedFor != digest:
			t.fail(storage.ErrKeyUsed)
		}
	})
}

// Letters implements storage.Store.
func (s *Store) Letters(ctx context.Context, in storage.Inbox) (mail storage.Mail, err error) {
	kind, room := addressOf(storage.Letter{To: in.Room})
	if isBadText(room) || in.Room.IsNamed() && in.Room.CheckNamed() != nil {
		return mail, nil
	}
	limit, held := max(in.Limit, 0), listOf(in.Held)
	full := table(in.Full, func(q storage.Queue) []any {
		_, receiver := addressOf(storage.Letter{To: in.Room, Character: q.Character})
		return with(receiver, q.Topic)
	})
	isNew := ` AND (room, topic) NOT IN (SELECT value ->> 0, value ->> 1 FROM ` + s.elements + `($5)) AND id NOT IN (` + s.numbersIn(`$2`) + `)`
	isBanned := make(map[int64]bool, len(in.Characters)) // has those that exist
	err = s.read(ctx, roomLane, func(t *tx) {
		readLetters(t, &mail.Letters, `SELECT `+letterRow+` FROM letters WHERE type = $4 AND room = $1`+isNew+` ORDER BY id LIMIT $3`, room, held, limit, kind, full)
		if len(in.Characters) == 0 {
			return
		}
		characters := listOf(in.Characters)
		s.preferIndexes(t)
		readLetters(t, &mail.Letters, `SELECT `+letterRow+` FROM letters
			WHERE `+s.toThose(`room = $1 AND seat_expires IS NULL AND id IN (`+s.numbersIn(`$4`)+`)`)+isNew+byAge+` LIMIT $3`, room, held, limit, characters, full)
		var id int64
		var banned bool
		t.each(`SELECT id, `+s.isBanned()+` FROM characters WHERE id `+s.among(s.numbersIn(`$1`)), with(characters), with(&id, &banned), func() { isBanned[id] = banned })
	})
	if err != nil {
		return storage.Mail{}, err
	}
	sortLetters(mail.Letters)
	mail.Letters = mail.Letters[:min(limit, len(mail.Letters))]
	ids := slices.Clone(in.Characters)
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if banned, exists := isBanned[id]; !exists {
			mail.Deleted = append(mail.Deleted, id)
		} else if banned {
			mail.Banned = append(mail.Banned, id)
		}
	}
	return mail, nil
}

// readWelcome reads the letters that Enter gives the characters that meet a condition.
func (s *Store) readWelcome(t *tx, list *[]storage.Letter, condition string, args ...any) {
	readLetters(t, list, `SELECT `+letterRow+` FROM (
			SELECT `+letterRow+`, row_number() OVER (PARTITION BY room ORDER BY id) AS place FROM letters WHERE `+s.toThose(condition)+`
		) AS waiting WHERE place <= `+strconv.Itoa(storage.MaxWaiting)+` ORDER BY id`, args...)
}

// exchangeLetters removes the letters that a room that is not named has read, and stores those that it has sent. It takes the arguments of savingRoom.
func (s *Store) exchangeLetters(t *tx, save *storage.Save, fence []any) {
	if len(save.Read) > 0 {
		args, isRead := append(slices.Clip(fence), listOf(save.Read)), ` AND id + 0 IN (`+s.numbersIn(`$5`)+`)`
		t.exec(`DELETE FROM letters WHERE type = '`+toRoom+`' AND room = `+savingRoom+isRead, args...)
		t.exec(`DELETE FROM letters WHERE `+s.toThose(`room = `+savingRoom)+isRead, args...)
	}
	if len(save.Sent) > 0 {
		place := 0
		sent := table(save.Sent, func(l storage.Letter) []any {
			kind, receiver := addressOf(l)
			place++
			return with(kind, receiver, l.Topic, string(l.Body), place)
		})
		t.exec(`INSERT INTO letters (type, room, topic, body) SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM `+s.elements+`($5)
			WHERE `+savingRoom+` IS NOT NULL ORDER BY CAST(value ->> 4 AS BIGINT)`, append(slices.Clip(fence), sent)...)
	}
}

// addressee is a room that is not named, and has a letter.
type addressee struct {
	column                         string // "room" of its letters
	room                           storage.RoomID
	exists, isOffered, mapHasRooms bool
}

// mayReceive reports whether the room exists or could.
func (a addressee) mayReceive() bool {
	if a.room.IsPrivate() || a.room.Instance < 1 {
		return a.exists
	}
	return a.isOffered || a.mapHasRooms
}

func readAddressees(t *tx, list *[]addressee) {
	const itsMap = `substr(room, 1, length(rtrim(room, '-0123456789')) - 1)`
	var a addressee
	t.each(`SELECT room, EXISTS (SELECT 1 FROM rooms WHERE name = room),
			EXISTS (SELECT 1 FROM offers WHERE map = `+itsMap+`), EXISTS (SELECT 1 FROM rooms WHERE map = `+itsMap+`)
		FROM (SELECT DISTINCT room FROM letters WHERE type = '`+toRoom+`') AS receivers`, nil,
		with(&a.column, &a.exists, &a.isOffered, &a.mapHasRooms), func() {
			a.room = addressed(toRoom, a.column).To
			*list = append(*list, a)
		})
}
