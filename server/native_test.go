package server_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/server"
)

// Each test here speaks as a client does that the Node server takes, and socket.io-client does not stand for.

func TestUnitysOldClientClaimsVersion4AndSpeaks3(t *testing.T) {
	for name, first := range map[string][2]string{"a ping": {"2", "3"}, "an event": {`42["echo"]`, `42["echo"]`}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := startPiped(t, server.Options{}).echo()
				p := s.open("EIO=4")
				p.read()
				p.send(first[0])
				answers := p.read() + " " + p.read()
				equal(t, strings.Contains(answers, `40{"sid":`) && strings.Contains(" "+answers+" ", " "+first[1]+" "), true)
				for range 5 { // it answers pings as well
					p.expect("2")
					p.send("3", "2")
					p.expect("3")
				}
				p.alive()
				equal(t, s.logs.Len(), 0)
			})
		})
	}
}

func TestAClientThatEmitsBeforeItConnectsKeepsItsAuth(t *testing.T) {
	s := start(t, server.Options{})
	sockets, reasons := s.watch()
	s.open("EIO=4").send(`42["early"]`, `40{"token":"mine"}`)
	equal(t, string(receive(t, sockets).Auth()), "{}")
	equal(t, receive(t, reasons), server.ClientLeft)
	equal(t, string(receive(t, sockets).Auth()), `{"token":"mine"}`)
}

func TestClient10EncodesAllTextTwice(t *testing.T) {
	s := start(t, server.Options{}).echo()
	const up, down = `42["echo","Ã©"]`, `42["echo","\u00e9"]`
	polled := s.poller("EIO=2&b64=1")
	polled.post("15:" + up)
	eventually(t, func() bool { return strings.HasSuffix(polled.poll().body, "19:"+down) })
	p := polled.probe("EIO=2")
	p.send("5", up, "2")
	equal(t, strings.Contains(p.read()+p.read(), down), true)
	p.send(`451-["echo","Ã©",{"_placeholder":true,"num":0}]`)
	p.sendBinary("\x04\xff")
	p.expect(`451-["echo","\u00e9",{"_placeholder":true,"num":0}]`, "\x04\xff")
}

func TestABrowserClientBefore14PollsOnlyInBinary(t *testing.T) {
	for version, options := range map[string]server.Options{"2": {}, "3": {Latin1: true}} {
		got := start(t, options).get("/socket.io/?transport=polling&EIO=" + version)
		equal(t, got.header.Get("Content-Type"), "application/octet-stream")
		equal(t, strings.Contains(got.body, "\xff"+`0{"sid":`), true)
	}
}

func TestSwiftsOldClientNamesNoVersion(t *testing.T) {
	s := start(t, server.Options{}).echo()
	polled := s.poller("b64=1")
	polled.post(`10:42["echo"]`) // its answer follows the connect, which the handshake may or may not have brought
	eventually(t, func() bool { return strings.HasSuffix(polled.poll().body, `10:42["echo"]`) })
	p := polled.probe("")
	equal(t, polled.post("1:6").body, "ok")
	p.send("5", "40/,")
	p.alive()
}

func TestTheCSharpClientUpgradesWithoutAProbe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{}).echo()
		polled, waiting := s.joinPolling(), make(chan response)
		go func() { waiting <- polled.poll() }()
		synctest.Wait()
		p := s.open("EIO=4&sid=" + polled.sid)
		p.send("5")
		answer := <-waiting
		equal(t, [2]any{answer.status, answer.body}, [2]any{http.StatusOK, "6"})
		for range 3 {
			p.expect("2")
			p.send("3")
		}
		p.alive()
		equal(t, s.logs.Len(), 0)
	})
}

func TestAProbeMayComeInFragmentsAndAfterAPing(t *testing.T) {
	s := start(t, server.Options{}).echo()
	p, pong := s.open("EIO=4&sid="+s.joinPolling().sid), ""
	p.SetPongHandler(func(data string) error { pong = data; return nil })
	p.sendFrames(frame(0x89, "there?") + frame(0x01, "2pro") + frame(0x80, "be"))
	p.expect("3probe")
	p.send("5")
	p.alive()
	equal(t, pong, "there?")
}

func TestAnAcknowledgementsIDMayBeATime(t *testing.T) {
	s := start(t, server.Options{})
	s.OnConnection(func(socket *server.Socket) { socket.On("ask", func(ack server.Ack) { ack() }) })
	p, id := s.join(), time.Now().Format("20060102150405")
	p.send("42" + id + `["ask"]`)
	p.expect("43" + id + "[]")
}
