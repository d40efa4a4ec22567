package server_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/internal/rawsocket"
	"github.com/tilewire/tilewire/internal/wire"
	"github.com/tilewire/tilewire/server"
)

const msgpackConnect = "\x82\xa4type\x00\xa3nsp\xa1/"

func msgpackEvent(list string) string { return "\x83\xa4type\x02\xa3nsp\xa1/\xa4data" + list }

// joinMsgpack connects to the default namespace as socket.io-msgpack-parser does.
func (s *site) joinMsgpack() peer {
	s.t.Helper()
	p := s.open("EIO=4")
	p.sendBinary(msgpackConnect)
	equal(s.t, p.read()[:1], "0")
	equal(s.t, strings.HasPrefix(p.read(), "\x83\xa4type\x00\xa3nsp\xa1/\xa4data\x81\xa3sid"), true)
	return p
}

func TestRawEventsAreJSONForAMessagePackClient(t *testing.T) {
	s := start(t, server.Options{})
	seen := make(chan string, 1)
	s.OnConnection(func(socket *server.Socket) {
		raw := rawsocket.Of(socket)
		raw.Intercept(func(list []byte, attachments [][]byte, id int) bool {
			if id == wire.NoID {
				return false
			}
			seen <- fmt.Sprintf("%s %s %d", list, attachments, id)
			raw.Hold(list, attachments, wire.NoID)
			raw.Hold(list, attachments, id)
			raw.Flush()
			return true
		})
		socket.OnRaw("2", func(arg []byte, _ func([]byte)) {
			socket.EmitRaw([]byte("[3,"))
			socket.EmitRaw(fmt.Appendf(nil, "[3,%s]", arg))
		})
	})
	p := s.joinMsgpack()
	const list = "\x92\x01\xc4\x02hi"
	p.sendBinary("\x84\xa4type\x02\xa3nsp\xa1/\xa2id\x07\xa4data" + list)
	equal(t, receive(t, seen), `[1,{"_placeholder":true,"num":0}] [hi] 7`)
	p.expect(msgpackEvent(list), "\x84\xa4type\x03\xa3nsp\xa1/\xa2id\x07\xa4data"+list)

	p.sendBinary(msgpackEvent("\x92\x02\x81\xa1x\xc3"))
	p.expect(msgpackEvent("\x92\x03\x81\xa1x\xc3"))
	equal(t, s.logged("must be valid"), true)
}

func TestAMessagePackClientIsPaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{Limits: server.Limits{EventsPerSecond: 10}}).echo()
		p, began := s.joinMsgpack(), time.Now()
		for range 29 { // the connect was one of the burst
			p.sendBinary(msgpackEvent("\x91\xa4echo"))
			p.expect(msgpackEvent("\x91\xa4echo"))
		}
		equal(t, time.Since(began).Round(100*time.Millisecond), 2*time.Second)
	})
}
