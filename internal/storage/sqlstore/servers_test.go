package sqlstore

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// patience only bounds a failure: a test that passes never waits it out.
const patience = time.Minute

// One PostgreSQL and a PgBouncer for each mode serve all tests. Each has a socket file in one folder, named by its port.
var servers struct {
	dir       string
	processes []*exec.Cmd
}

const direct, sessionPooler, transactionPooler = 5432, 6432, 6433

var flushes = flag.Bool("fsync", false, "make PostgreSQL flush each commit to the disk, for benchmarks")

func socketOf(port int) string { return filepath.Join(servers.dir, fmt.Sprint(".s.PGSQL.", port)) }

func urlOf(port int, name string) string {
	return fmt.Sprintf("postgres:///%s?user=postgres&port=%d&host=%s", name, port, servers.dir)
}

func urlAt(address net.Addr, name string) string {
	return fmt.Sprintf("postgres://postgres@%s/%s?sslmode=disable", address, name)
}

var startServers = sync.OnceValue(func() (err error) {
	if servers.dir, err = os.MkdirTemp("", "tilewire-pg-"); err != nil {
		return err
	}
	if err := os.Chmod(servers.dir, 0o777); err != nil { // they may run as another user
		return err
	}
	initdb, err := tool("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
	if err != nil {
		return err
	}
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	fsync := fmt.Sprint("fsync=", *flushes)
	if err := serve(direct, "postgres", "-D", "data", "-k", servers.dir, "-p", fmt.Sprint(direct), "-h", "", "-c", fsync, "-N", "300"); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(servers.dir, "users"), []byte(`"postgres" ""`+"\n"), 0o644); err != nil {
		return err
	}
	for port, mode := range map[int]string{sessionPooler: "session", transactionPooler: "transaction"} {
		config := fmt.Sprintf("[databases]\n* = host=%[1]s port=%d\n[pgbouncer]\nunix_socket_dir = %[1]s\nlisten_port = %[3]d\n"+
			"auth_type = trust\nauth_file = users\npool_mode = %s\n", servers.dir, direct, port, mode)
		if err := os.WriteFile(filepath.Join(servers.dir, mode+".ini"), []byte(config), 0o644); err != nil {
			return err
		}
		if err := serve(port, "pgbouncer", mode+".ini"); err != nil {
			return err
		}
	}
	return nil
})

func serve(port int, name string, args ...string) error {
	server, err := tool(name, args...)
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return err
	}
	servers.processes = append(servers.processes, server)
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		conn, err := pgconn.Connect(context.Background(), urlOf(port, "postgres"))
		if err == nil {
			return conn.Close(context.Background())
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
}

func stopLastServer() {
	last := servers.processes[len(servers.processes)-1]
	servers.processes = servers.processes[:len(servers.processes)-1]
	last.Process.Signal(os.Interrupt) // which, for both programs, does not wait for idle clients
	last.Wait()
}

func tool(name string, args ...string) (*exec.Cmd, error) {
	path, err := exec.LookPath(name)
	for _, folder := range []string{"/usr/lib/postgresql/*/bin/", "/usr/sbin/"} {
		if debian, _ := filepath.Glob(folder + name); err != nil && debian != nil {
			path, err = debian[len(debian)-1], nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("these tests need %s, which test/run installs", name)
	}
	command := exec.Command(path, args...)
	if os.Geteuid() == 0 { // which both servers refuse
		command = exec.Command("setpriv", append([]string{"--reuid=65534", "--regid=65534", "--clear-groups", path}, args...)...)
	}
	command.Dir = servers.dir
	return command, nil
}

func TestMain(m *testing.M) {
	flag.Set("test.parallel", "6") // the slow tests only wait, for locks and leases
	m.Run()
	for len(servers.processes) > 0 {
		stopLastServer()
	}
	os.RemoveAll(servers.dir)
}
