// Package roomtest runs a game's room types in a test, on the real runtime, with no network or
// database, and on the fake clock of [testing/synctest]. Each call returns when all that it has caused is done.
package roomtest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/metrics"
	"github.com/tilewire/tilewire/internal/roomtypes"
	"github.com/tilewire/tilewire/internal/settings"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/memstore"
	"github.com/tilewire/tilewire/rooms"
)

// A Server is one node with the default settings, and a database that outlasts it.
type Server struct {
	// SetUp is the game. Change it before Restart to test an upgrade.
	SetUp func(*rooms.Game) error

	t       *testing.T
	db      *memstore.DB
	log     *zap.Logger
	logged  *observer.ObservedLogs
	clients []*Client

	game   roomtypes.Game
	hub    *hub.Hub
	member *cluster.Member
}

// Run starts a server for a test. The test fails if the server logs an error, such as a handler's panic, that it has not taken with [Server.Log].
func Run(t *testing.T, setUp func(*rooms.Game) error, test func(t *testing.T, s *Server)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		core, logged := observer.New(zap.WarnLevel)
		s := &Server{SetUp: setUp, t: t, db: memstore.New(), log: zap.New(core), logged: logged}
		defer func() {
			s.stop()
			time.Sleep(time.Hour) // for a call that ignores its context, as a fake one may
			for _, entry := range logged.FilterLevelExact(zap.ErrorLevel).All() {
				t.Error("the server logged:", describe(entry))
			}
		}()
		s.start()
		test(t, s)
	})
}

func (s *Server) start() {
	s.t.Helper()
	defaults := settings.Defaults()
	game, err := roomtypes.Build(s.SetUp, roomtypes.Settings{
		Folder: os.DirFS("."), TickRate: defaults.TickRate, Grace: defaults.Grace, MaxRooms: defaults.MaxRooms,
	})
	s.check(err)
	now := clock.New(clock.System{}, nil) // the fake clock never steps
	store, retrier := s.db.Store(storage.NewNodeID()), &storage.Retrier{Clock: now, Log: s.log}
	s.member, err = cluster.Join(s.t.Context(), cluster.Config{
		Profile: storage.Profile{Offers: game.Offers()}, Exclusive: true, Store: store, Retrier: retrier, Clock: now, Log: s.log,
	})
	s.check(err)
	s.game, s.hub = game, game.Start(hub.Config{Member: s.member, Store: store, Retrier: retrier, Clock: now, Monitor: metrics.New(), Log: s.log})
	synctest.Wait()
}

func (s *Server) stop() {
	if s.hub == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	running := s.hub
	s.hub = nil
	s.check(errors.Join(running.Close(ctx), s.member.Leave(ctx)))
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Wait lets time pass. It is quick for hours; for days, use Restart.
func (s *Server) Wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// Restart stops the node as a deploy does, lets time pass, and starts another. Every client is disconnected.
func (s *Server) Restart(after time.Duration) {
	s.t.Helper()
	s.stop()
	time.Sleep(after)
	s.start()
}

// Crash is Restart for a node that dies, and so stores nothing more.
func (s *Server) Crash() {
	s.t.Helper()
	other := s.db.Store(storage.NewNodeID())
	roster, err := other.Roster(s.t.Context())
	s.check(err)
	for _, node := range roster.Nodes {
		_, err := other.Evict(s.t.Context(), node.ID, node.Stamp)
		s.check(err)
	}
	before := s.logged.Len()
	for _, c := range s.clients {
		c.socket.Close()
	}
	s.stop()
	for _, entry := range s.logged.TakeAll()[:before] { // a dead node logs nothing
		s.check(s.log.Core().Write(entry.Entry, entry.Context))
	}
	s.start()
}

// ServeHTTP serves the game's routes.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.game.Routes(nil).ServeHTTP(w, r)
	synctest.Wait()
}

// Log returns the warnings and errors since the last call.
func (s *Server) Log() (lines []string) {
	for _, entry := range s.logged.TakeAll() {
		lines = append(lines, describe(entry))
	}
	return lines
}

func describe(entry observer.LoggedEntry) string {
	return fmt.Sprint(entry.Message, " ", entry.ContextMap())
}
