package bot_test

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/server"
)

func TestAServerThatGivesNoDictionaryIsAnotherGame(t *testing.T) {
	io := server.New(server.Options{})
	web := httptest.NewServer(io)
	defer web.Close()
	endpoint, _ := bot.Endpoint(web.URL)
	for patience := 20 * time.Millisecond; !bot.IsOtherGame(t.Context(), endpoint, patience); patience *= 2 { // connecting may take longer
		if patience > 10*time.Second {
			t.Fatal("it is taken for a tile world")
		}
	}
	if web.Close(); bot.IsOtherGame(t.Context(), endpoint, time.Second) {
		t.Error("a server that is gone is taken for a game")
	}
}
