package server_test

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tilewire/tilewire/server"
)

const heartbeat = 45 * time.Second // the default interval and timeout together

// Some clients know the open packet by how it starts.
func TestTheOpenPacketIsNodesToTheByte(t *testing.T) {
	s := start(t, server.Options{SessionPrefix: "node1."})
	for upgrades, packet := range map[string]string{
		`["websocket"]`: s.get("/socket.io/?EIO=4&transport=polling").body,
		`[]`:            s.open("EIO=4").read(),
	} {
		equal(t, regexp.MustCompile(`node1\.\w+`).ReplaceAllString(packet, "ID"),
			`0{"sid":"ID","upgrades":`+upgrades+`,"pingInterval":25000,"pingTimeout":20000,"maxPayload":1000000}`)
	}
}

func TestFaultyHandshakesAreRefused(t *testing.T) {
	s := start(t, server.Options{})
	for _, request := range []string{
		"GET transport=polling", "GET EIO=abc&transport=polling", "GET EIO=4", "GET EIO=3&transport=abc",
		"GET EIO=4&transport=websocket", "GET EIO=3&transport=polling&j=0", "GET EIO=4&transport=polling&sid=nobody",
		"POST EIO=4&transport=polling", "PUT EIO=3&transport=polling",
	} {
		method, query, _ := strings.Cut(request, " ")
		if got := s.request(t.Context(), method, "/socket.io/?"+query, nil); got.status != http.StatusBadRequest {
			t.Errorf("%s: status %d", request, got.status)
		}
	}
	_, status := s.tryDial("EIO=5")
	equal(t, status, http.StatusBadRequest)
	equal(t, s.Stats().Connections, 0)
}

func TestAnUnsupportedVersionIsToldSo(t *testing.T) {
	s := start(t, server.Options{})
	equal(t, s.get("/socket.io/?EIO=5&transport=polling").body, `{"code":5,"message":"Unsupported protocol version"}`+"\n")
}

func TestPayloadsEchoInEachDialect(t *testing.T) {
	const binary = `451-["echo",{"_placeholder":true,"num":0}]`
	long := `42["echo","` + strings.Repeat("x", 66_000) + `"]`
	for name, c := range map[string]struct{ query, contentType, up, down string }{
		"several packets":        {"EIO=4", "", "42[\"echo\",1]\x1e42[\"echo\",\"é\"]", "42[\"echo\",1]\x1e42[\"echo\",\"é\"]"},
		"base64":                 {"EIO=4", "", binary + "\x1ebAQID", binary + "\x1ebAQID"},
		"base64 in lines":        {"EIO=4", "", binary + "\x1ebAQID\nBA==\n", binary + "\x1ebAQIDBA=="},
		"base64 for URLs":        {"EIO=4", "", binary + "\x1eb-_8", binary + "\x1eb+/8="},
		"text that is not UTF-8": {"EIO=4", "", "42[\"echo\",\"a\xe9b\"]", "42[\"echo\",\"a\ufffdb\"]"},
		"a long event":           {"EIO=4", "", long, long},
		"text beside base64":     {"EIO=3&b64=1", "", `15:42["echo","🎮"]42:` + binary + "6:b4AQID", `25:42["echo","\ud83c\udfae"]42:` + binary + "6:b4AQID"},
		"text encoded twice":     {"EIO=3&b64=1", "", `15:42["echo","Ã©"]`, `19:42["echo","\u00e9"]`},
		"text beside binary": {
			"EIO=3", "application/octet-stream",
			"\x00\x01\x05\xff42[\"echo\",\"é\"]\x00\x04\x02\xff" + binary + "\x01\x03\xff\x04\xff\x00",
			"\x00\x01\x09\xff42[\"echo\",\"\\u00e9\"]\x00\x04\x02\xff" + binary + "\x01\x03\xff\x04\xff\x00",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := startPiped(t, server.Options{Latin1: true}).echo().poller(c.query)
				if c.query == "EIO=4" {
					p.post("40")
				}
				synctest.Wait()
				if p.Stats().BacklogBytes > 0 {
					p.poll() // the answer to the connect
				}
				equal(t, p.post(c.up, "Content-Type", c.contentType).body, "ok")
				synctest.Wait()
				equal(t, p.poll().body, c.down)
			})
		})
	}
}

func TestAMalformedPayloadEndsTheSession(t *testing.T) {
	s := start(t, server.Options{})
	for _, c := range []struct{ query, contentType, body string }{
		{"EIO=4", "", "abc"},
		{"EIO=4", "", ""},
		{"EIO=4", "", "b!!"},
		{"EIO=4", "application/octet-stream", "40"},
		{"EIO=3", "", "abc"},
		{"EIO=3", "", "999999999:2"},
		{"EIO=3", "application/octet-stream", "\x00" + strings.Repeat("\x09", 300) + "\xff2"},
	} {
		p := s.poller(c.query)
		equal(t, p.post(c.body, "Content-Type", c.contentType).status, http.StatusBadRequest)
		equal(t, p.poll().status, http.StatusBadRequest)
	}
}

func TestAMalformedFrameClosesOnlyItsConnection(t *testing.T) {
	s := start(t, server.Options{}).echo()
	_, reasons := s.watch()
	bystander := s.join()
	for _, text := range []string{
		"", "abc", "2", "4", "42", "421", "450-", "431", "4abc", "42{}", "42[]", "42[null]", `42["echo"`, `42abc["echo"]`,
		"40", `44{}`, `451-["echo",{"_placeholder":true,"num":1}]`,
		`451-["echo",{"_placeholder":true,"num":0},{"_placeholder":true,"num":0}]`,
	} {
		p := s.join()
		p.alive()
		p.send(text)
		p.expect(closed)
		equal(t, receive(t, reasons), server.ParseError)
	}
	p := s.join()
	p.sendBinary("an attachment of nothing")
	p.expect(closed)
	bystander.alive()
}

func TestWebSocketControlFrames(t *testing.T) {
	s := start(t, server.Options{}).echo()
	_, reasons := s.watch()
	p, pong := s.join(), ""
	p.SetPongHandler(func(data string) error { pong = data; return nil })
	p.WriteMessage(websocket.PingMessage, []byte("there?"))
	p.alive()
	equal(t, pong, "there?")
	p.WriteMessage(websocket.CloseMessage, nil)
	p.expect(closed)
	equal(t, receive(t, reasons), server.TransportClose)
}

func TestAClosePacketEndsAWebSocket(t *testing.T) {
	s := start(t, server.Options{}).echo()
	_, reasons := s.watch()
	p := s.join()
	p.alive()
	p.send("1")
	p.expect(closed)
	equal(t, receive(t, reasons), server.TransportClose)
}

func TestEveryEarlyConnectIsAnswered(t *testing.T) {
	s := start(t, server.Options{})
	for range 500 {
		s.join().Close() // which sends its connect before it reads the handshake
	}
}

func TestOverlappingPostsEndTheSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		_, reasons := s.watch()
		p := s.joinPolling()
		body, unfinished := io.Pipe()
		defer unfinished.Close()
		go s.request(t.Context(), http.MethodPost, p.path, body)
		unfinished.Write([]byte("4"))
		synctest.Wait()
		equal(t, p.post("3").status, http.StatusBadRequest)
		equal(t, <-reasons, server.TransportError)
	})
}

func TestHowAWaitingPollEnds(t *testing.T) {
	for name, c := range map[string]struct {
		do     func(p poller, cancel func())
		answer string
		reason server.Reason
	}{
		"a second poll":     {func(p poller, _ func()) { equal(p.t, p.poll().status, http.StatusBadRequest) }, "1", server.TransportError},
		"the client closes": {func(p poller, _ func()) { p.post("1") }, "6", server.TransportClose},
		"it is cancelled":   {func(_ poller, cancel func()) { cancel() }, "", server.TransportError},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := startPiped(t, server.Options{})
				_, reasons := s.watch()
				p, answer := s.joinPolling(), make(chan response, 1)
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				go func() { answer <- s.request(ctx, http.MethodGet, p.path, nil) }()
				synctest.Wait()
				c.do(p, cancel)
				if got := <-answer; got.status != 0 || c.answer != "" {
					equal(t, got.body, c.answer)
				}
				equal(t, <-reasons, c.reason)
				synctest.Wait()
				equal(t, p.poll().status, http.StatusBadRequest)
			})
		})
	}
}

func TestAClientThatOnlyKeepsTheHeartbeatStays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		_, reasons := s.watch()
		modern, polled, old := s.join(), s.joinPolling(), s.open("EIO=3")
		old.read()
		old.expect("40")
		for range 100 {
			modern.expect("2")
			equal(t, polled.poll().body, "2")
			modern.send("3")
			polled.post("3")
			old.send("2")
			old.expect("3")
		}
		equal(t, len(reasons), 0)
		time.Sleep(heartbeat + 3*time.Second)
		equal(t, s.Stats().Disconnects[server.PingTimeout], 3)
		equal(t, polled.poll().status, http.StatusBadRequest)
	})
}

func (p poller) probe(version string) peer {
	ws := p.open(version + "&sid=" + p.sid)
	ws.send("2probe")
	ws.expect("3probe")
	return ws
}

func TestUpgrade(t *testing.T) {
	s := start(t, server.Options{}).echo()
	sockets, _ := s.watch()
	p := s.joinPolling()
	ws := p.probe("EIO=4")
	equal(t, p.poll().body, "6")
	receive(t, sockets).Emit("between")
	ws.send("5")
	ws.expect(`42["between"]`)

	equal(t, p.poll().status, http.StatusBadRequest)
	equal(t, p.post("1").status, http.StatusBadRequest)
	s.open("EIO=4&sid=" + p.sid).expect(closed)
	ws.alive()
}

func TestAFailedUpgradeLeavesPollingAlone(t *testing.T) {
	s := start(t, server.Options{}).echo()
	p := s.joinPolling()
	_, status := s.tryDial("EIO=3&sid=" + p.sid)
	equal(t, status, http.StatusBadRequest)
	ws := p.probe("EIO=4")
	ws.send("2")
	ws.expect(closed)
	p.post(`42["echo"]`)
	eventually(t, func() bool { return p.poll().body == `42["echo"]` })
}

func TestAKickDuringAnUpgradeStillArrives(t *testing.T) {
	s := start(t, server.Options{})
	sockets, _ := s.watch()
	ws := s.joinPolling().probe("EIO=4")
	socket := receive(t, sockets)
	socket.Emit("last")
	socket.Disconnect()
	ws.send("5")
	ws.expect(`42["last"]`, "41", closed)
}

func TestSilenceAfterAnUpgradeTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		s.poller("EIO=3").probe("EIO=3").send("5")
		time.Sleep(heartbeat + time.Second)
		equal(t, s.Stats().Disconnects[server.PingTimeout], 1)
	})
}

func TestAnUnknownSessionMayBeElsewhere(t *testing.T) {
	owner := start(t, server.Options{SessionPrefix: "owner."}).echo()
	front := start(t, server.Options{Elsewhere: func(sid string) http.Handler {
		if strings.HasPrefix(sid, "owner.") {
			return owner.Server
		}
		return nil
	}})
	p := owner.joinPolling()
	p.site = front
	p.post(`42["echo"]`)
	equal(t, p.poll().body, `42["echo"]`)
	ws := p.probe("EIO=4")
	ws.send("5")
	ws.alive()
	equal(t, front.get("/socket.io/?EIO=4&transport=polling&sid=other").status, http.StatusBadRequest)
}
