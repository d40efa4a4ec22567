// Package scaffold holds the small game that a new one starts from.
package scaffold

import (
	"embed"
	"io/fs"
	"net/http"

	"github.com/tilewire/tilewire/internal/settings"
)

//go:embed game
var embedded embed.FS

var game, _ = fs.Sub(embedded, "game") // the name is valid

// Page serves the game's page at /. It draws any map, so it suits a game that has no page yet.
func Page() http.Handler {
	public, _ := fs.Sub(game, "public")
	scripts, _ := fs.Glob(public, "*.js")
	mux := http.NewServeMux()
	for _, name := range append(scripts, "{$}") {
		mux.Handle("GET /"+name, http.FileServerFS(public))
	}
	return mux
}

// Write puts the game in dir. Unless source is empty, it adds a Go module that uses
// that clone of tilewire. If any of the files exists, it writes none.
func Write(dir, source string) error {
	files := map[string][]byte{settings.FileName: settings.Template()}
	err := fs.WalkDir(game, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(game, name)
		}
		return err
	})
	if err == nil && source != "" {
		err = addModule(files, dir, source)
	}
	if err != nil {
		return err
	}
	return Create(dir, files)
}
