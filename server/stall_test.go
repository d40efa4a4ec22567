package server_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/internal/stall"
	"github.com/tilewire/tilewire/server"
)

const largeFile = 256 << 10

// underEachServer runs a test under the HTTP server of ListenAndServe and of a node, and under a game's own.
func underEachServer(t *testing.T, name string, limits server.Limits, test func(t *testing.T, s *site, ours bool)) {
	game := http.NewServeMux()
	game.HandleFunc("/small", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "ok") })
	game.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { w.Write(make([]byte, largeFile)) })
	game.HandleFunc("/upload", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("patient") {
			http.NewResponseController(w).SetReadDeadline(time.Time{})
		}
		n, err := io.Copy(io.Discard, r.Body)
		time.Sleep(time.Duration(len(r.URL.Query()["think"])) * time.Hour)
		fmt.Fprint(w, n, err, r.Context().Err())
	})
	game.HandleFunc("/stream", func(w http.ResponseWriter, _ *http.Request) {
		for range 3 {
			io.WriteString(w, "news ")
			w.(http.Flusher).Flush()
			time.Sleep(15 * time.Second)
		}
	})
	game.HandleFunc("/hijack", func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		go func() {
			defer conn.Close()
			io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\nmine")
		}()
	})
	options := server.Options{Limits: limits, Handler: game, Static: fstest.MapFS{"file": {Data: make([]byte, largeFile)}}, PingInterval: time.Hour, PingTimeout: time.Hour}
	for kind, newWeb := range map[string]func(http.Handler) *http.Server{
		"ours": func(h http.Handler) *http.Server { return stall.NewServer(h, nil) }, "the user's": usersOwn,
	} {
		t.Run(name+"/"+kind, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, startPipedUnder(t, options, newWeb), kind == "ours") })
		})
	}
}

// begin sends the head of a request.
func (s *site) begin(method, path string, headers ...string) net.Conn {
	conn, _ := s.dial(context.Background(), "", "")
	s.t.Cleanup(func() { conn.Close() })
	io.WriteString(conn, strings.Join(append([]string{method + " " + path + " HTTP/1.1", "Host: game.test"}, headers...), "\r\n")+"\r\n\r\n")
	return conn
}

// hungUp tells without reading or writing: a pipe refuses a deadline once its far end is closed.
func hungUp(conn net.Conn) bool {
	synctest.Wait()
	return conn.SetDeadline(time.Time{}) != nil
}

// dribble sends a piece each second.
func dribble(conn net.Conn, piece string, times int) {
	for range times {
		if _, err := io.WriteString(conn, piece); err != nil {
			return
		}
		time.Sleep(time.Second)
	}
}

func answer(t *testing.T, from io.Reader) string {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(from), nil)
	must(t, err)
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return string(text)
}

func TestAStalledBodyIsClosedAndCounted(t *testing.T) {
	for _, target := range []string{"POST session", "POST " + handshake, "GET " + handshake, "GET /file", "POST /small", "POST /large", "POST /upload"} {
		for kind, c := range map[string]struct{ header, piece string }{
			"absent": {"Content-Length: 1000", ""}, "trickled": {"Content-Length: 1000", "4"}, "chunked": {"Transfer-Encoding: chunked", "1\r\n4\r\n"},
		} {
			underEachServer(t, target+"/"+kind, server.Limits{}, func(t *testing.T, s *site, _ bool) {
				method, path, _ := strings.Cut(target, " ")
				if path == "session" {
					path = s.joinPolling().path
				}
				conn := s.begin(method, path, c.header)
				go io.Copy(io.Discard, conn)
				go dribble(conn, c.piece, 60)
				time.Sleep(29 * time.Second)
				equal(t, hungUp(conn), false)
				time.Sleep(2 * time.Second)
				equal(t, hungUp(conn), true)
				equal(t, s.Stats().Refusals["Stalled"], 1)
				equal(t, s.logged("stopped sending or reading"), true)
			})
		}
	}
}

func TestAnUnreadResponseIsClosedAndCounted(t *testing.T) {
	for _, path := range []string{handshake, "/file", "/large", "/stream", "/small"} {
		underEachServer(t, path, server.Limits{}, func(t *testing.T, s *site, ours bool) {
			conn := s.begin("GET", path)
			time.Sleep(59 * time.Second)
			if path == "/stream" {
				time.Sleep(20 * time.Second) // its handler ignores errors, and sleeps on
			}
			equal(t, hungUp(conn), true)
			if ours || path != "/small" { // that one stalls after its handler has returned
				equal(t, s.Stats().Refusals["Stalled"], 1)
			}
		})
	}
}

func TestABodyThatWasNeverAskedForDoesNotDelayTheAnswer(t *testing.T) {
	underEachServer(t, "expect", server.Limits{}, func(t *testing.T, s *site, _ bool) {
		conn, began := s.begin("POST", "/small", "Content-Length: 1000", "Expect: 100-continue"), time.Now()
		equal(t, answer(t, conn), "ok")
		equal(t, time.Since(began), 0)
		time.Sleep(31 * time.Second)
		equal(t, hungUp(conn), true)
	})
}

func TestAPostThatPassesThePingTimeoutIsCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		conn := s.begin("POST", s.joinPolling().path, "Content-Length: 1000")
		time.Sleep(26 * time.Second)
		equal(t, hungUp(conn), true)
		equal(t, s.Stats().Refusals["Stalled"], 1)
	})
}

func TestSlowRequestsCountAsConnections(t *testing.T) {
	for limit, limits := range map[string]server.Limits{"Connections": {Connections: 3}, "ConnectionsPerAddress": {ConnectionsPerAddress: 3}} {
		underEachServer(t, limit, limits, func(t *testing.T, s *site, _ bool) {
			player := s.joinPolling()
			var conns []net.Conn
			for range 10 {
				conns = append(conns, s.begin("POST", "/small", "Content-Length: 1000"))
			}
			time.Sleep(6 * time.Second)
			open := 0
			for _, conn := range conns {
				if !hungUp(conn) {
					open++
				}
			}
			equal(t, open, 2)
			equal(t, s.Stats().Refusals[limit], 8)
			equal(t, s.get(handshake).status, http.StatusTooManyRequests)
			equal(t, s.get("/small").body, "ok")
			equal(t, player.post(`42["move"]`).body, "ok")

			time.Sleep(30 * time.Second)
			s.join()
			s.join()
		})
	}
}

// slowly reads 1 KiB each second.
type slowly struct{ io.Reader }

func (r slowly) Read(p []byte) (int, error) {
	time.Sleep(time.Second)
	return r.Reader.Read(p[:min(len(p), 1024)])
}

func TestWhatIsLongButNotStalledGoesOn(t *testing.T) {
	for name, test := range map[string]func(*testing.T, *site){
		"a slow upload": func(t *testing.T, s *site) {
			conn := s.begin("POST", "/upload", "Content-Length: 30000")
			dribble(conn, strings.Repeat("x", 100), 300)
			equal(t, answer(t, conn), "30000 <nil> <nil>")
		},
		"an upload whose handler lifts the limit": func(t *testing.T, s *site) {
			conn := s.begin("POST", "/upload?patient", "Content-Length: 1")
			time.Sleep(time.Hour)
			dribble(conn, "x", 1)
			equal(t, answer(t, conn), "1 <nil> <nil>")
		},
		"a slow handler": func(t *testing.T, s *site) {
			equal(t, s.request(t.Context(), "POST", "/upload?think", strings.NewReader("x")).body, "1 <nil> <nil>")
		},
		"a slow download": func(t *testing.T, s *site) {
			equal(t, len(answer(t, slowly{s.begin("GET", "/large")})), largeFile)
		},
		"a stream": func(t *testing.T, s *site) { equal(t, s.get("/stream").body, "news news news ") },
		"a hijacked connection": func(t *testing.T, s *site) {
			conn := s.begin("GET", "/hijack")
			time.Sleep(time.Hour)
			equal(t, answer(t, conn), "mine")
		},
		"a connection that is used again": func(t *testing.T, s *site) {
			conn := s.begin("POST", "/upload", "Content-Length: 1")
			dribble(conn, "x", 1)
			answer(t, conn)
			time.Sleep(time.Minute)
			io.WriteString(conn, "GET /small HTTP/1.1\r\nHost: game.test\r\n\r\n")
			equal(t, answer(t, conn), "ok")
		},
		"a long poll and a WebSocket": func(t *testing.T, s *site) {
			poller, peer := s.joinPolling(), s.join()
			time.AfterFunc(10*time.Minute, func() { s.All().Emit("news") })
			equal(t, poller.poll().body, `42["news"]`)
			peer.expect(`42["news"]`)
		},
	} {
		underEachServer(t, name, server.Limits{}, func(t *testing.T, s *site, _ bool) {
			test(t, s)
			equal(t, len(s.Stats().Refusals), 0)
		})
	}
}

func TestStalledStreamsOfHTTP2(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var http2 http.Protocols
		http2.SetUnencryptedHTTP2(true)
		s := startPipedUnder(t, server.Options{Static: fstest.MapFS{"file": {Data: make([]byte, largeFile)}}}, func(h http.Handler) *http.Server {
			web := stall.NewServer(h, nil)
			web.Protocols = &http2
			return web
		})
		s.client.Transport = &http.Transport{DialContext: s.dial, Protocols: &http2, HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 64 << 10}}
		unread, err := s.client.Get("http://game.test/file")
		must(t, err)
		never, _ := io.Pipe()
		equal(t, s.request(t.Context(), "POST", s.joinPolling().path, never).status == http.StatusOK, false)
		time.Sleep(10 * time.Second)
		_, err = io.ReadAll(unread.Body)
		equal(t, err != nil, true)
		equal(t, s.Stats().Refusals["Stalled"], 2)
		equal(t, len(s.get("/file").body), largeFile)
	})
}
