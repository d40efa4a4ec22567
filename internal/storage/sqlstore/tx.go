package sqlstore

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

// tx queues statements until flush or the commit sends them, in one round trip.
// It keeps the first error and then does nothing more, so that a transaction reads as its statements.
type tx struct {
	send  func([]statement) error
	queue []statement
	// row is blamed if the database refuses the data of the statements that follow.
	row row
	// extraTime is for statements that may be silent for longer than answerLimit.
	extraTime time.Duration
	// brief says that each statement looks up one row, so that none needs to be interrupted.
	brief bool
	err   error
}

type statement struct {
	sql   string
	args  []any
	into  []any  // where each row of the result is scanned
	visit func() // called after each; nil if the result is not wanted
	row   row
}

func with(values ...any) []any { return values }

func (t *tx) exec(query string, args ...any) { t.each(query, args, nil, nil) }

// each scans every row into the same places, and calls visit after each.
func (t *tx) each(query string, args, into []any, visit func()) {
	if slices.ContainsFunc(args, isBadText) {
		t.fail(t.row.refused(storage.ErrNotText))
	}
	t.queue = append(t.queue, statement{query, args, into, visit, t.row})
}

// one scans a query's only row, and sets found if it has one.
func (t *tx) one(found *bool, query string, args []any, into ...any) {
	t.each(query, args, into, func() { *found = true })
}

// scan scans a query's only row, if it has one.
func (t *tx) scan(query string, args []any, into ...any) { t.each(query, args, into, func() {}) }

// flush runs the queued statements, and reports whether the transaction is still good.
func (t *tx) flush() bool {
	if t.err == nil && len(t.queue) > 0 {
		t.fail(t.send(t.queue))
	}
	clear(t.queue)
	t.queue = t.queue[:0]
	return t.err == nil
}

// fail rolls the transaction back, and makes err its result.
func (t *tx) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// rows is a query's result, from either driver.
type rows interface {
	Next() bool
	Scan(...any) error
	Err() error
}

func (s *statement) visitAll(result rows) error {
	for result.Next() {
		if s.visit == nil {
			continue
		}
		if len(s.into) > 0 {
			if err := result.Scan(s.into...); err != nil {
				return s.row.refused(err)
			}
		}
		s.visit()
	}
	return result.Err()
}

// row names a row as an operator would look for it.
type row struct {
	name      string
	character int64
}

func nodeRow(id string) row           { return row{name: "nodes id=" + id} }
func roomRow(room storage.RoomID) row { return row{name: room.Row()} }
func identityRow(identity string) row {
	return row{name: fmt.Sprintf("characters identity=%q", identity)}
}
func ticketRow(id string) row   { return row{name: fmt.Sprintf("tickets id=%q", id)} }
func characterRow(id int64) row { return row{fmt.Sprint("characters id=", id), id} }
func carriedRow(id int64) row   { return row{fmt.Sprint("carried_items character_id=", id), id} }

func groundRow(room string, id any) row {
	return row{name: fmt.Sprintf("ground_items room=%s id=%v", room, id)}
}

func markRow(room string, object, number any) row {
	return row{name: fmt.Sprintf("spent_origins room=%s object=%v number=%v", room, object, number)}
}

// refused marks err as a fault of the row, which no retry cures.
func (r row) refused(err error) error {
	if r.name == "" {
		return err
	}
	return &storage.RowError{Row: r.name, Character: r.character, Err: err}
}

// isBadText holds SQLite, which would store any bytes, to what PostgreSQL takes.
func isBadText(arg any) bool {
	switch text := arg.(type) {
	case string:
		return !storage.IsText(text)
	case []string:
		return !storage.IsText(text...)
	}
	return false
}

// textOrNull is the argument for a column that may be NULL.
func textOrNull(text []byte) any {
	if text == nil {
		return nil
	}
	return string(text)
}

// integer scans a column of whole numbers or booleans, where SQLite may hold a value of any type.
type integer struct {
	n     int64
	wrong any // the value, if it is not a whole number
}

var errNotInteger = errors.New("a column of whole numbers holds something else")

func (i *integer) Scan(column any) error {
	*i = integer{}
	switch value := column.(type) {
	case int64:
		i.n = value
	case bool:
		if value {
			i.n = 1
		}
	default:
		i.wrong = fmt.Sprint(value)
	}
	return nil
}

func (i integer) String() string {
	if i.wrong != nil {
		return fmt.Sprint(i.wrong)
	}
	return fmt.Sprint(i.n)
}

func areWhole(columns ...integer) bool {
	return !slices.ContainsFunc(columns, func(i integer) bool { return i.wrong != nil })
}

// table makes one argument of a list, for dialect.elements. A statement reads its columns as "value ->> 0" and so on.
func table[T any](list []T, columns func(T) []any) string {
	all := make([][]any, len(list))
	for i, element := range list {
		all[i] = columns(element)
	}
	return toJSON(all)
}

// listOf is table for a single column of numbers. Every checkpoint needs one, so it makes little garbage.
func listOf(numbers []int64) string {
	text := append(make([]byte, 0, 1024), '[')
	for i, n := range numbers {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(strconv.AppendInt(append(text, '['), n, 10), ']')
	}
	return string(append(text, ']'))
}

func toJSON(value any) string {
	text, _ := json.Marshal(value) // only strings, numbers and booleans come here
	return unescapeSeparators.Replace(string(text))
}

// unescapeSeparators undoes the only escapes of json.Marshal that are not of ASCII, which PostgreSQL refuses in an encoding other than UTF-8.
var unescapeSeparators = strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029")
