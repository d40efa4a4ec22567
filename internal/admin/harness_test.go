package admin_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/internal/inspect"
)

const token = "the-token-of-the-tests"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened:", what)
		}
	}
}

// transcript is all that a node has printed and logged.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (w *transcript) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.Write(p)
}

func (w *transcript) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.String()
}

// node is the demo, running until its test ends.
type node struct {
	t             *testing.T
	url, adminURL string
	output        transcript
	wait          func() error
}

func start(t *testing.T, game tilewire.Game, flags ...string) *node {
	ctx, stop := context.WithCancel(context.Background())
	n, ended := &node{t: t}, make(chan error, 1)
	n.wait = sync.OnceValue(func() error { return <-ended })
	args := append([]string{"serve", "--listen=127.0.0.1:0", "--admin=127.0.0.1:0", "--admin-token=" + token, "--data=" + t.TempDir()}, flags...)
	go func() { ended <- tilewire.Run(ctx, game, args, &n.output, &n.output) }()
	t.Cleanup(func() {
		stop()
		if err := n.wait(); err != nil {
			t.Error(err)
		}
		if strings.Contains(n.output.String(), token) {
			t.Errorf("the token is in the output:\n%s", &n.output)
		}
	})
	n.url, n.adminURL = n.printed(`is serving (\S+)\n`), n.printed(`dashboard is at (\S+)\n`)
	return n
}

func (n *node) printed(pattern string) string {
	var match []string
	eventually(n.t, pattern, func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(n.output.String())
		return match != nil
	})
	return match[1]
}

// call makes a request such as "GET /metrics", with the token.
func (n *node) call(request string) (status int, body string) {
	return send(request, n.adminURL, token)
}

func send(request, url, token string) (status int, body string) {
	method, path, _ := strings.Cut(request, " ")
	r := must(http.NewRequest(method, url+path, nil))
	r.Header.Set("Authorization", "Bearer "+token)
	response := must(http.DefaultClient.Do(r))
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (n *node) get(path string, into any) {
	n.t.Helper()
	if status, body := n.call("GET " + path); json.Unmarshal([]byte(body), into) != nil {
		n.t.Fatalf("%s: %d %s", path, status, body)
	}
}

// status returns the path of the node's calls, and its rooms.
func (n *node) status() (path string, rooms []inspect.RoomStatus) {
	var overview struct {
		Self  string
		Nodes []inspect.Answer
	}
	n.get("/api/overview", &overview)
	return "/api/nodes/" + overview.Self, overview.Nodes[0].Rooms
}

// awaitMetrics waits for a line that matches each pattern.
func (n *node) awaitMetrics(patterns ...string) {
	n.t.Helper()
	for _, pattern := range patterns {
		eventually(n.t, pattern, func() bool {
			_, body := n.call("GET /metrics")
			return regexp.MustCompile("(?m)^" + pattern + "$").MatchString(body)
		})
	}
}

func (n *node) join(auth map[string]string) *bot.Player {
	p := must(bot.Join(n.t.Context(), must(bot.Endpoint(n.url)), auth))
	n.t.Cleanup(func() { p.Close() })
	return p
}
