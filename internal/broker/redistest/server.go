// Package redistest starts real Redis and Valkey servers on loopback, for tests.
package redistest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// The programs that [Start] can run.
const (
	Redis  = "redis-server"
	Valkey = "valkey-server"
)

// Password is what every server asks for.
const Password = "hush-hush"

// patience only bounds a failure: a test that passes never waits it out.
const patience = 45 * time.Second

// A Server is a process that ends with its test.
type Server struct {
	Addr, Port string

	t       testing.TB
	client  *redis.Client
	command []string
	folder  string
	process *exec.Cmd
}

// Start runs a program with further lines of configuration.
func Start(t testing.TB, program string, config ...string) *Server {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Fatalf("this test needs %s on PATH, where test/run puts it", program)
	}
	s := &Server{t: t, Port: FreePort(), folder: t.TempDir(), command: []string{path, "server.conf"}}
	s.Addr = "127.0.0.1:" + s.Port
	if len(config) > 0 && strings.HasPrefix(config[0], "sentinel ") {
		s.command = append(s.command, "--sentinel")
	} else {
		config = append(config, `save ""`, "repl-diskless-sync-delay 0", "masterauth "+Password)
	}
	config = append(config, "bind 127.0.0.1", "port "+s.Port, "requirepass "+Password, "logfile log")
	must(t, os.WriteFile(filepath.Join(s.folder, "server.conf"), []byte(strings.Join(config, "\n")+"\n"), 0o600))
	s.client = redis.NewClient(&redis.Options{Addr: s.Addr, Password: Password, Protocol: 2, ReadTimeout: patience})
	t.Cleanup(func() {
		_ = s.client.Close()
		s.Kill()
		if t.Failed() {
			log, _ := os.ReadFile(filepath.Join(s.folder, "log"))
			t.Logf("the log of %s:\n%s", s.Addr, log)
		}
	})
	s.Restart()
	return s
}

// URL names this server alone.
func (s *Server) URL() string { return "redis://:" + Password + "@" + s.Addr }

// Kill ends the process at once.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait() // it reports the signal
		s.process = nil
	}
}

// Restart starts a killed server again, on the same port.
func (s *Server) Restart() {
	s.t.Helper()
	process := exec.Command(s.command[0], s.command[1:]...)
	process.Dir = s.folder
	must(s.t, process.Start())
	s.process = process
	Until(s.t, "the server listens", func() bool {
		conn, err := net.Dial("tcp", s.Addr)
		return err == nil && conn.Close() == nil
	})
}

// Do runs a command that must succeed, and returns its reply as text.
func (s *Server) Do(args ...any) string {
	s.t.Helper()
	reply, err := s.client.Do(context.Background(), args...).Result()
	must(s.t, err)
	return fmt.Sprint(reply)
}

// Await repeats a command until its reply holds text.
func (s *Server) Await(text string, args ...any) {
	s.t.Helper()
	Until(s.t, fmt.Sprint(args, " says ", text), func() bool { return strings.Contains(s.Do(args...), text) })
}

// Until waits for a condition, and fails the test if it never holds.
func Until(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never became true: ", what)
		}
	}
}

var givenPorts sync.Map

// FreePort returns a port below those that the system hands out, so that it stays free while its server restarts.
func FreePort() string {
	for {
		port := strconv.Itoa(10_000 + rand.IntN(22_000))
		if _, given := givenPorts.LoadOrStore(port, true); given {
			continue
		}
		if probe, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil && probe.Close() == nil {
			return port
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
