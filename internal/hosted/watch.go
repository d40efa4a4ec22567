package hosted

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/watch"
)

// maxWatched is the most files and folders that are watched. A project has far fewer, outside node_modules.
const maxWatched = 50_000

var codeExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".coffee"}

// Code restarts a game when its code is edited. It compares what files hold, and leaves out
// the JSON that the game has not loaded as a module, so neither a build nor a save restarts it for ever.
type Code struct {
	game    *Game
	settle  time.Duration
	folder  *watch.Folder
	root    fs.FileInfo // at the last scan; nil if it was missing
	digests map[string][sha256.Size]byte
}

// WatchCode starts to watch the game's Dir. Run must follow.
func WatchCode(game *Game, settle time.Duration) (*Code, error) {
	folder, err := watch.Open(game.config.Dir)
	if err != nil {
		return nil, err
	}
	c := &Code{game: game, settle: settle, folder: folder}
	if _, err := c.scan(); err != nil {
		return nil, errors.Join(err, c.folder.Close())
	}
	return c, nil
}

// Run returns when ctx ends.
func (c *Code) Run(ctx context.Context) {
	defer c.folder.Close()
	for log := c.game.config.Log; c.folder.Wait(ctx, c.settle); {
		edited, err := c.scan()
		if err != nil {
			log.Error("--watch may miss an edit", zap.Error(err))
		}
		if edited != "" {
			log.Info("the game restarts, since a file has changed", zap.String("file", edited))
			c.game.Restart()
		}
	}
}

// scan watches the project's files, and returns one that matters and differs from the last scan.
// That is the folder itself if it has been replaced, since a process stays in the old one.
func (c *Code) scan() (edited string, err error) {
	dir, before := c.game.config.Dir, c.root
	if c.root, _ = os.Stat(dir); c.root == nil {
		return dir, nil // the restart reports why
	}
	root, err := filepath.EvalSymlinks(dir) // as Node names its modules
	if err != nil {
		return "", err
	}
	digests, watched := map[string][sha256.Size]byte{}, 0
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch name := filepath.Base(path); {
		case err != nil: // it is gone, or the game cannot read it either
			return nil
		case entry.IsDir() && path != root && (name == "node_modules" || name[0] == '.'):
			return fs.SkipDir
		case !entry.IsDir() && !isCode(path) && filepath.Ext(name) != ".json":
			return nil
		}
		if watched++; watched > maxWatched {
			return fmt.Errorf("%s has over %d files and folders", root, maxWatched)
		}
		c.folder.Follow(path)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			content, _ := os.ReadFile(path) // one that cannot be read counts as empty
			digests[path] = sha256.Sum256(content)
		}
		return nil
	})
	loaded, running := c.game.DataFiles(), c.game.Running(First)
	for _, files := range []map[string][sha256.Size]byte{digests, c.digests} {
		for path := range files {
			// What a game that cannot start would have loaded is unknown.
			if digests[path] != c.digests[path] && (isCode(path) || slices.Contains(loaded, path) || !running && loaded == nil) {
				edited = path
			}
		}
	}
	if !os.SameFile(c.root, before) {
		edited = dir
	}
	c.digests = digests
	return edited, errors.Join(err, c.folder.Failure())
}

func isCode(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return slices.Contains(codeExtensions, filepath.Ext(name)) || name == "package.json" || name == ".env" || strings.HasPrefix(name, ".env.")
}
