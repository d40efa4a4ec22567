package node

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tilewire/tilewire/client"
)

// routes serves what is neither Socket.IO nor in the game's public folder.
func (n *Node) routes(own http.Handler) http.Handler {
	mux := http.NewServeMux()
	if own != nil {
		mux.Handle("/", own)
	}
	script := client.Script()
	mux.HandleFunc("GET /tilewire.js", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "tilewire.js", time.Time{}, bytes.NewReader(script))
	})
	mux.HandleFunc("GET /tilesets/", func(w http.ResponseWriter, r *http.Request) {
		game := n.game.Load()
		image, listed := game.Images[r.URL.Path]
		if !listed {
			http.NotFound(w, r)
			return
		}
		header := w.Header()
		header.Set("Access-Control-Allow-Origin", "*") // WebGL on another origin needs it
		header.Set("Cache-Control", "no-cache")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Content-Security-Policy", "sandbox") // an SVG can hold a script
		http.ServeFileFS(w, r, game.Files, image)
	})
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := n.ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

// ready is public, so it names the part and leaves the cause to the log.
func (n *Node) ready() (err error) {
	if n.draining.Load() {
		err = errors.New("draining")
	}
	if n.store.Failure() != nil {
		err = errors.Join(err, errors.New("the database is failing"))
	}
	if n.bus != nil && n.bus.Failure() != nil {
		err = errors.Join(err, errors.New("the connection to Redis is failing"))
	}
	return err
}
