package store

import (
	"context"
	"encoding/json"

	"github.com/tilewire/tilewire/world"
)

// Resources stores the records of a game's file, over those with the same ids,
// and returns all that are stored. A record that the file no longer has is kept,
// since characters may still hold its item or medal.
func (s *Store) Resources(ctx context.Context, file world.Resources) (*world.Resources, error) {
	var kinds map[string]map[int]json.RawMessage
	if err := json.Unmarshal([]byte(toJSON(file)), &kinds); err != nil {
		return nil, err
	}
	err := s.write(ctx, s.saves, func(t *tx) error {
		s.lock(t, "resources")
		for kind, records := range kinds {
			for id, record := range records {
				t.exec(`INSERT INTO resources (kind, id, record) VALUES ($1, $2, $3)
					ON CONFLICT (kind, id) DO UPDATE SET record = excluded.record`, kind, id, string(record))
			}
			stored := map[int]json.RawMessage{}
			var id int
			var record []byte
			t.each(`SELECT id, record FROM resources WHERE kind = $1`, with(kind), with(&id, &record), func() { stored[id] = record })
			kinds[kind] = stored
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	stored, err := json.Marshal(kinds)
	if err != nil {
		return nil, err
	}
	all := new(world.Resources)
	return all, json.Unmarshal(stored, all)
}
