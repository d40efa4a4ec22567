package assets

import (
	"io/fs"
	"path"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/text"
	"github.com/tilewire/tilewire/assets/internal/tiled"
)

// findMaps lists the files that may be maps, in lexical order.
func (l *loader) findMaps() (files []string) {
	root, ok := l.find("maps")
	if !ok {
		return nil
	}
	// The function reports each error and returns none.
	_ = fs.WalkDir(l.fsys, root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			l.in(file).fault("%w", text.Cause(err))
		case isLitter(path.Base(file)):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case hasMapEnding(file):
			files = append(files, file)
		default:
			l.passOver(file, entry)
		}
		return nil
	})
	return files
}

// passOver warns of a file among the maps that its author may expect to be read.
func (l *loader) passOver(file string, entry fs.DirEntry) {
	switch ending := strings.ToLower(path.Ext(file)); {
	case ending == ".world":
		l.in(file).warnOnce("a world file is not read, so only portals lead from map to map")
	case ending == ".xml":
		if _, err := parseFile(l.fsys, file, tiled.ParseMap); err == nil {
			l.in(file).warnOnce("this map is not read; give it the ending .tmx")
		}
	case entry.Type() == fs.ModeSymlink:
		if info, err := fs.Stat(l.fsys, file); err == nil && info.IsDir() {
			l.in(file).warnOnce("a link to a folder is not searched for maps; link each map instead")
		}
	}
}

// isLitter reports whether a name is of the kind that editors and archivers leave behind.
func isLitter(name string) bool { return strings.ContainsAny(name[:1], ".#~") || name == "__MACOSX" }

func hasMapEnding(file string) bool {
	ending := strings.ToLower(path.Ext(file))
	return ending == ".tmj" || ending == ".json" || ending == ".tmx"
}

func mapName(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
