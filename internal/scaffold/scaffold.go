// Package scaffold holds the small game that a new one starts from.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	names := slices.Sorted(maps.Keys(files))
	if err := checkFree(dir, names); err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	for _, name := range names {
		if err := create(filepath.Join(dir, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}

func checkFree(dir string, names []string) error {
	var taken []string
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			taken = append(taken, name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if taken != nil {
		return fmt.Errorf("%s already has %s", dir, strings.Join(taken, ", "))
	}
	return nil
}

func create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
