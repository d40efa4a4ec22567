package sqlstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Resources stores the records of a game's file, over those with the same ids,
// and returns all that are stored. A record that the file no longer has is kept,
// since characters may still hold its item or medal.
//
// Both are JSON of the form {"items": {"1": {…}}}, and have the same kinds.
func (s *Store) Resources(ctx context.Context, file []byte) ([]byte, error) {
	var kinds map[string]map[int64]json.RawMessage
	if err := json.Unmarshal(file, &kinds); err != nil {
		return nil, fmt.Errorf("resources: %w", err)
	}
	records := [][]any{} // in one order, so that nodes that start together cannot deadlock
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		for _, id := range slices.Sorted(maps.Keys(kinds[kind])) {
			records = append(records, with(kind, id, string(kinds[kind][id])))
		}
		if kinds[kind] == nil {
			kinds[kind] = map[int64]json.RawMessage{}
		}
	}
	err := s.setUp(ctx, func(t *tx) {
		t.row = row{name: "resources"}
		t.exec(`INSERT INTO resources (kind, id, record)
			SELECT value ->> 0, CAST(value ->> 1 AS BIGINT), value ->> 2 FROM `+s.elements+`($1) WHERE TRUE
			ON CONFLICT (kind, id) DO UPDATE SET record = excluded.record WHERE resources.record <> excluded.record`, toJSON(records))
		s.snapshot(t)
		var kind string
		var id integer
		var record []byte
		t.each(`SELECT kind, id, record FROM resources`, nil, with(&kind, &id, &record), func() {
			switch {
			case kinds[kind] == nil, kinds[kind][id.n] != nil: // the file's own wins over what another node has just stored
			case areWhole(id) && json.Valid(record):
				kinds[kind][id.n] = record
			default:
				t.fail(row{name: fmt.Sprintf("resources kind=%s id=%v", kind, id)}.refused(errors.New("it is not a number with a JSON record")))
			}
		})
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(kinds)
}
