package memstore

import (
	"bytes"
	"context"
	"slices"

	"github.com/tilewire/tilewire/internal/storage"
)

func (s *store) Letters(ctx context.Context, id storage.RoomID, limit int) (list []storage.Letter, err error) {
	if err := s.begin(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	waiting := s.letters[id]
	for _, letter := range waiting[:min(max(limit, 0), len(waiting))] {
		letter.Body = bytes.Clone(letter.Body)
		list = append(list, letter)
	}
	return list, nil
}

// exchangeLetters removes the letters that a room has read, and stores those that it has sent.
func (db *DB) exchangeLetters(id storage.RoomID, save *storage.Save) {
	if len(save.Read) > 0 {
		read := slices.Sorted(slices.Values(save.Read))
		db.letters[id] = slices.DeleteFunc(db.letters[id], func(letter storage.Letter) bool {
			_, found := slices.BinarySearch(read, letter.ID)
			return found
		})
		if len(db.letters[id]) == 0 {
			delete(db.letters, id)
		}
	}
	for _, letter := range save.Sent {
		letter.ID, letter.Body = db.nextNumber(), bytes.Clone(letter.Body)
		db.letters[letter.To] = append(db.letters[letter.To], letter)
	}
}
