package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/server"
)

func TestARouteSharesTheLoopsState(t *testing.T) {
	routes := http.NewServeMux()
	s := start(t, server.Options{Handler: routes})
	scores := map[string]int{}
	defer s.Every(100*time.Microsecond, func() { scores["tick"]++ }).Stop()
	routes.Handle("POST /scores/{name}", s.Route(func(w http.ResponseWriter, r *http.Request) {
		var points int
		json.NewDecoder(r.Body).Decode(&points)
		scores[r.PathValue("name")] += points
		w.Header().Set("X-Game", "yes")
		w.WriteHeader(http.StatusCreated)
		fmt.Fprint(w, scores["ada"])
	}))
	post := func() response { return s.request(t.Context(), http.MethodPost, "/scores/ada", strings.NewReader("2")) }
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() { post() })
	}
	all.Wait()
	got := post()
	equal(t, fmt.Sprintln(got.status, got.header.Get("X-Game"), got.body), "201 yes 42\n")
}

func TestARouteRefusesAndSurvives(t *testing.T) {
	routes := http.NewServeMux()
	s := start(t, server.Options{Handler: routes, Limits: server.Limits{MessageSize: 100}}).echo()
	routes.Handle("/", s.Route(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "half"); panic("a secret") }))
	equal(t, s.request(t.Context(), http.MethodPost, "/", strings.NewReader(strings.Repeat("x", 101))).status, http.StatusRequestEntityTooLarge)
	got := s.get("/")
	equal(t, fmt.Sprint(got.status, got.body), "500internal error\n")
	s.join().alive()
	equal(t, s.Stats().Panics, 1)
}

func TestASlowClientOfARouteDoesNotHoldTheLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		routes := http.NewServeMux()
		s := startPiped(t, server.Options{Handler: routes}).echo()
		routes.Handle("/", s.Route(func(w http.ResponseWriter, r *http.Request) {
			io.Copy(io.Discard, r.Body)
			w.Write(make([]byte, 1<<20))
		}))
		for _, request := range []string{"GET / HTTP/1.1\r\nHost: a\r\n\r\n", "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n"} {
			conn, _ := s.dial(t.Context(), "", "")
			defer conn.Close()
			io.WriteString(conn, request)
		}
		synctest.Wait()
		begin := time.Now()
		s.join().alive()
		equal(t, time.Since(begin), 0)
	})
}

func TestRequestsThatWaitForALoopAreBoundedAndSkippedIfAbandoned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		release, served := make(chan bool), 0
		s.Post(func() { <-release })
		route := s.Route(func(http.ResponseWriter, *http.Request) { served++ })
		ask := func(ctx context.Context) int {
			w := httptest.NewRecorder()
			route.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
			return w.Code
		}
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		for range 1000 {
			ask(gone)
		}
		equal(t, ask(t.Context()), http.StatusServiceUnavailable)
		equal(t, s.Stats().Refusals["Requests"], 1)
		close(release)
		synctest.Wait()
		equal(t, ask(t.Context()), http.StatusOK)
		equal(t, served, 1)
	})
}
