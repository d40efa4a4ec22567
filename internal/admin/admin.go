// Package admin serves an operator's address: the metrics, pprof, the dashboard and the admin API.
package admin

import (
	"context"
	"embed"
	"io/fs"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/realm"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/world"
)

//go:embed page
var files embed.FS

// Config is what the admin address shows and controls.
type Config struct {
	Token   string // if it is empty, the address must be a loopback one
	Metrics prometheus.Gatherer

	// A tile world has all of these but the last, a game with room types only the last, and a hosted game none.
	Realm      *realm.Realm
	Resources  *world.Resources
	Maps       func() []string
	Dictionary []byte // as clients get it
	TickRate   int
	RoomTypes  []string

	Self  string // this node's id
	Nodes func() []storage.Node
	Ask   func(ctx context.Context, node string, q inspect.Question) (inspect.Answer, error)
	Drain func(ctx context.Context, node string) error
}

// Handler serves every route behind the guards. It does no work between requests.
func Handler(config Config) http.Handler {
	page, _ := fs.Sub(files, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("GET /metrics", promhttp.HandlerFor(config.Metrics, promhttp.HandlerOpts{}))
	routeProfiles(mux)
	api{config}.route(mux)
	if config.Realm != nil {
		realmAPI{config.Realm}.route(mux)
	} else {
		refuseRealmAPI(mux)
	}
	return guard(config.Token, mux)
}
