package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"go.uber.org/zap"
	_ "modernc.org/sqlite" // the driver
)

// OpenSQLite opens or creates the database in a folder, for this process alone.
func OpenSQLite(ctx context.Context, dir string, log *zap.Logger) (_ *Store, err error) {
	path := filepath.Join(dir, "tilewire.db")
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "tilewire.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another tilewire is using it; stop that one, or give this one its own --data")
	}
	options := url.Values{"_txlock": {"immediate"}, "_pragma": {
		fmt.Sprintf("busy_timeout(%d)", callTimeout.Milliseconds()), "synchronous(FULL)", "foreign_keys(ON)",
	}}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?"+options.Encode())
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	db.SetMaxOpenConns(3)
	db.SetMaxIdleConns(3)

	// With one writer, it needs neither locks nor lanes.
	s := &Store{db: db, node: newNodeID(), log: log, now: `CAST(unixepoch('subsec') * 1000 AS INTEGER)`}
	writer := &batchWriter{db: db, jobs: make(chan job), done: make(chan struct{})}
	go writer.run()
	s.transact = writer.transact
	s.close = func() error {
		close(writer.jobs)
		<-writer.done
		return errors.Join(db.Close(), lock.Close())
	}
	if err = s.migrate(ctx, goose.DialectSQLite3); err == nil {
		// The journal mode is written to the file, so not before its format is known.
		// The lock proves that whichever node ran here before has ended.
		_, err = db.ExecContext(ctx, `PRAGMA journal_mode = WAL; DELETE FROM nodes`)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// batchWriter commits the transactions that are waiting together. SQLite has
// one writer at a time, and a commit costs a flush of the disk.
type batchWriter struct {
	db   *sql.DB
	jobs chan job
	done chan struct{}
}

type job struct {
	do     func(*tx) error
	result chan error
	err    error
}

const maxBatch = 128

func (b *batchWriter) transact(ctx context.Context, do func(*tx) error) error {
	j := job{do: do, result: make(chan error, 1)}
	select {
	case b.jobs <- j:
		return <-j.result
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *batchWriter) run() {
	defer close(b.done)
	for first := range b.jobs {
		batch := []job{first}
		for waiting := true; waiting && len(batch) < maxBatch; {
			var next job
			select {
			case next, waiting = <-b.jobs:
			default:
				waiting = false
			}
			if waiting {
				batch = append(batch, next)
			}
		}
		err := b.commit(batch)
		for _, j := range batch {
			if err != nil {
				j.err = err
			}
			j.result <- j.err
		}
	}
}

func (b *batchWriter) commit(batch []job) error {
	all, err := b.db.Begin()
	if err != nil {
		return err
	}
	outer := &tx{ctx: context.Background(), on: all}
	for i := 0; i < len(batch) && outer.err == nil; i++ {
		outer.exec(`SAVEPOINT job`)
		inner := *outer
		if batch[i].err = inner.run(batch[i].do); batch[i].err != nil {
			outer.exec(`ROLLBACK TO job`)
		}
		outer.exec(`RELEASE job`)
	}
	if outer.err != nil {
		return errors.Join(outer.err, all.Rollback())
	}
	return all.Commit()
}
