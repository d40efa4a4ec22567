package admin

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"time"
)

// routeProfiles stands in for net/http/pprof. Importing that would put profiles on
// http.DefaultServeMux, which a game may serve to the public, along with the command line and its secrets.
func routeProfiles(mux *http.ServeMux) {
	mux.HandleFunc("GET /debug/pprof/{$}", listProfiles)
	mux.HandleFunc("GET /debug/pprof/{name}", writeProfile)
	mux.Handle("GET /debug/pprof/profile", recording("30", pprof.StartCPUProfile, pprof.StopCPUProfile))
	mux.Handle("GET /debug/pprof/trace", recording("1", trace.Start, trace.Stop))
}

func listProfiles(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, "Give `go tool pprof` this address followed by a name, or add ?debug=1 for text:\n\n")
	for _, profile := range pprof.Profiles() {
		fmt.Fprintln(w, profile.Name())
	}
	fmt.Fprint(w, "\nprofile?seconds=30   the CPU\ntrace?seconds=1      for `go tool trace`\n")
}

func writeProfile(w http.ResponseWriter, r *http.Request) {
	profile := pprof.Lookup(r.PathValue("name"))
	if profile == nil {
		http.NotFound(w, r)
		return
	}
	if r.FormValue("gc") == "1" {
		runtime.GC()
	}
	debug, _ := strconv.Atoi(r.FormValue("debug"))
	_ = profile.WriteTo(w, debug) // the client has gone
}

func recording(usualSeconds string, start func(io.Writer) error, stop func()) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		length, err := time.ParseDuration(cmp.Or(r.FormValue("seconds"), usualSeconds) + "s")
		if err != nil || length <= 0 {
			http.Error(w, "seconds must be a number above 0", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		if err := start(w); err != nil { // another is under way
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		defer stop()
		select {
		case <-time.After(length):
		case <-r.Context().Done():
		}
	}
}
