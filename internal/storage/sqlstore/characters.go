package sqlstore

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

// forGood is the end of a ban that has none.
const forGood int64 = math.MaxInt64

// isBanned is the condition that a row of characters is banned now.
func (s *Store) isBanned() string { return `(COALESCE(banned_until, 0) > ` + s.now + `)` }

// readBan sets ban if the character that meets a condition is banned.
func (s *Store) readBan(t *tx, ban **storage.BanError, condition string, args ...any) {
	var until int64
	var reason string
	t.each(`SELECT banned_until, ban_reason FROM characters WHERE `+condition+` AND `+s.isBanned(), args, with(&until, &reason), func() {
		if *ban = (&storage.BanError{Reason: reason}); until != forGood {
			(*ban).Until = time.UnixMilli(until).UTC()
		}
	})
}

// checkBan returns a character's ban as the error, unless it has just ended.
func (s *Store) checkBan(ctx context.Context, identity string) error {
	var ban *storage.BanError
	err := s.read(ctx, joinLane, func(t *tx) {
		t.row = identityRow(identity)
		s.readBan(t, &ban, `identity = $1`, identity)
	})
	if err == nil && ban != nil {
		return ban
	}
	return err
}

// Ban implements storage.Store.
func (s *Store) Ban(ctx context.Context, ban storage.Ban, key string) error {
	if err := ban.Check(key); err != nil {
		return err
	}
	var exists bool
	return s.once(ctx, key, ban.Digest(), func(t *tx) {
		t.row = characterRow(ban.Character)
		t.one(&exists, `SELECT 1 FROM characters WHERE id = $1`, with(ban.Character))
	}, func(t *tx) {
		if !exists {
			t.fail(storage.ErrNoCharacter)
		}
		t.exec(`UPDATE characters SET banned_until = CASE WHEN $2 THEN $3 ELSE `+s.now+` + $4 END, ban_reason = $5 WHERE id = $1`,
			ban.Character, ban.For == 0, forGood, ban.For.Milliseconds(), ban.Reason)
	})
}

// Unban implements storage.Store.
func (s *Store) Unban(ctx context.Context, character int64) error {
	var exists bool
	err := s.write(ctx, joinLane, func(t *tx) {
		t.row = characterRow(character)
		t.one(&exists, `UPDATE characters SET banned_until = NULL, ban_reason = '' WHERE id = $1 RETURNING 1`, with(character))
	})
	return unless(exists, err, storage.ErrNoCharacter)
}

// Claim implements storage.Store.
func (s *Store) Claim(ctx context.Context, guest, account string) error {
	claim := func(t *tx) {
		t.row = identityRow(account)
		t.exec(`UPDATE characters SET identity = $2, unplayed_since = NULL
			WHERE identity = $1 AND NOT EXISTS (SELECT 1 FROM characters WHERE identity = $2)`, guest, account)
	}
	err := s.write(ctx, joinLane, claim)
	if _, refused := errors.AsType[*storage.RowError](err); refused { // the account may have got a character at the same moment
		return s.write(ctx, joinLane, claim)
	}
	return err
}

// Export implements storage.Store.
func (s *Store) Export(ctx context.Context, character int64) (e storage.Export, err error) {
	var presences []storage.Presence
	var rows []storage.Character
	var letters []storage.Letter
	var listing storage.CharacterListing
	var played bool
	err = s.write(ctx, joinLane, func(t *tx) { // on SQLite, only the writer reads one state of the database
		t.row = characterRow(character)
		s.snapshot(t)
		readPresences(t, &presences, `characters.id = $1`, character)
		readCharacters(t, &rows, `id = $1`, character)
		readLetters(t, &letters, `SELECT `+letterRow+` FROM letters WHERE `+s.toThose(`id = $1`)+byAge, character)
		s.readBan(t, &e.Ban, `id = $1`, character)
		t.scan(`SELECT display_name, unplayed_since IS NULL FROM characters WHERE id = $1`, with(character), &listing.Name, &played)
		var kind, title string
		var score int
		listing.Scores = map[string]int{}
		t.each(`SELECT kind, title, score FROM listings WHERE character_id = $1`, with(character), with(&kind, &title, &score), func() {
			if kind == inChannel {
				listing.Channels = append(listing.Channels, title)
			} else {
				listing.Scores[title] = score
			}
		})
	})
	if err := unless(len(rows) > 0, err, storage.ErrNoCharacter); err != nil {
		return storage.Export{}, err
	}
	slices.Sort(listing.Channels)
	e.Presence, e.Character = presences[0], rows[0]
	e.Character.Listing, e.Character.Played, e.Character.Letters = &listing, played, letters
	return e, nil
}

// Delete implements storage.Store.
func (s *Store) Delete(ctx context.Context, character int64) error {
	var existed bool
	err := s.write(ctx, joinLane, func(t *tx) {
		t.row = characterRow(character)
		t.exec(`DELETE FROM letters WHERE `+s.toThose(`id = $1`), character)
		t.one(&existed, `DELETE FROM characters WHERE id = $1 RETURNING 1`, with(character))
	})
	return unless(existed, err, storage.ErrNoCharacter)
}
