package engine

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
)

type deaf struct{}

func (deaf) Opened()                    {}
func (deaf) Message([]byte, bool) error { return nil }
func (deaf) Closed(string)              {}

// The bubble also fails if one of the modules' timer goroutines outlives the session.
func TestTheModuleKeepsNoGhost(t *testing.T) {
	for name, leave := range map[string]func(*Session, *Membership){
		"leaving":    (*Session).Leave,
		"hanging up": func(s *Session, _ *Membership) { s.Abort(TransportClose) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const rounds = 300
				e := New(Config{
					Logger: zap.NewNop(), PingInterval: time.Hour, PingTimeout: time.Hour,
					HandshakesPerSecond: rounds, Connections: 1, ConnectionsPerAddress: 1, Backlog: 1000,
					Accept:  func(*Session) Handler { return deaf{} },
					Address: func(*http.Request) string { return "" },
				})
				e.AddNamespace("/")
				for round := range rounds {
					e.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/?EIO=4&transport=polling", nil))
					s := e.Sessions()[0]
					m := &Membership{Admit: func(_ string, decide func(error)) { go decide(nil) }, Joined: func() {}}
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
