package server

import (
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tilewire/tilewire/internal/fresh"
)

const noClient = "socket.io-client was not found: run `npm install socket.io-client@VERSION` in the game's folder, " +
	"with the version that the game was written for, or name the file with --client-script (in package server, Options.ClientScript)"

func (srv *Server) serveOther(w http.ResponseWriter, r *http.Request) {
	if (r.Method == http.MethodGet || r.Method == http.MethodHead) && srv.hasStatic(r.URL.Path) {
		fresh.FileServer(srv.options.Static).ServeHTTP(w, r)
	} else {
		srv.options.Handler.ServeHTTP(w, r)
	}
}

func (srv *Server) hasStatic(urlPath string) bool {
	urlPath = path.Clean("/" + urlPath)
	if srv.options.Static == nil || strings.Contains(urlPath, "/.") {
		return false
	}
	name := path.Join(".", urlPath)
	info, err := fs.Stat(srv.options.Static, name)
	if err == nil && info.IsDir() {
		info, err = fs.Stat(srv.options.Static, path.Join(name, "index.html"))
	}
	return err == nil && !info.IsDir()
}

// serveClient serves a bundle of the game's own socket.io-client, such as socket.io.min.js.
func (srv *Server) serveClient(w http.ResponseWriter, r *http.Request, name string) {
	if strings.ContainsAny(name, `/\`) {
		http.NotFound(w, r)
		return
	}
	for _, file := range clientFiles(srv.options.ClientScript, name) {
		if isFile(file) {
			w.Header().Set("Access-Control-Allow-Origin", "*") // a module script on another origin needs it
			fresh.Mark(w.Header(), os.DirFS(filepath.Dir(file)), filepath.Base(file))
			http.ServeFile(w, r, file)
			return
		}
	}
	if path.Ext(name) == ".js" {
		srv.edge.Log.Warn(noClient)
	}
	http.Error(w, noClient, http.StatusNotFound)
}

// clientFiles lists where a bundle may be, the likeliest place first.
func clientFiles(setting, name string) []string {
	if isFile(setting) {
		if name == "socket.io.js" {
			return []string{setting}
		}
		return []string{filepath.Join(filepath.Dir(setting), name)}
	}
	modules := filepath.Join(setting, "node_modules")
	return []string{
		filepath.Join(modules, "socket.io-client", "dist", name),
		filepath.Join(modules, "socket.io-client", name), // before 1.6
		filepath.Join(modules, "socket.io", "client-dist", name),
	}
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}
