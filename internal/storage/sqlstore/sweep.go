package sqlstore

import (
	"context"

	"github.com/tilewire/tilewire/internal/storage"
)

// sweptReceivers is how many characters with letters one sweep looks for.
const sweptReceivers = 5000

// Sweep implements storage.Store.
func (s *Store) Sweep(ctx context.Context) (swept storage.Swept, err error) {
	if err := s.listOlderNames(ctx); err != nil {
		return swept, err
	}
	orphans, next, err := s.findOrphans(ctx)
	if err != nil {
		return swept, err
	}
	err = s.write(ctx, joinLane, func(t *tx) {
		s.preferIndexes(t)
		s.lock(t, privateRooms) // before any row, which a holder of a share might wait for
		t.exec(`UPDATE rooms SET closed = ` + s.now + ` WHERE name ` +
			s.among(`SELECT name FROM rooms WHERE `+isPrivate+` AND closed IS NULL AND `+ownerOfRow+` = ''`+s.skipLocked))
		s.deletePrivate(t, &swept.Rooms, `closed <= (SELECT `+s.now+` - $1) AND `+ownerOfRow+` = ''`, storage.PrivateKept.Milliseconds())

		t.each(`DELETE FROM characters WHERE id `+s.among(`SELECT id FROM characters
			WHERE unplayed_since <= (SELECT `+s.now+` - $1) AND COALESCE(room, '') = '' AND NOT `+s.isBanned()+`
				AND (SELECT 1 FROM letters WHERE type = '`+toCharacter+`' AND letters.room = CAST(characters.id AS TEXT) LIMIT 1) IS NULL
			LIMIT $2`+s.skipLocked)+` RETURNING 1`, with(storage.GuestKept.Milliseconds(), storage.SweepBatch), nil, func() { swept.Guests++ })

		for kind, receivers := range orphans {
			isOrphan := `type = $1 AND room ` + s.among(`SELECT value ->> 0 FROM `+s.elements+`($2)`)
			readLetters(t, &swept.Letters, `DELETE FROM letters WHERE `+isOrphan+`
				AND id + 0 <= (SELECT max(id) FROM (SELECT id FROM letters WHERE `+isOrphan+byAge+` LIMIT $3) AS oldest) RETURNING `+letterRow,
				kind, table(receivers, func(receiver string) []any { return with(receiver) }), storage.SweepBatch)
		}
	})
	if err != nil {
		return storage.Swept{}, err
	}
	if len(swept.Letters) < storage.SweepBatch {
		s.sweptTo.Store(&next)
	}
	sortLetters(swept.Letters)
	return swept, nil
}

// findOrphans returns the column "room" of letters that have no receiver, by their type, and where the next sweep goes on.
func (s *Store) findOrphans(ctx context.Context) (orphans map[string][]string, next string, err error) {
	orphans = map[string][]string{}
	var rooms []addressee
	var seen int
	err = s.read(ctx, joinLane, func(t *tx) {
		var exists bool
		s.preferIndexes(t)
		readAddressees(t, &rooms)
		t.each(`SELECT room, (SELECT 1 FROM characters WHERE id = CAST(receivers.room AS BIGINT)) IS NOT NULL
			FROM (SELECT DISTINCT room FROM letters WHERE type = $1 AND room > $2 ORDER BY room LIMIT $3) AS receivers ORDER BY room`,
			with(toCharacter, orZero(s.sweptTo.Load()), sweptReceivers), with(&next, &exists), func() {
				if seen++; !exists {
					orphans[toCharacter] = append(orphans[toCharacter], next)
				}
			})
	})
	for _, a := range rooms {
		if !a.mayReceive() {
			orphans[toRoom] = append(orphans[toRoom], a.column)
		}
	}
	if seen < sweptReceivers {
		next = ""
	}
	return orphans, next, err
}
