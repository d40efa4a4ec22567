package sqlstore

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/storagetest"
)

var (
	town    = storagetest.Town
	arrival = storagetest.Arrival
	healthy = storage.Status{Reachable: true}
)

func must[T any](value T, err error) T    { return storagetest.Must(value, err) }
func errorOf[T any](_ T, err error) error { return err }
func fullSave(character int64) *storage.Save {
	return storagetest.SaveOf(storagetest.FullState(character))
}

// database is an empty database of one kind.
type database struct {
	*storagetest.World
	dir  string // SQLite's; empty for PostgreSQL
	name string // PostgreSQL's
	port int
	log  *zap.Logger
}

// kinds are the ways to a database, by the port of its server; SQLite has none.
var kinds = map[string]int{"sqlite": 0, "postgres": direct, "session pooler": sessionPooler, "transaction pooler": transactionPooler}

func on(t *testing.T, test func(*database), names ...string) {
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			defer storagetest.FailOnPanic(t)
			test(newDatabase(t, kinds[name], ""))
		})
	}
}

func onBoth(t *testing.T, test func(*database))     { on(t, test, "sqlite", "postgres") }
func onPostgres(t *testing.T, test func(*database)) { on(t, test, "postgres") }
func alsoPooled(t *testing.T, test func(*database)) { on(t, test, "postgres", "transaction pooler") }

var databases atomic.Int64

// newDatabase takes the options of CREATE DATABASE.
func newDatabase(t testing.TB, port int, options string) *database {
	d := &database{World: storagetest.NewWorld(t, storagetest.Database{}), port: port, log: zap.NewNop()}
	if port == 0 {
		d.dir = t.TempDir()
		return d
	}
	d.OK(startServers())
	d.name = fmt.Sprint("test", databases.Add(1))
	d.admin(`CREATE DATABASE ` + d.name + ` ` + options)
	t.Cleanup(func() { d.disconnect() }) // or a pooler would keep its connections
	return d
}

func (d *database) open() (*Store, error) {
	if d.dir != "" {
		return OpenSQLite(d.Context(), d.dir, d.log)
	}
	return OpenPostgres(d.Context(), urlOf(d.port, d.name), d.log)
}

// start opens the store as a listed node.
func (d *database) start() *Store { return d.listed(must(d.open())) }

func (d *database) listed(s *Store) *Store {
	d.Cleanup(func() { s.Close() })
	d.OK(s.Register(d.Context(), storagetest.Profile()))
	return s
}

// beside returns another node on the same connections, as SQLite allows no second process.
func (s *Store) beside(id string) storage.Store {
	return newStore(s.engine, s.dialect, id)
}

// raw connects past the store, any pooler and the database's defaults. The caller closes it.
func (d *database) raw() *sql.DB {
	if d.dir != "" {
		return must(sql.Open("sqlite", filepath.Join(d.dir, "tilewire.db")+"?_pragma=busy_timeout(60000)"))
	}
	return connectRaw(d.name)
}

func connectRaw(name string) *sql.DB {
	config := must(pgx.ParseConfig(urlOf(direct, name)))
	for _, setting := range []string{"statement_timeout", "lock_timeout", "idle_in_transaction_session_timeout", "idle_session_timeout"} {
		config.RuntimeParams[setting] = "0"
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	return stdlib.OpenDB(*config)
}

func (d *database) exec(statements string, args ...any) {
	db := d.raw()
	defer db.Close()
	must(db.Exec(statements, args...))
}

func (d *database) value(query string) (text string) {
	db := d.raw()
	defer db.Close()
	d.OK(db.QueryRow(query).Scan(&text))
	return text
}

// hold runs a statement in a transaction that stays open until it is rolled back, or the test ends.
func (d *database) hold(statement string) *sql.Tx {
	db := d.raw()
	held := must(db.Begin())
	d.Cleanup(func() { held.Rollback(); db.Close() })
	must(held.Exec(statement))
	return held
}

// admin runs a statement from outside the database.
func (d *database) admin(statement string) {
	server := connectRaw("postgres")
	defer server.Close()
	must(server.Exec(statement))
}

func (d *database) disconnect() {
	d.admin(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '` + d.name + `'`)
}

func (d *database) eventually(what string, holds func() bool) {
	d.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatal("gave up waiting until " + what)
		}
	}
}

// retry repeats a call as a node would, until it succeeds.
func (d *database) retry(call func() error) {
	d.Helper()
	var err error
	d.eventually("a call has its result", func() bool { err = call(); return storage.IsFinal(err) })
	d.OK(err)
}

// passes checks that err is one that a caller should retry.
func (d *database) passes(err error, because string) {
	d.Helper()
	if storage.IsFinal(err) || !strings.Contains(err.Error(), because) {
		d.Fatalf("got the error %#v (%[1]v), want a plain one with %q", err, because)
	}
}

func (d *database) refusesToOpen(because string) {
	d.Helper()
	s, err := d.open()
	if err == nil {
		s.Close()
	}
	d.passes(err, because)
}
