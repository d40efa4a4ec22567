// Package store keeps characters, items, rooms and their ownership in SQLite or
// PostgreSQL, with the same statements for both.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pressly/goose/v3"
	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/host"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is a host.Store for one node.
type Store struct {
	db      *sql.DB
	node    string
	log     *zap.Logger
	failure atomic.Pointer[error]

	// What differs between the databases.
	now      string // an expression for the database's clock
	locking  string // a statement that holds the name $1 until the transaction ends
	joins    lane
	saves    lane
	leases   lane
	transact func(context.Context, func(*tx) error) error
	close    func() error
}

var _ host.Store = (*Store)(nil)

// NodeIDLength is the length of every node's id.
const NodeIDLength = 8

func newNodeID() string { return strings.ToLower(rand.Text()[:NodeIDLength]) }

func (s *Store) migrate(ctx context.Context, dialect goose.Dialect, options ...goose.ProviderOption) error {
	files, _ := fs.Sub(migrations, "migrations") // the name is valid
	provider, err := goose.NewProvider(dialect, s.db, files, append(options, goose.WithDisableGlobalRegistry(true))...)
	if err != nil {
		return err
	}
	stored, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	if known := sources[len(sources)-1].Version; stored > known {
		return fmt.Errorf("it has format %d, from a newer tilewire; this one knows formats up to %d and has left it as it is", stored, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close waits for the writes under way. No call may follow.
func (s *Store) Close() error { return s.close() }

// Node implements host.Store.
func (s *Store) Node() string { return s.node }

// Failure implements host.Store.
func (s *Store) Failure() error {
	if err := s.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// write runs do in a transaction, and notes whether the database works.
func (s *Store) write(ctx context.Context, in lane, do func(*tx) error) error {
	err := in.run(ctx, func() error { return s.transact(ctx, do) })
	switch {
	case isContention(err):
		s.log.Warn("a transaction waited too long for another, and will be repeated", zap.Error(err))
	case err == nil || isAnswer(err):
		if s.failure.Swap(nil) != nil {
			s.log.Info("the database works again")
		}
	case ctx.Err() == nil:
		if s.failure.Swap(&err) == nil {
			s.log.Error("the database is failing; rooms go on, but items, joins and portals wait for it", zap.Error(err))
		}
	}
	return err
}

func isAnswer(err error) bool {
	return errors.Is(err, host.ErrNotOwner) || errors.Is(err, host.ErrNotSeated) || errors.Is(err, host.ErrReplaced) || errors.Is(err, ErrOtherGame)
}

// callTimeout is how long a transaction or a read may take before it counts as failed.
const callTimeout = 5 * time.Second

// read runs do outside any transaction, so that it waits for no writer.
func (s *Store) read(ctx context.Context, in lane, do func(*tx)) error {
	return in.run(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		t := &tx{ctx: ctx, on: s.db}
		do(t)
		return t.err
	})
}

// lock makes other transactions that want the name wait for t.
func (s *Store) lock(t *tx, name string) {
	if s.locking != "" {
		t.exec(s.locking, name)
	}
}

// lane is the share of the connections that one kind of call may hold, so that
// a crowd of joins delays no save, and neither costs a node its lease. Nil has no bound.
type lane chan struct{}

func (l lane) run(ctx context.Context, call func() error) error {
	if l == nil {
		return call()
	}
	select {
	case l <- struct{}{}:
		defer func() { <-l }()
		return call()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// tx runs statements until one fails, and keeps that error, so that a transaction reads as its statements.
type tx struct {
	ctx context.Context
	on  interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	err error
}

// run calls do. A failed statement outranks what do concluded from it.
func (t *tx) run(do func(*tx) error) error {
	if err := do(t); t.err == nil {
		return err
	}
	return t.err
}

// exec returns the number of rows written.
func (t *tx) exec(query string, args ...any) (rows int64) {
	if t.err == nil {
		var result sql.Result
		if result, t.err = t.on.ExecContext(t.ctx, query, args...); t.err == nil {
			rows, t.err = result.RowsAffected()
		}
	}
	return rows
}

// each scans every row into the same places, and calls visit after each.
func (t *tx) each(query string, args, into []any, visit func()) {
	if t.err != nil {
		return
	}
	rows, err := t.on.QueryContext(t.ctx, query, args...)
	if t.err = err; err != nil {
		return
	}
	defer rows.Close()
	for t.err == nil && rows.Next() {
		if t.err = rows.Scan(into...); t.err == nil {
			visit()
		}
	}
	t.fail(rows.Err())
}

// one scans a query's only row, and reports whether it has one.
func (t *tx) one(query string, args []any, into ...any) (found bool) {
	t.each(query, args, into, func() { found = true })
	return found
}

func (t *tx) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func with(values ...any) []any { return values }
