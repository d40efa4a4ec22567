package tilewire_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/server"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serve runs a game until the test ends, and returns its address.
func serve(t *testing.T, game tilewire.Game) string {
	args := []string{"serve", "--listen", "127.0.0.1:0", "--admin", "off", "--data", t.TempDir()}
	printed, stdout := io.Pipe()
	ended := make(chan error)
	go func() {
		err := tilewire.Run(t.Context(), game, args, stdout, io.Discard)
		stdout.CloseWithError(err)
		ended <- err
	}()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	words := strings.Fields(must(bufio.NewReader(printed).ReadString('\n')))
	return words[len(words)-1]
}

func TestAGameHasItsOwnEventsRoutesAndAccountsOnTheSamePort(t *testing.T) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /motd", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "welcome") })
	lookUp := func(_ context.Context, token string) (string, error) {
		if account, signed := strings.CutPrefix(token, "signed "); signed {
			return account, nil
		}
		return "", errors.New("not signed")
	}
	game := tilewire.Game{
		Events: func(io *server.Server) {
			io.OnConnection(func(s *server.Socket) {
				s.On("shout", func(text string) { io.Emit("shout", text) })
			})
		},
		Handler:  routes,
		Accounts: lookUp,
	}
	url := serve(t, game)
	endpoint := must(bot.Endpoint(url))

	response := must(http.Get(url + "/motd"))
	defer response.Body.Close()
	if got := string(must(io.ReadAll(response.Body))); got != "welcome" {
		t.Errorf("the game's route answered %q", got)
	}
	if _, err := bot.Connect(t.Context(), endpoint, map[string]string{"token": "ada"}); err == nil || !strings.Contains(err.Error(), "bad token") {
		t.Errorf("an unsigned token got %v", err)
	}

	player := must(bot.Join(t.Context(), endpoint, map[string]string{"token": "signed ada"}))
	defer player.Close()
	defer time.AfterFunc(time.Minute, player.Close).Stop() // so that a missing event fails
	crier := must(bot.Connect(t.Context(), endpoint, nil))
	defer crier.Close()
	if err := crier.Emit(`["shout","hello"]`); err != nil {
		t.Fatal(err)
	}
	for event := ""; event != `["shout","hello"]`; {
		event = must(player.Read())
	}

	defer must(bot.Join(t.Context(), endpoint, map[string]string{"token": "signed ada"})).Close()
	for player.Closed == "" {
		must(player.Read())
	}
	if player.Closed != "replaced" {
		t.Errorf("the account's first login was closed as %q", player.Closed)
	}
}
