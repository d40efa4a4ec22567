// Package watch tells when the files that a reader needed have changed.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Folder is a file system that watches whatever is opened in it, or looked for. So it
// follows links, and never looks at a database, a log or node_modules beside a game.
// It is not safe for concurrent use.
type Folder struct {
	root    string
	watcher *fsnotify.Watcher
	needed  map[string]bool // by real path
	failure error
}

// Open returns the folder at root, with nothing watched yet.
func Open(root string) (*Folder, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	return &Folder{root: root, watcher: watcher, needed: map[string]bool{}}, nil
}

// Close ends the watching.
func (f *Folder) Close() error { return f.watcher.Close() }

// Open implements fs.FS. It watches first, so that no change falls between the two.
func (f *Folder) Open(name string) (fs.File, error) {
	f.Follow(filepath.Join(f.root, name))
	return os.DirFS(f.root).Open(name)
}

// Stat implements fs.StatFS. Without it, a named pipe would be opened, which blocks.
func (f *Folder) Stat(name string) (fs.FileInfo, error) {
	f.Follow(filepath.Join(f.root, name))
	return fs.Stat(os.DirFS(f.root), name)
}

// Follow watches a path anywhere, whether or not it exists. It does so through the
// directory, since an editor that saves by renaming replaces the file itself.
func (f *Folder) Follow(path string) {
	path, _ = filepath.Abs(path) // without a working directory, nothing is read either
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		f.need(filepath.Join(dir, filepath.Base(path)), dir)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if info, err := os.Stat(target); err == nil && info.IsDir() {
			f.need(target, target)
		} else {
			f.need(target, filepath.Dir(target))
		}
	}
}

func (f *Folder) need(path, dir string) {
	f.needed[path] = true
	if err := f.watcher.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.failure = fmt.Errorf("%s cannot be watched: %w", dir, err)
	}
}

// Failure returns the last reason, since Wait, why something could not be watched.
func (f *Folder) Failure() error { return f.failure }

// Wait returns true once something has changed and then all has been still for the
// time given, or false once ctx ends.
func (f *Folder) Wait(ctx context.Context, still time.Duration) bool {
	f.failure = nil
	var settled <-chan time.Time
	for {
		select {
		case event := <-f.watcher.Events:
			if f.matters(event) {
				settled = time.After(still)
			}
		case <-f.watcher.Errors: // events were lost
			settled = time.After(still)
		case <-settled:
			return true
		case <-ctx.Done():
			return false
		}
	}
}

// matters is true for any change to what was needed, and for a new name in a needed directory.
func (f *Folder) matters(event fsnotify.Event) bool {
	return f.needed[event.Name] || event.Has(fsnotify.Create) && f.needed[filepath.Dir(event.Name)]
}
