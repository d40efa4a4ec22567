package deploy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Kind is what a folder holds.
type Kind string

// The kinds, as --kind names them.
const (
	NodeProject Kind = "hosted"
	GameFolder  Kind = "tiles"
	GoModule    Kind = "go"
)

// findKind tells the kind from the folder's files and the command, unless it was given.
func findKind(o Options) (Kind, error) {
	if _, err := os.ReadDir(o.Dir); err != nil {
		return "", err
	}
	switch o.Kind {
	case NodeProject, GameFolder, GoModule:
		return o.Kind, nil
	case "":
	default:
		return "", fmt.Errorf("--kind must be hosted, tiles or go, not %q", o.Kind)
	}
	if len(o.Command) > 0 && !strings.HasPrefix(o.Command[0], "-") {
		return NodeProject, nil
	}
	project, err := readManifest(o.Dir)
	if err != nil {
		return "", err
	}
	module, err := readGoMod(o.Dir)
	if err != nil {
		return "", err
	}
	isNode, isGo, isGame := project.needs("socket.io"), usesTilewire(module), hasMaps(o.Dir)
	const both = "%s has a package.json that depends on socket.io, and %s; say which is the server, with --kind hosted or --kind %s"
	switch {
	case isNode && isGo:
		return "", fmt.Errorf(both, o.Dir, "a Go module that uses tilewire", GoModule)
	case isNode && isGame:
		return "", fmt.Errorf(both, o.Dir, "Tiled maps under maps/", GameFolder)
	case isNode:
		return NodeProject, nil
	case isGo:
		return GoModule, nil
	case isGame:
		return GameFolder, nil
	case project != nil:
		return "", errors.New("package.json does not depend on socket.io; if this is a server all the same, add --kind hosted, or its command after --")
	}
	return "", fmt.Errorf("%s holds no game: no package.json that depends on socket.io, no go.mod that requires tilewire, and no Tiled map under maps/", o.Dir)
}

func hasMaps(dir string) (found bool) {
	entries, _ := os.ReadDir(dir)
	i := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), "maps") })
	if i < 0 {
		return false
	}
	_ = fs.WalkDir(os.DirFS(filepath.Join(dir, entries[i].Name())), ".", func(name string, _ fs.DirEntry, _ error) error {
		found = found || slices.Contains([]string{".tmj", ".tmx", ".json"}, strings.ToLower(path.Ext(name)))
		return nil // what cannot be read holds no map
	})
	return found
}
