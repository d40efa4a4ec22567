// Package sqlstore is the storage.Store on SQLite and PostgreSQL, with nearly the same statements for both.
//
// A transaction is a list of statements that carry their own conditions, so that
// it reaches PostgreSQL whole, with its COMMIT. No lock then waits for the network or for a frozen node.
package sqlstore

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

const (
	// leasePeriod is how long a node may go without renewing before others evict it.
	leasePeriod = 4 * time.Second
	// answerLimit is how long the database may stay silent before a call fails.
	answerLimit = 5 * time.Second
	// queueLimit is how long a call may wait behind this node's other calls.
	queueLimit = 30 * time.Second
	// setupLimit is how long a starting node waits for a migration, its own or another's.
	setupLimit = 5 * time.Minute
)

// Store is one node's use of the database.
type Store struct {
	engine
	dialect
	node  string
	where string
	// sweptTo is the last receiver of letters that a sweep has looked for.
	sweptTo atomic.Pointer[string]

	// These are for named rooms. They are nil on SQLite, whose writer commits calls of every kind together.
	assigns *grouper[storage.RoomID, storage.Owner]
	opens   *grouper[storage.RoomID, opened]
	saves   *grouper[namedSave, struct{}]
}

// Where names the database for an operator, with no password.
func (s *Store) Where() string { return s.where }

func newStore(e engine, d dialect, node string) *Store {
	s := &Store{engine: e, dialect: d, node: node}
	if d.shared {
		s.assigns = &grouper[storage.RoomID, storage.Owner]{engine: e, lane: joinLane, compose: s.assignGroup}
		s.opens = &grouper[storage.RoomID, opened]{engine: e, lane: roomLane, compose: s.openGroup}
		s.saves = &grouper[namedSave, struct{}]{engine: e, lane: roomLane, compose: s.saveGroup, size: namedSave.size}
	}
	return s
}

var _ storage.Store = (*Store)(nil)

// engine is what SQLite and PostgreSQL do differently.
type engine interface {
	// write runs the statements that do gives in one transaction. It does not use do after it has returned.
	write(ctx context.Context, in lane, do func(*tx)) error
	// read is write for statements that change no table, and so wait for no writer.
	read(ctx context.Context, in lane, do func(*tx)) error
	// lock makes other transactions that want the name wait for t.
	lock(t *tx, name string)
	// share is lock for transactions that need not wait for each other.
	share(t *tx, name string)
	// nextNumber returns an expression for t's next statements, which is higher than any that an earlier transaction got.
	nextNumber(t *tx) string
	// preferIndexes makes t's next statements look each row up, where PostgreSQL would guess that it is cheaper to read them all.
	preferIndexes(t *tx)
	// snapshot ends t's writing. What follows reads one state of the database, and delays nobody however long it takes.
	snapshot(t *tx)
	nextLogin(t *tx, number *int64)
	lastLogin(t *tx, number *int64)
	// catchUpLogins makes the next login's number higher than any that is stored.
	catchUpLogins(ctx context.Context) error
	// endStalled ends the transactions that hold locks for a node that has stopped talking.
	endStalled(ctx context.Context) error
	close() error
}

// dialect is the SQL that differs.
type dialect struct {
	shared       bool   // several processes may use the database
	now          string // the database's clock, in milliseconds since 1970
	elements     string // a function from a JSON array to a table with the column "value"
	anyOf        string // formats a query as the end of a condition, which looks up each of the query's values in an index
	lateral      string // formats a query of the column "name", which may refer to the tables before it, as a table with the column "value"
	hasLabels    string // formats a JSON object as the condition that the column "labels" has all of it
	forUpdate    string // ends a SELECT that locks its rows
	skipLocked   string // the same, leaving out the rows that are locked already
	findVersions string // a query that has a row if the table of versions exists
	newVersions  string // makes that table
}

func (d dialect) among(query string) string { return fmt.Sprintf(d.anyOf, query) }

// numbersIn is a query of the numbers in a parameter that listOf has made.
func (d dialect) numbersIn(parameter string) string {
	return `SELECT CAST(value ->> 0 AS BIGINT) FROM ` + d.elements + `(` + parameter + `)`
}

// lane is the share of the connections that one kind of call may hold, so that
// a crowd of joins delays no save, and neither costs a node its lease.
type lane int

const (
	joinLane lane = iota
	roomLane
	leaseLane
	clusterLane
	lanes
)

// Node implements storage.Store.
func (s *Store) Node() string { return s.node }

// Close waits for the writes under way. No call may follow.
func (s *Store) Close() error { return s.close() }

// setUp is write for a node that is starting: it has no caller that would repeat it, so it waits its turn among others.
func (s *Store) setUp(ctx context.Context, do func(*tx)) error {
	ctx, cancel := context.WithTimeout(ctx, setupLimit)
	defer cancel()
	for {
		if err := s.write(ctx, clusterLane, do); !isContention(err) {
			return err
		}
	}
}
