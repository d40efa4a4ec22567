package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tilewire/tilewire/server"
)

// A game adds two numbers. Its client here writes the packets by hand.
func Example() {
	io := server.New(server.Options{})
	io.OnConnection(func(s *server.Socket) {
		s.On("add", func(a, b int, ack server.Ack) { ack(a + b) })
	})
	web := httptest.NewServer(io)
	defer web.Close()
	defer io.Shutdown(context.Background())

	url := strings.Replace(web.URL, "http", "ws", 1) + "/socket.io/?EIO=4&transport=websocket"
	client, _, err := websocket.DefaultDialer.Dial(url, nil)
	if err != nil {
		panic(err)
	}
	defer client.Close()
	client.WriteMessage(websocket.TextMessage, []byte(`40`))
	client.WriteMessage(websocket.TextMessage, []byte(`421["add",2,3]`))
	client.ReadMessage() // the handshake
	client.ReadMessage() // the socket's id
	_, answer, _ := client.ReadMessage()
	fmt.Printf("%s\n", answer)
	// Output: 431[5]
}

// A whole game, with its page in the folder "public".
func ExampleServer_ListenAndServe() {
	type player struct {
		ID string  `json:"id"`
		X  float64 `json:"x"`
	}
	routes := http.NewServeMux()
	io := server.New(server.Options{Static: os.DirFS("public"), Handler: routes})
	players := map[string]*player{}
	routes.Handle("GET /players", io.Route(func(w http.ResponseWriter, _ *http.Request) {
		json.NewEncoder(w).Encode(players)
	}))
	io.OnConnection(func(s *server.Socket) {
		me := &player{ID: s.ID()}
		players[s.ID()] = me
		s.On("move", func(x float64) { me.X = x })
		s.OnDisconnect(func(server.Reason) { delete(players, s.ID()) })
	})
	io.Every(50*time.Millisecond, func() { io.Emit("state", players) })
	if err := io.ListenAndServe(":3000"); err != nil {
		log.Fatal(err)
	}
}

// A game served from elsewhere, behind a proxy, on several nodes.
func ExampleOptions() {
	routes := http.NewServeMux()
	io := server.New(server.Options{
		Path:           "/play",
		Origins:        []string{"https://game.example"},
		TrustedProxies: []string{"10.0.0.0/8"},
		Handler:        routes,
		Redis:          "redis://localhost:6379",
		Limits:         server.Limits{MessageSize: 16 << 10},
	})
	log.Print(io.ListenAndServe(":3000"))
}

// A login that may ask a database, and a rule that needs the game's state.
func ExampleNamespace_Authenticate() {
	lookUp := func(context.Context, string) (string, error) { return "Ada", nil }
	io := server.New(server.Options{})
	io.Authenticate(func(ctx context.Context, s *server.Socket) error {
		var auth struct{ Token string }
		if err := json.Unmarshal(s.Auth(), &auth); err != nil {
			return errors.New("bad auth")
		}
		name, err := lookUp(ctx, auth.Token)
		if err != nil {
			return errors.New("bad token")
		}
		s.Data = name
		return nil
	})
	io.Use(func(*server.Socket) error {
		if len(io.All().Sockets()) >= 100 {
			return errors.New("the game is full")
		}
		return nil
	})
}

// A handler asks a database, and goes on with the game's state.
func ExampleAwait() {
	priceOf := func(context.Context, string) (int, error) { return 3, nil }
	io := server.New(server.Options{})
	io.OnConnection(func(s *server.Socket) {
		gold := 10
		s.On("buy", func(item string, ack server.Ack) {
			server.Await(s, func(ctx context.Context) (int, error) {
				return priceOf(ctx, item) // off the loop
			}, func(price int, err error) {
				if err != nil || price > gold {
					ack(false)
					return
				}
				gold -= price
				ack(true)
			})
		})
	})
}

// Each table is a namespace, which its first client makes.
func ExampleServer_OfMatching() {
	io := server.New(server.Options{})
	io.OfMatching(regexp.MustCompile(`^/table-\d+$`).MatchString, func(table *server.Namespace) {
		tick := io.Every(time.Second, func() { table.Emit("tick") })
		table.OnDelete(tick.Stop)
		table.OnConnection(func(s *server.Socket) {
			s.On("close", func() { io.DeleteNamespace(table.Name()) })
		})
	})
}

// Each pair of players gets a loop, so matches run in parallel.
func ExampleServer_NewLoop() {
	io := server.New(server.Options{})
	var waiting *server.Socket
	io.OnConnection(func(s *server.Socket) {
		if waiting == nil || io.Socket(waiting.ID()) == nil {
			waiting = s
			return
		}
		pair, loop := []*server.Socket{waiting, s}, io.NewLoop()
		waiting = nil
		score := 0 // only this loop touches it
		tick := loop.Every(time.Second, func() { io.To(pair[0].ID(), pair[1].ID()).Emit("score", score) })
		for _, player := range pair {
			player.On("goal", func() { score++ })
			player.OnDisconnect(func(server.Reason) { tick.Stop() })
			player.MoveTo(loop)
		}
	})
}

// The calls of the Node server, one by one.
func ExampleSocket() {
	type point struct{ X, Y float64 }
	io := server.New(server.Options{})
	io.Of("/chat").OnConnection(func(s *server.Socket) { s.Emit("welcome") })
	io.OnConnection(func(s *server.Socket) {
		id, data := s.ID(), []byte{1, 2}
		log.Println(s.Query(), string(s.Auth()), s.Header(), s.Address(), s.Data, s.Rooms(), io.Socket(id), io.To("red").Sockets())

		s.On("move", func(to point, fast bool) { log.Println(to, fast) })
		s.On("buy", func(item string, ack server.Ack) { ack(item == "sword") })
		s.On("3", func(args ...any) { log.Println(args...) })
		s.OnAny(func(event string, args []json.RawMessage, ack server.Ack) { ack(event, len(args)) })
		s.Off("move")
		fn := func() { s.Emit("tick") }
		s.Once("ready", fn)
		remove := s.AddListener("move", fn)
		remove()
		s.Use(func(event string, args []json.RawMessage, ack server.Ack) error {
			ack(event, len(args))
			return errors.New("refused")
		})
		s.On("error", func(err error) { log.Println(err) })
		s.On("disconnecting", func(reason server.Reason) { log.Println(reason, s.Rooms()) })
		s.OnDisconnect(func(reason server.Reason) { log.Println(reason) })

		s.Emit("hit", 7, "head")
		s.Emit("file", data)
		s.EmitVolatile("at", 1, 2)
		s.EmitWithAck(time.Second, "ready?", func(err error, yes bool) { log.Println(err, yes) })
		s.EmitWithAck(server.NoTimeout, "ready?", func(err error, yes bool) { log.Println(err, yes) })

		s.Join("red")
		io.Emit("news")
		io.To("red").Except("blue").Emit("news")
		io.To(id).Emit("news")
		io.To("red").Volatile().Emit("news")
		io.All().Local().Emit("news")
		s.Broadcast().Emit("news")
		s.To("red").Emit("news")
		s.Leave("red")

		io.Post(fn)
		io.After(time.Second, fn)
		timer := io.Every(time.Second, fn)
		timer.Stop()

		s.Disconnect()
		s.DisconnectNow()
		s.Close()
	})
	ctx := context.Background()
	io.Shutdown(ctx)
}
