package engine

import (
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
)

type deaf struct{}

func (deaf) Opened()                    {}
func (deaf) Message([]byte, bool) error { return nil }
func (deaf) Closed(string)              {}

func newEngine(handshakes int) *Engine {
	return New(Config{
		Logger: zap.NewNop(), PingInterval: time.Hour, PingTimeout: time.Hour,
		HandshakesPerSecond: handshakes, Connections: 1, ConnectionsPerAddress: 1, Backlog: 1000,
		Accept:  func(*Session) Handler { return deaf{} },
		Address: func(*http.Request) string { return "" },
		Refused: func(*refusal.Cause, string, ...zap.Field) {},
	})
}

func open(e *Engine, version string) *Session {
	e.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/?transport=polling&EIO="+version, nil))
	return e.Sessions()[0]
}

func TestTheModuleKeepsNothingOfAHeartbeat(t *testing.T) {
	s := open(newEngine(1), "3")
	defer s.Abort(TransportClose)
	for range 100 {
		s.beat()
	}
	kept := reflect.ValueOf(s.socket).Elem().FieldByName("sentCallbackFn").Elem().FieldByName("elements").Len()
	if kept > 0 {
		t.Errorf("it keeps %d entries", kept)
	}
}

// The bubble also fails if one of the modules' timer goroutines outlives the session.
func TestTheModuleKeepsNoGhost(t *testing.T) {
	for name, leave := range map[string]func(*Session, *Membership){
		"leaving":    (*Session).Leave,
		"hanging up": func(s *Session, _ *Membership) { s.Abort(TransportClose) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const rounds = 300
				e := newEngine(rounds)
				for round := range rounds {
					s := open(e, "4")
					m := &Membership{Admit: func(_ string, decide func(bool)) { go decide(true) }, Joined: func() {}}
					s.Join("/", m)
					if round%3 == 0 {
						synctest.Wait() // else leaving races with joining
					}
					leave(s, m)
					synctest.Wait()
					if n := e.io.Sockets().Sockets().Len(); n > 0 {
						t.Fatalf("round %d left %d sockets", round, n)
					}
					s.Abort(TransportClose)
				}
			})
		})
	}
}
