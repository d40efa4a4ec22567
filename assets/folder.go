package assets

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/text"
)

var errOutside = errors.New("the path leaves the game folder; move the file into it and point Tiled there")

// folder finds files as Windows and macOS do, so that a game made there runs anywhere.
type folder struct {
	fsys     fs.FS
	listings map[string]map[string]string // by directory: its names, by their folded form
}

// resolve returns the path that ref, written in the file from, points to.
func (f *folder) resolve(from, ref string) (string, error) {
	ref = strings.ReplaceAll(ref, `\`, "/")
	first, _, _ := strings.Cut(ref, "/")
	file := path.Join(path.Dir(from), ref)
	if path.IsAbs(ref) || strings.HasSuffix(first, ":") || !fs.ValidPath(file) {
		return "", errOutside
	}
	found, ok := f.find(file)
	if !ok {
		return file, fs.ErrNotExist
	}
	return found, nil
}

// find returns the true spelling of a path given in any letter case.
func (f *folder) find(file string) (string, bool) {
	found := "."
	for name := range strings.SplitSeq(file, "/") {
		exact := path.Join(found, name)
		if _, err := fs.Stat(f.fsys, exact); !errors.Is(err, fs.ErrNotExist) {
			found = exact // any other error is for the reader of the file to report
		} else if name, ok := f.list(found)[text.Fold(name)]; ok {
			found = path.Join(found, name)
		} else {
			return "", false
		}
	}
	return found, true
}

func (f *folder) list(dir string) map[string]string {
	names, ok := f.listings[dir]
	if !ok {
		names = map[string]string{}
		entries, _ := fs.ReadDir(f.fsys, dir) // what cannot be listed is not found
		for _, entry := range entries {
			names[text.Fold(entry.Name())] = entry.Name()
		}
		f.listings[dir] = names
	}
	return names
}

func parseFile[T any](fsys fs.FS, file string, parse func([]byte) (*T, error)) (*T, error) {
	data, err := text.Read(fsys, file)
	if err != nil {
		return nil, err
	}
	return parse(data)
}
