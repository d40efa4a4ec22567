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

// lookEvery is how often a Folder looks for what no event tells of.
const lookEvery = 250 * time.Millisecond

// Folder is a file system that watches whatever is opened in it, or looked for. So it
// follows links, and never looks at a database, a log or node_modules beside a game.
// It is not safe for concurrent use.
type Folder struct {
	root    string
	watcher *fsnotify.Watcher
	lost    chan struct{}   // events may have been
	needed  map[string]bool // by real path
	failure error

	// A watch stays with its directory, and not with the path. So these paths are looked at: the
	// root, which may come to be another directory, and those that lead nowhere, for which it is nil.
	found map[string]fs.FileInfo
}

// Open returns the folder at root, with nothing watched yet.
func Open(root string) (*Folder, error) {
	root, err := filepath.Abs(root) // "." would stay with the old folder when that is replaced
	if err != nil {
		return nil, err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	f := &Folder{root: root, watcher: watcher, lost: make(chan struct{}, 1)}
	f.reset()
	go f.takeErrors()
	return f, nil
}

// takeErrors runs until Close. The watcher is locked while it has an error to hand
// over, as it does when a directory is moved and then removed, so none may wait for Wait.
func (f *Folder) takeErrors() {
	for range f.watcher.Errors {
		select {
		case f.lost <- struct{}{}:
		default:
		}
	}
}

// reset forgets what was needed, since its directories may have moved away.
func (f *Folder) reset() {
	for _, dir := range f.watcher.WatchList() {
		_ = f.watcher.Remove(dir) // it may be gone already
	}
	f.needed, f.found, f.failure = map[string]bool{}, map[string]fs.FileInfo{f.root: lookAt(f.root)}, nil
}

// lookAt returns nil if there is nothing.
func lookAt(path string) fs.FileInfo {
	info, _ := os.Stat(path)
	return info
}

// Path returns where a file of the folder is on disk.
func (f *Folder) Path(name string) string { return filepath.Join(f.root, name) }

// Close ends the watching.
func (f *Folder) Close() error { return f.watcher.Close() }

// Open implements fs.FS. It watches first, so that no change falls between the two.
func (f *Folder) Open(name string) (fs.File, error) {
	f.Follow(f.Path(name))
	return os.DirFS(f.root).Open(name)
}

// Stat implements fs.StatFS. Without it, a named pipe would be opened, which blocks.
func (f *Folder) Stat(name string) (fs.FileInfo, error) {
	f.Follow(f.Path(name))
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
	} else if errors.Is(err, fs.ErrNotExist) {
		f.found[path] = nil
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
// time given, or false once ctx ends. After true, nothing is watched until it is needed again.
func (f *Folder) Wait(ctx context.Context, still time.Duration) bool {
	look := time.NewTicker(lookEvery)
	defer look.Stop()
	var settled <-chan time.Time
	for {
		select {
		case event := <-f.watcher.Events:
			if f.matters(event) {
				settled = time.After(still)
			}
		case <-f.lost:
			settled = time.After(still)
		case <-look.C:
			if settled == nil && f.isReplaced() {
				settled = time.After(still)
			}
		case <-settled:
			f.reset()
			return true
		case <-ctx.Done():
			return false
		}
	}
}

func (f *Folder) isReplaced() bool {
	for path, before := range f.found {
		if now := lookAt(path); (now != nil || before != nil) && !os.SameFile(now, before) {
			return true
		}
	}
	return false
}

// matters is true for any change to what was needed, and for a new name in a needed directory.
func (f *Folder) matters(event fsnotify.Event) bool {
	return f.needed[event.Name] || event.Has(fsnotify.Create) && f.needed[filepath.Dir(event.Name)]
}
