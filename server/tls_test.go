package server_test

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/server"
)

// certified returns the configurations of a TLS server, and of a client that trusts it.
var certified = sync.OnceValues(func() (serving, dialing *tls.Config) {
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	dialing = donor.Client().Transport.(*http.Transport).TLSClientConfig
	dialing.ServerName = "example.com"
	return &tls.Config{Certificates: donor.TLS.Certificates}, dialing
})

// startTLS serves TLS on loopback, over what under makes of the listener. Its clients use dialing, or else the default.
func startTLS(t *testing.T, options server.Options, under func(net.Listener) net.Listener, dialing *tls.Config) *site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	serving, trusting := certified()
	if dialing == nil {
		dialing = trusting
	}
	return startOn(t, options, usersOwn, tls.NewListener(under(listener), serving), func(context.Context, string, string) (net.Conn, error) {
		return tls.Dial("tcp", listener.Addr().String(), dialing)
	})
}

// underEachListener runs a test as under ListenAndServe, and as under a program's own server.
func underEachListener(t *testing.T, options server.Options, test func(*testing.T, *site)) {
	for name, under := range map[string]func(net.Listener) net.Listener{
		"ours":        engine.UnderTLS,
		"a program's": func(l net.Listener) net.Listener { return l },
	} {
		t.Run(name, func(t *testing.T) { test(t, startTLS(t, options, under, nil)) })
	}
}

func backlogOf(socket *server.Socket) int {
	bytes, _ := socket.Backlog()
	return bytes
}

func numbered(n int) string { return fmt.Sprintf(`[%d,"%s"]`, n, strings.Repeat("x", n*n%40_000)) }

// outrun emits numbered events until the kernel is full, and returns how many.
func outrun(socket *server.Socket) (count int) {
	for ; backlogOf(socket) < 200_000; count++ {
		socket.EmitRaw([]byte(numbered(count)))
	}
	return count
}

func (p peer) expectNumbered(from, to int) {
	p.t.Helper()
	for n := from; n < to; n++ {
		p.expect("42" + numbered(n))
	}
}

func TestASlowTLSReaderGetsAllInOrderAndThenTheGoodbye(t *testing.T) {
	underEachListener(t, server.Options{Limits: server.Limits{Backlog: 64 << 20}}, func(t *testing.T, s *site) {
		sockets, _ := s.watch()
		p, socket := s.join(), receive(t, sockets)
		p.expectNumbered(0, outrun(socket))
		eventually(t, func() bool { return backlogOf(socket) == 0 })

		const more = 300
		count := outrun(socket)
		go func() {
			for n := range more {
				socket.EmitRaw([]byte(numbered(count + n)))
			}
			socket.Close()
		}()
		p.expectNumbered(0, count+more)
		if _, _, err := p.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseNormalClosure) {
			t.Errorf("it ended with %v", err)
		}
	})
}

func TestATLSClientThatStopsReadingIsClosed(t *testing.T) {
	underEachListener(t, server.Options{Limits: server.Limits{Backlog: 100_000}}, func(t *testing.T, s *site) {
		sockets, reasons := s.watch()
		s.join()
		socket, list := receive(t, sockets), []byte(`["`+strings.Repeat("x", 1000)+`"]`)
		for range 600 { // far less than an uncapped kernel buffer would swallow
			socket.EmitRaw(list)
		}
		equal(t, receive(t, reasons), server.LimitReached)
		equal(t, s.Stats().BacklogBytes, 0)
	})
}

func TestAnUpgradeToTLSBringsWhatNoPollHasTaken(t *testing.T) {
	underEachListener(t, server.Options{}, func(t *testing.T, s *site) {
		sockets, _ := s.echo().watch()
		ws, socket := s.joinPolling().probe("EIO=4"), receive(t, sockets)
		count := outrun(socket)
		ws.send("5")
		ws.expectNumbered(0, count)
		ws.alive()
		eventually(t, func() bool { return s.Stats().BacklogBytes == 0 })
	})
}

func TestADamagedRecordIsAnsweredWithAnAlert(t *testing.T) {
	underEachListener(t, server.Options{}, func(t *testing.T, s *site) {
		_, reasons := s.echo().watch()
		p := s.join()
		p.alive()
		p.NetConn().(*tls.Conn).NetConn().Write(append([]byte{23, 3, 3, 0, 32}, make([]byte, 32)...))
		if _, _, err := p.ReadMessage(); err == nil || !strings.Contains(err.Error(), "remote error: tls: bad record MAC") {
			t.Errorf("it ended with %v", err)
		}
		equal(t, receive(t, reasons), server.TransportClose)
	})
}

// keyUpdate returns a client's record that asks for new keys (RFC 8446, section 4.6.3), which crypto/tls cannot be made to send.
func keyUpdate(t *testing.T, keyLog string, sequence byte) []byte {
	secret, err := hex.DecodeString(regexp.MustCompile(`CLIENT_TRAFFIC_SECRET_0 \w+ (\w+)`).FindStringSubmatch(keyLog)[1])
	must(t, err)
	expand := func(label string, size byte) []byte {
		key, err := hkdf.Expand(sha256.New, secret, string([]byte{0, size, byte(len(label))})+label+"\x00", int(size))
		must(t, err)
		return key
	}
	block, err := aes.NewCipher(expand("tls13 key", 16))
	must(t, err)
	gcm, err := cipher.NewGCM(block)
	must(t, err)
	nonce, message := expand("tls13 iv", 12), []byte{24, 0, 0, 1, 1, 22}
	nonce[len(nonce)-1] ^= sequence
	header := []byte{23, 3, 3, 0, byte(len(message) + gcm.Overhead())}
	return gcm.Seal(bytes.Clone(header), nonce, message, header)
}

// joinAndUpdateKeys has a client ask for new keys, once before has run.
func joinAndUpdateKeys(t *testing.T, before func(*server.Socket)) (peer, *server.Socket) {
	var keyLog strings.Builder
	_, trusting := certified()
	dialing := trusting.Clone()
	dialing.KeyLogWriter = &keyLog
	s := startTLS(t, server.Options{Limits: server.Limits{Backlog: 64 << 20}}, engine.UnderTLS, dialing)
	sockets, _ := s.watch()
	p, socket := s.join(), receive(t, sockets)
	secure := p.NetConn().(*tls.Conn)
	if secure.ConnectionState().CipherSuite != tls.TLS_AES_128_GCM_SHA256 {
		t.Skip("this processor has no AES")
	}
	before(socket)
	const recordsSoFar = 2 // the request, and the connect packet
	secure.NetConn().Write(keyUpdate(t, keyLog.String(), recordsSoFar))
	return p, socket
}

func TestAKeyUpdateIsAnsweredThoughNothingIsEmitted(t *testing.T) {
	p, _ := joinAndUpdateKeys(t, func(*server.Socket) {})
	p.SetReadDeadline(time.Now().Add(patience))
	header := make([]byte, 5)
	_, err := io.ReadFull(p.NetConn().(*tls.Conn).NetConn(), header)
	must(t, err)
	equal(t, header[4], 22) // the size of a key update; an alert has 19 bytes
}

func TestAKeyUpdateKeepsItsPlaceInTheBacklog(t *testing.T) {
	const more = 200
	var count int
	p, socket := joinAndUpdateKeys(t, func(socket *server.Socket) { count = outrun(socket) })
	for n := range more {
		socket.EmitRaw([]byte(numbered(count + n)))
		p.expectNumbered(n, n+1)
	}
	p.expectNumbered(more, count+more)
}
