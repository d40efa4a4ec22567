package cli

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/internal/node"
	"github.com/tilewire/tilewire/rooms"
)

type writerFunc func(text string)

func (f writerFunc) Write(p []byte) (int, error) {
	f(string(p))
	return len(p), nil
}

// serveOnce starts a server, lets visit use it unless that is nil, and stops it.
func serveOnce(t *testing.T, p node.Program, visit func(url string), flags ...string) (o outcome) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var stderr strings.Builder
	stdout := writerFunc(func(text string) {
		if o.stdout = text; visit != nil {
			visit(strings.Fields(text)[3])
		}
		stop()
	})
	p.Dictionary = defaultDictionary
	if err := Run(ctx, p, append([]string{"serve", "--listen=127.0.0.1:0", "--admin=off"}, flags...), stdout, &stderr); err != nil {
		o.fault = err.Error()
	}
	o.stderr = stderr.String()
	return o
}

func TestAKeyMayFollowItsFlagAndNoErrorQuotesASecret(t *testing.T) {
	inFolderWith(t, nil)
	publicKey, privateKey, _ := ed25519.GenerateKey(nil)
	publicBytes, _ := x509.MarshalPKIXPublicKey(publicKey)
	privateBytes, _ := x509.MarshalPKCS8PrivateKey(privateKey)
	public := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: publicBytes}))
	private := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: privateBytes}))
	if got := serveOnce(t, node.Program{}, nil, "--jwt-key", public, "--admin-token", "-starts-with-a-dash"); got.fault != "" {
		t.Errorf("got %+v", got)
	}
	secret := strings.Fields(private)[3]
	for _, c := range [][]string{
		{"must be a \"PUBLIC KEY\"", "--jwt-key", private},
		{"must be a \"PUBLIC KEY\"", "--jwt-key=" + private},
		append([]string{"unexpected argument ***", "--jwt-key"}, strings.Fields(private)...),
		{"unknown flag", "--jwt-kye", private},
		{"***", private},
		{"--room-size", "--room-size", private},
		{"--room-size", "--room-size", "--admin-token=" + secret},
		{"unexpected argument ***", "--admin-token=", secret},
		{"unexpected argument postgres://ada:***@", "postgres://ada:" + secret + "@db"},
		{"--tls-cert and --tls-key: open ***: ", "--tls-cert", strings.TrimSpace(private), "--tls-key", private},
	} {
		if got := serveOnce(t, node.Program{}, nil, c[1:]...); !strings.Contains(got.fault, c[0]) || strings.Contains(got.fault+got.stderr, secret) {
			t.Errorf("%q: got %+v, want %s", c[1:], got, c[0])
		}
	}
}

func TestTheStartSaysWhatItRunsAndNoticesAnotherGamesDatabase(t *testing.T) {
	inFolderWith(t, nil)
	runLine(t, node.Program{}, "init mine")
	here, _ := os.Getwd()
	play := func(url string) {
		endpoint, _ := bot.Endpoint(url)
		player, err := bot.Join(t.Context(), endpoint, nil)
		if err != nil {
			t.Fatal(err)
		}
		player.Leave()
	}
	for _, c := range []struct {
		folder, game string
		warns        bool
	}{{"", "the demo", false}, {"mine", filepath.Join(here, "mine"), true}, {"mine", filepath.Join(here, "mine"), false}} {
		got := serveOnce(t, node.Program{}, play, "--game="+c.folder)
		want := "\nit runs a tile world (" + c.game + "), and stores in " + filepath.Join(here, "data", "tilewire.db") + "\n"
		if !strings.HasSuffix(got.stdout, want) || strings.Contains(got.stderr, "seems to be another game's") != c.warns {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestRoomTypesSayWhatTheyLack(t *testing.T) {
	inFolderWith(t, map[string]string{"paged/public/index.html": "", "bare/tilewire.toml": "guests = false"})
	const noPage, noToken = "the game has no page", "--no-guests asks for no token here"
	game := func(route string) node.Program {
		return node.Program{Files: os.DirFS("."), Rooms: func(g *rooms.Game) error {
			rooms.Define(g, rooms.Type[struct{}]{Name: "table"})
			g.Identify(func(context.Context, *rooms.Client) (string, error) { return "ada", nil })
			g.HandleFunc(route, http.NotFound)
			return nil
		}}
	}
	for _, c := range []struct {
		folder, route   string
		noPage, noToken bool
	}{{"bare", "GET /scores", true, true}, {"bare", "GET /{$}", false, true}, {"paged", "GET /scores", false, false}} {
		got := serveOnce(t, game(c.route), nil, "--game="+c.folder)
		if !strings.Contains(got.stdout, "it runs room types (table)") || strings.Contains(got.stderr, noPage) != c.noPage || strings.Contains(got.stderr, noToken) != c.noToken {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
	if got := runLine(t, game("/"), "check bare"); !strings.Contains(got.stderr, noToken) {
		t.Errorf("check says %+v", got)
	}
}

func TestAFolderOfAnotherKindIsGivenItsCommand(t *testing.T) {
	const (
		module   = "module game\ngo 1.26\nrequire " + modulePath + " v0.0.0"
		onRoot   = "package main\nimport _ \"" + modulePath + "\"\n"
		manifest = `{"scripts": {"start": "a"}, "dependencies": {"socket.io": "4"}}`
	)
	for _, c := range []struct {
		files   map[string]string
		advice  string
		refused bool
	}{
		{map[string]string{"package.json": manifest}, "`tilewire serve -- npm start`", true},
		{map[string]string{"go.mod": module, "main.go": onRoot + `import _ "` + modulePath + `/rooms"`, "tilewire.toml": ""}, "`go run . serve`", true},
		{map[string]string{"go.mod": module, "main.go": onRoot, "maps/a.tmx": ""}, "`go run . serve --game .`", false},
		{map[string]string{"Maps/a.tmx": ""}, "add --game .", false},
		{map[string]string{"package.json": manifest, "go.mod": "module " + modulePath + "\ngo 1.26"}, "", false},
	} {
		inFolderWith(t, c.files)
		if got := insteadOfDemo(node.Program{}); !strings.HasSuffix(got, c.advice) || (got == "") != (c.advice == "") {
			t.Errorf("%q: the demo advises %q, want %q", c.files, got, c.advice)
		}
		for _, got := range []outcome{runLine(t, node.Program{}, "check ."), serveOnce(t, node.Program{}, nil, "--game=.")} {
			if strings.Contains(got.fault, "and no maps") != c.refused || c.refused && !strings.Contains(got.fault, c.advice) {
				t.Errorf("%q: got %+v, want %q", c.files, got, c.advice)
			}
		}
	}
}
