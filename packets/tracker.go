package packets

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/tilewire/tilewire/internal/packed"
)

// Tracker turns a game's own values into delta rows for one audience: a match,
// or a single player. Each tick, Put what the audience should see and send what
// Flush returns. It is not safe for concurrent use.
type Tracker[T any] struct {
	table   *Table[T]
	tracked map[int]*tracked
	order   []int // the ids put since the last Flush
}

type tracked struct {
	row, sent Row
	put       bool
	known     bool // to the audience
}

// Update is what changed between two flushes. It can be an event's argument as it is.
type Update struct {
	Rows    json.RawMessage `json:"rows,omitempty"`
	Removed []int           `json:"removed,omitempty"`
}

// Packed returns the update in the packed form, as an event's argument. The JavaScript client's unpack reads it.
// A room of package rooms needs no call of it: there, clients that ask for that form get it.
func (u Update) Packed() json.Marshaler { return packedUpdate(u) }

type packedUpdate Update

var packers = sync.Pool{New: func() any { return new(packed.Packer) }}

func (u packedUpdate) MarshalJSON() ([]byte, error) {
	plain, err := json.Marshal(Update(u))
	if err != nil {
		return nil, err
	}
	packer := packers.Get().(*packed.Packer)
	defer packers.Put(packer)
	return packer.Append(make([]byte, 0, len(plain)), plain, &packed.Layout{Rows: "rows"}), nil
}

// NewTracker declares the fields of a row, in order. It panics past MaxFields.
func NewTracker[T any](fields ...Field[T]) *Tracker[T] {
	return &Tracker[T]{table: NewTable(fields...), tracked: map[int]*tracked{}}
}

// Put says that v, as it is now, is in sight under an id.
func (t *Tracker[T]) Put(id int, v T) {
	entry := t.tracked[id]
	if entry == nil {
		entry = new(tracked)
		t.tracked[id] = entry
	}
	if !entry.put {
		entry.put = true
		t.order = append(t.order, id)
	}
	entry.row.copy(&entry.sent)
	t.table.Update(&entry.row, v)
}

// Flush returns what changed since the last Flush, and whether anything did.
// An id that was not Put since then is removed.
func (t *Tracker[T]) Flush() (u Update, changed bool) {
	for id, entry := range t.tracked {
		if !entry.put {
			u.Removed = append(u.Removed, id)
			delete(t.tracked, id)
		}
	}
	slices.Sort(u.Removed)
	var rows List
	for _, id := range t.order {
		entry := t.tracked[id]
		if entry.known {
			rows = entry.row.AppendDelta(rows, id)
		} else {
			rows = entry.row.AppendComplete(rows, id)
		}
		entry.sent.copy(&entry.row)
		entry.put, entry.known = false, true
	}
	t.order = t.order[:0]
	u.Rows = bracket(rows)
	return u, u.Rows != nil || u.Removed != nil
}

// Complete returns everything as of the last Flush, for a client that joins the audience.
func (t *Tracker[T]) Complete() Update {
	var rows List
	for _, id := range slices.Sorted(maps.Keys(t.tracked)) {
		if entry := t.tracked[id]; entry.known {
			rows = entry.sent.AppendComplete(rows, id)
		}
	}
	return Update{Rows: bracket(rows)}
}

func bracket(l List) json.RawMessage {
	if len(l) == 0 {
		return nil
	}
	return slices.Concat([]byte("["), []byte(l), []byte("]"))
}
