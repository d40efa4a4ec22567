package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/host"
)

// patience only bounds a failure: a test that passes never waits it out.
const patience = time.Minute

// database is an empty database of one kind.
type database struct {
	*testing.T
	dir  string // SQLite's; empty for PostgreSQL
	open func() (*Store, error)
	// raw connects past the store. The caller closes it.
	raw func() *sql.DB
}

func onBoth(t *testing.T, test func(*database)) {
	t.Run("sqlite", func(t *testing.T) {
		defer failOnPanic(t)
		test(newSQLite(t, t.TempDir()))
	})
	t.Run("postgres", func(t *testing.T) {
		defer failOnPanic(t)
		test(newPostgres(t))
	})
}

func newSQLite(t *testing.T, dir string) *database {
	return &database{
		T: t, dir: dir,
		open: func() (*Store, error) { return OpenSQLite(t.Context(), dir, zap.NewNop()) },
		raw:  func() *sql.DB { return must(sql.Open("sqlite", filepath.Join(dir, "tilewire.db"))) },
	}
}

var databases atomic.Int64

func newPostgres(t *testing.T) *database {
	if err := startPostgres(); err != nil {
		t.Fatal(err)
	}
	name := fmt.Sprint("test", databases.Add(1))
	server := must(sql.Open("pgx", postgresURL("postgres")))
	defer server.Close()
	must(server.Exec(`CREATE DATABASE ` + name))
	return &database{
		T:    t,
		open: func() (*Store, error) { return OpenPostgres(t.Context(), postgresURL(name), zap.NewNop()) },
		raw:  func() *sql.DB { return must(sql.Open("pgx", postgresURL(name))) },
	}
}

// start opens the store as a node that has a lease.
func (d *database) start() *Store {
	s := must(d.open())
	d.Cleanup(func() { s.Close() })
	must(s.Renew(d.Context(), beat(time.Hour)))
	return s
}

// beside returns another node on the same connections, as SQLite allows no second process. It has no lease yet.
func beside(s *Store) *Store {
	return &Store{db: s.db, node: newNodeID(), log: s.log, now: s.now, locking: s.locking, transact: s.transact}
}

func (d *database) startBeside(s *Store) *Store {
	other := beside(s)
	must(other.Renew(d.Context(), beat(time.Hour)))
	return other
}

func beat(lease time.Duration) Heartbeat {
	return Heartbeat{Address: "127.0.0.1:1", Fingerprint: "game", Lease: lease}
}

func (d *database) exec(statements string) {
	db := d.raw()
	defer db.Close()
	must(db.Exec(statements))
}

func arrival(identity, mapName string) host.Arrival {
	return host.Arrival{Identity: identity, Name: identity, Map: mapName, RoomSize: 10, Resolve: func(name string) string { return name }}
}

// play seats a new character, opens its room, which s must be given, and enters it.
func (d *database) play(s *Store, identity, mapName string) (host.Seat, host.Lease) {
	seat := must(s.Seat(d.Context(), arrival(identity, mapName)))
	lease, _, err := s.Open(d.Context(), seat.Room)
	d.ok(err)
	_, _, err = s.Enter(d.Context(), lease, seat.Character)
	d.ok(err)
	return seat, lease
}

func (d *database) ok(err error) {
	d.Helper()
	d.is(err, nil)
}

func (d *database) is(err, want error) {
	d.Helper()
	if !errors.Is(err, want) {
		d.Fatalf("got the error %v, want %v", err, want)
	}
}

func (d *database) equal(got, want any) {
	d.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		d.Fatalf("(-want +got)\n%s", diff)
	}
}

// must panics, so that it can wrap a call. A subtest recovers with failOnPanic.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// failOnPanic keeps the process alive, so that TestMain can stop PostgreSQL.
func failOnPanic(t *testing.T) {
	if cause := recover(); cause != nil {
		t.Errorf("%v\n%s", cause, debug.Stack())
	}
}

// One PostgreSQL serves all tests, on a socket file in its folder.
var postgres struct {
	dir     string
	process *exec.Cmd
}

func postgresURL(name string) string {
	return "postgres:///" + name + "?user=postgres&port=5432&host=" + postgres.dir
}

var startPostgres = sync.OnceValue(func() (err error) {
	postgres.dir = must(os.MkdirTemp("", "tilewire-pg-"))
	if err := os.Chmod(postgres.dir, 0o777); err != nil { // it may run as another user
		return err
	}
	data := filepath.Join(postgres.dir, "data")
	initdb, err := postgresTool("initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
	if err != nil {
		return err
	}
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	if postgres.process, err = postgresTool("postgres", "-D", data, "-k", postgres.dir, "-p", "5432", "-h", "", "-F"); err != nil {
		return err
	}
	if err := postgres.process.Start(); err != nil {
		return err
	}
	db := must(sql.Open("pgx", postgresURL("postgres")))
	defer db.Close()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		if err := db.Ping(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
})

func postgresTool(name string, args ...string) (*exec.Cmd, error) {
	path, err := exec.LookPath(name)
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); err != nil && debian != nil {
		path, err = debian[len(debian)-1], nil
	}
	if err != nil {
		return nil, fmt.Errorf("these tests need PostgreSQL's %s, on PATH or in /usr/lib/postgresql/*/bin", name)
	}
	command := exec.Command(path, args...)
	if os.Geteuid() == 0 { // which PostgreSQL refuses
		command = exec.Command("setpriv", append([]string{"--reuid=65534", "--regid=65534", "--clear-groups", path}, args...)...)
	}
	command.Dir = postgres.dir
	return command, nil
}

func TestMain(m *testing.M) {
	m.Run()
	if p := postgres.process; p != nil && p.Process != nil {
		p.Process.Signal(os.Interrupt)
		p.Wait()
	}
	os.RemoveAll(postgres.dir)
}
