// Echo is the server that the protocol tests talk to. With -conformance it has
// the settings that the official Engine.IO and Socket.IO suites expect:
//
//	go run ./server/internal/echo -conformance -listen localhost:3000
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/server"
)

func main() {
	options := server.Options{Origins: []string{"*"}}
	listen := flag.String("listen", "localhost:0", "the address to serve on")
	conformance := flag.Bool("conformance", false, "use short heartbeats, and echo bare Engine.IO on /engine.io")
	flag.BoolVar(&options.Latin1, "latin1", false, "expect 1.x clients")
	flag.StringVar(&options.ClientScript, "client", "", "the folder whose node_modules has socket.io-client")
	flag.StringVar(&options.Redis, "redis", "", "the URL of Redis")
	flag.StringVar(&options.RedisPrefix, "redis-prefix", "", "what starts the names of its channels")
	flag.Parse()
	if *conformance {
		options.PingInterval, options.PingTimeout = 300*time.Millisecond, 200*time.Millisecond
		options.Limits.JoinTimeout = time.Second
		routes := http.NewServeMux()
		routes.Handle("/engine.io/", bareEngine(options))
		options.Handler = routes
	}
	io := server.New(options)
	for _, n := range []*server.Namespace{io.Namespace, io.Of("/custom")} {
		n.Authenticate(authenticate)
		n.OnConnection(func(s *server.Socket) { serve(n, s) })
	}
	io.OnFetchSockets(func(s *server.Socket) any { return s.Data })
	io.OnServerSideEmit("double", func(n float64, ack server.Ack) { ack(2 * n) })
	io.OnServerSideEmit("open", func(name string) { io.Of(name) })
	io.OnServerSideEmit("delete", io.DeleteNamespace)
	if err := io.ListenAndServe(*listen); err != nil {
		log.Fatal(err)
	}
}

func authenticate(_ context.Context, s *server.Socket) error {
	if reason := s.Query().Get("refuse"); reason != "" {
		return errors.New(reason)
	}
	return nil
}

func serve(n *server.Namespace, s *server.Socket) {
	s.Emit("auth", s.Auth())
	s.On("message", func(args ...any) { s.Emit("message-back", args...) })
	s.On("message-with-ack", func(ack server.Ack, args ...any) { ack(args...) })
	s.On("whoami", func(ack server.Ack) { ack(s.ID()) })
	s.On("7", func(arg json.RawMessage) { s.Emit(7, arg) })
	s.On("spell", func(arg json.RawMessage, ack server.Ack) { ack(string(arg)) })
	s.On("ask", func(question string, ack server.Ack) {
		s.EmitWithAck(time.Minute, "question", question, func(err error, text string, data []byte) { ack(err == nil, text, data) })
	})
	s.On("join", func(room string, ack server.Ack) { s.Join(room); ack() })
	s.On("keep", func(data json.RawMessage, ack server.Ack) { s.Data = data; ack() })
	s.On("relay", func(arg json.RawMessage) { n.Emit("news", arg) })
	s.On("shout", func(room string, args ...any) { s.To(room).Emit("news", args...) })
	s.On("announce", func(args ...any) { n.Emit("news", args...) })
	s.On("kick", func() { s.Emit("last", "adiós"); s.Disconnect() })
	s.On("drop", func() { s.Emit("last", "adiós"); s.Close() })
}

func bareEngine(options server.Options) http.Handler {
	const plenty = 1_000_000
	return engine.New(engine.Config{
		Logger:                zap.NewNop(),
		PingInterval:          options.PingInterval,
		PingTimeout:           options.PingTimeout,
		MessageSize:           plenty,
		EventsPerSecond:       plenty,
		HandshakesPerSecond:   plenty,
		Connections:           plenty,
		ConnectionsPerAddress: plenty,
		Backlog:               plenty,
		SendBuffer:            plenty,
		Accept:                func(s *engine.Session) engine.Handler { return mirror{s} },
		Address:               func(r *http.Request) string { return r.RemoteAddr },
		Refused:               func(cause *refusal.Cause, address string, _ ...zap.Field) { log.Println(address, cause.Message) },
	})
}

// A mirror sends each Engine.IO message back.
type mirror struct{ session *engine.Session }

func (mirror) Opened()       {}
func (mirror) Closed(string) {}

func (m mirror) Message(data []byte, binary bool) error {
	m.session.HoldMessage(data, binary)
	m.session.Flush()
	return nil
}
