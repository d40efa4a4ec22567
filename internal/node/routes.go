package node

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/tilewire/tilewire/client"
	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/fresh"
	"github.com/tilewire/tilewire/internal/hosted"
	"github.com/tilewire/tilewire/internal/inspect"
)

// routes serves what is neither Socket.IO nor in the game's public folder.
func (n *Node) routes(own http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", serveOK)
	mux.HandleFunc("GET /readyz", n.readiness(serveOK))
	if n.types != nil {
		own = n.types.Routes(own)
	}
	if own != nil {
		mux.Handle("/", own)
	}
	// A page cannot guess --path. The script knows it, and a page with a socket of its own can ask.
	path, _ := json.Marshal(cmp.Or(n.settings.Path, "/socket.io")) // it is a string
	script := bytes.Replace(client.Script(), []byte(`NODE_PATH = ""`), fmt.Appendf(nil, "NODE_PATH = %s", path), 1)
	mux.Handle("GET /tilewire.js", fresh.Content("tilewire.js", script))
	mux.Handle("GET /tilewire.json", forAnyPage(fresh.Content("tilewire.json", fmt.Appendf(nil, `{"path":%s}`, path))))
	if n.tiles != nil {
		mux.HandleFunc("GET /tilesets/", n.serveTileset)
	}
	return mux
}

func forAnyPage(file http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		file.ServeHTTP(w, r)
	})
}

func serveOK(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

// readiness leaves the answer to ifReady while the node is.
func (n *Node) readiness(ifReady http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fromNode := n.member.AnswerProbe(w, r)
		if err := n.ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		} else if !fromNode {
			ifReady(w, r)
		}
	}
}

func (n *Node) serveTileset(w http.ResponseWriter, r *http.Request) {
	game := n.game.Load()
	image, listed := game.Images[r.URL.Path]
	if !listed {
		// During a rollout, the map that wants it may be another node's.
		if other := n.member.OtherContent(); other != nil && !cluster.Forwarded(r) {
			other.ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
		return
	}
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "*") // WebGL on another origin needs it
	fresh.Mark(header, game.Files, image)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", "sandbox") // an SVG can hold a script
	http.ServeFileFS(w, r, game.Files, image)
}

// ready is public, so it names the part and leaves the cause to the log.
func (n *Node) ready() (err error) {
	if n.draining.Load() {
		err = errors.New("draining")
	}
	health := n.askSelf(inspect.Question{HealthOnly: true}).Health
	if health.DatabaseFailing {
		err = errors.Join(err, errors.New("the database is failing"))
	} else if health.UnsavedRooms > 0 {
		err = errors.Join(err, errors.New("rooms cannot save"))
	}
	if n.hosted != nil && n.bus == nil && !n.hosted.Running(hosted.First) { // in a cluster, this node's clients may have copies on others
		err = errors.Join(err, errors.New("the game is not running"))
	}
	if health.BusFailing {
		err = errors.Join(err, errors.New("the connection to Redis is failing"))
	}
	return err
}
