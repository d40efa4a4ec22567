// Package scaffold holds the small games that a new one starts from.
package scaffold

import (
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/tilewire/tilewire/internal/fresh"
	"github.com/tilewire/tilewire/internal/settings"
)

//go:embed game dot
var embedded embed.FS

// The names are valid.
var (
	game, _ = fs.Sub(embedded, "game") // a tile world
	dot, _  = fs.Sub(embedded, "dot")  // a program with room types
)

//go:embed main.go.txt
var mainGo []byte

// Page serves the tile world's page at /. It draws any map, so it suits a game that has no page yet.
func Page() http.Handler {
	public, _ := fs.Sub(game, "public")
	scripts, _ := fs.Glob(public, "*.js")
	mux := http.NewServeMux()
	for _, name := range append(scripts, "{$}") {
		mux.Handle("GET /"+name, fresh.FileServer(public))
	}
	return mux
}

// Write puts the tile world's game in dir. Unless source is empty, it adds a Go module that uses
// that clone of tilewire. If any of the files exists, it writes none.
func Write(dir, source string) error {
	files, err := readAll(game)
	if err != nil {
		return err
	}
	files[settings.FileName] = settings.Template(settings.TileWorld)
	if source != "" {
		files["main.go"] = mainGo
		if err := addModule(files, dir, source); err != nil {
			return err
		}
	}
	return createGame(dir, files)
}

// socketModules are the part of tilewire's JavaScript client that speaks Socket.IO. With them, a page needs nothing from npm.
var socketModules = []string{"websocket.js", "emitter.js", "backoff.js"}

// WriteRoomTypes is Write for the game of room types, which is always a Go module.
func WriteRoomTypes(dir, source string) error {
	files, err := readAll(dot)
	if err != nil {
		return err
	}
	files[settings.FileName] = settings.Template(settings.RoomTypes)
	if err := addModule(files, dir, source); err != nil {
		return err
	}
	for _, name := range socketModules {
		if files["public/socket/"+name], err = os.ReadFile(filepath.Join(source, "client", "src", name)); err != nil {
			return fmt.Errorf("--source: %w", err)
		}
	}
	return createGame(dir, files)
}

// createGame keeps the database out of git, unless the folder has its own rules for that.
func createGame(dir string, files map[string][]byte) error {
	if CheckFree(dir, ".gitignore") == nil {
		files[".gitignore"] = []byte("/data/\n")
	}
	return Create(dir, files)
}

func readAll(folder fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{}
	return files, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(folder, name)
		}
		return err
	})
}
