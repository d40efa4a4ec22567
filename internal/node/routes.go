package node

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tilewire/tilewire/client"
	"github.com/tilewire/tilewire/internal/cluster"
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
	script := client.Script()
	mux.HandleFunc("GET /tilewire.js", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "tilewire.js", time.Time{}, bytes.NewReader(script))
	})
	if n.tiles != nil {
		mux.HandleFunc("GET /tilesets/", n.serveTileset)
	}
	return mux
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
	header.Set("Cache-Control", "no-cache")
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
