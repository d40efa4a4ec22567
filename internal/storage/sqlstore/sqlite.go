package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/tilewire/tilewire/internal/storage"
)

var sqliteDialect = dialect{
	now:          `CAST(unixepoch('subsec') * 1000 AS INTEGER)`,
	elements:     `json_each`,
	anyOf:        `IN (%s)`,
	lateral:      `json_each((SELECT json_group_array(name) FROM (%s)))`,
	hasLabels:    `(%[1]s = '{}' OR NOT EXISTS (SELECT key, value FROM json_each(%[1]s) EXCEPT SELECT key, value FROM json_each(labels)))`,
	findVersions: `SELECT 1 FROM sqlite_schema WHERE name = 'goose_db_version'`,
	newVersions: `CREATE TABLE goose_db_version (id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL, is_applied INTEGER NOT NULL, tstamp TIMESTAMP DEFAULT (datetime('now')))`,
}

// The files of a folder.
const databaseFile, lockFile = "tilewire.db", "tilewire.lock"

// sqlite is the engine of one process. With one writer, it needs neither locks nor lanes.
type sqlite struct {
	*batchWriter
	db      *sql.DB
	readers *prepared
	reading *semaphore.Weighted // the readers' connections
	folder  *flock.Flock
	logins  atomic.Int64
}

// OpenSQLite opens or creates the database in a folder, for this process alone.
func OpenSQLite(ctx context.Context, dir string, log *zap.Logger) (_ *Store, err error) {
	path := filepath.Join(dir, databaseFile)
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	folder := flock.New(filepath.Join(dir, lockFile))
	wasUsed := sizeOf(folder.Path()) >= 0
	if locked, err := folder.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another tilewire is using it; stop that one, or give this one its own --data")
	}
	loss, err := describeLoss(path, wasUsed)
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	engine, err := connectSQLite(ctx, path, folder)
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	s := newStore(engine, sqliteDialect, storage.NewNodeID())
	absolute, _ := filepath.Abs(path) // empty if the working directory is gone
	s.where = cmp.Or(absolute, path)
	format, err := s.storedFormat(ctx)
	if err == nil && format == 0 && loss != "" {
		log.Warn("starting a new world, as "+loss+"; if there was one here, stop and restore a backup", zap.String("file", path))
	}
	if err == nil {
		err = s.upgrade(ctx, format, log)
	}
	if err == nil {
		err = engine.takeOver(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// describeLoss says what is suspect about the files, should they turn out to hold no world.
// It moves aside a log of commits that has lost its database, which SQLite would delete.
func describeLoss(path string, folderWasUsed bool) (loss string, err error) {
	switch size := sizeOf(path); {
	case size > 0:
		return "the database has none of the game's tables", nil
	case size == 0:
		loss = "the database file is empty"
	case folderWasUsed || sizeOf(path+"-wal") >= 0 || sizeOf(path+"-shm") >= 0:
		loss = "the database file is missing from a folder that has been used"
	}
	if sizeOf(path+"-wal") > 0 {
		kept := fmt.Sprint(path, "-wal.", time.Now().Unix())
		return loss + " (its latest commits are kept in " + filepath.Base(kept) + ")", os.Rename(path+"-wal", kept)
	}
	return loss, nil
}

// sizeOf returns -1 if there is no such file.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return -1
	}
	return info.Size()
}

func connectSQLite(ctx context.Context, path string, folder *flock.Flock) (*sqlite, error) {
	options := url.Values{"_pragma": {fmt.Sprintf("busy_timeout(%d)", answerLimit.Milliseconds()), "synchronous(FULL)", "foreign_keys(ON)"}}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?"+options.Encode())
	if err != nil {
		return nil, err
	}
	const writers, readers = 1, 2
	db.SetMaxOpenConns(writers + readers)
	db.SetMaxIdleConns(writers + readers)
	writer, err := db.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &sqlite{batchWriter: startBatchWriter(writer), db: db, readers: &prepared{on: db}, reading: semaphore.NewWeighted(readers), folder: folder}, nil
}

// takeOver follows whichever node ran here before, which the folder's lock proves to have ended.
func (e *sqlite) takeOver(ctx context.Context) error {
	// The journal mode is written to the file, so not before its format is known.
	if _, err := e.conn.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	return errors.Join(e.catchUpLogins(ctx), e.write(ctx, clusterLane, func(t *tx) {
		t.exec(`UPDATE rooms SET node = NULL WHERE node IS NOT NULL`)
		t.exec(`UPDATE named_rooms SET node = NULL WHERE node IS NOT NULL`)
		t.exec(`DELETE FROM tickets`)
		t.exec(`DELETE FROM offers`)
		t.exec(`DELETE FROM nodes`)
		t.exec(`DELETE FROM node_formats`)
	}))
}

func (e *sqlite) catchUpLogins(ctx context.Context) error {
	var highest int64
	err := e.read(ctx, joinLane, func(t *tx) {
		t.scan(`SELECT COALESCE(max(logins), 0) FROM characters WHERE typeof(logins) = 'integer'`, nil, &highest)
	})
	e.logins.Add(max(0, max(highest, storage.FirstLogin)-e.logins.Load()))
	return err
}

func (e *sqlite) read(ctx context.Context, _ lane, do func(*tx)) error {
	ctx, cancel := context.WithTimeout(ctx, queueLimit)
	defer cancel()
	t := new(tx)
	t.send = func(list []statement) error {
		if err := e.reading.Acquire(ctx, 1); err != nil {
			return err
		}
		defer e.reading.Release(1)
		if t.brief { // a statement that can be interrupted costs two goroutines
			return e.readers.runAll(ctx, context.Background(), list)
		}
		return e.readers.runAll(ctx, ctx, list)
	}
	do(t)
	t.flush()
	return t.err
}

func (e *sqlite) lock(*tx, string)                 {}
func (e *sqlite) share(*tx, string)                {}
func (e *sqlite) preferIndexes(*tx)                {}
func (e *sqlite) snapshot(*tx)                     {}
func (e *sqlite) endStalled(context.Context) error { return nil }
func (e *sqlite) nextLogin(_ *tx, number *int64)   { *number = e.logins.Add(1) }
func (e *sqlite) lastLogin(_ *tx, number *int64)   { *number = e.logins.Load() }

func (e *sqlite) nextNumber(t *tx) string {
	t.exec(`UPDATE room_numbers SET last_value = last_value + 1`)
	return `(SELECT last_value FROM room_numbers)`
}

func (e *sqlite) close() error {
	return errors.Join(e.stop(), e.readers.close(), e.db.Close(), e.folder.Close())
}

// prepared runs statements, and compiles each only once.
type prepared struct {
	on interface {
		PrepareContext(context.Context, string) (*sql.Stmt, error)
	}
	compiled sync.Map // *sql.Stmt by its text
}

// runAll stops between statements when between ends, and also within one when within does.
func (p *prepared) runAll(between, within context.Context, list []statement) error {
	for i := range list {
		if err := between.Err(); err != nil {
			return err
		}
		if err := p.run(within, &list[i]); isSQLiteRefusal(err) {
			return list[i].row.refused(err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (p *prepared) run(ctx context.Context, s *statement) error {
	compiled, err := p.compile(ctx, s.sql)
	if err != nil {
		return err
	}
	if s.visit == nil {
		_, err := compiled.ExecContext(ctx, s.args...)
		return err
	}
	result, err := compiled.QueryContext(ctx, s.args...) //nolint:rowserrcheck // visitAll checks it
	if err != nil {
		return err
	}
	defer result.Close()
	return s.visitAll(result)
}

func (p *prepared) compile(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, ok := p.compiled.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	compiled, err := p.on.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	if known, lostRace := p.compiled.LoadOrStore(query, compiled); lostRace {
		return known.(*sql.Stmt), compiled.Close()
	}
	return compiled, nil
}

func (p *prepared) close() (err error) {
	for _, compiled := range p.compiled.Range {
		err = errors.Join(err, compiled.(*sql.Stmt).Close())
	}
	return err
}

// isSQLiteRefusal reports whether SQLite works, but will never take a statement's data.
func isSQLiteRefusal(err error) bool {
	const primaryCode = 0xff
	failure, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return false
	}
	code := failure.Code() & primaryCode
	return code == codes.SQLITE_CONSTRAINT || code == codes.SQLITE_MISMATCH || code == codes.SQLITE_TOOBIG
}
