package node

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/tilewire/tilewire/internal/settings"
	"github.com/tilewire/tilewire/internal/watch"
	"github.com/tilewire/tilewire/world"
)

// settle is how long the files must rest before they are read, since one save is several events.
const settle = 100 * time.Millisecond

func (n *Node) watchMaps() error {
	if !n.settings.Watch {
		return nil
	}
	folder, err := watch.Open(n.settings.Game)
	if err != nil {
		return fmt.Errorf("--watch: %w", err)
	}
	n.onStop(func(context.Context) error { return folder.Close() })
	r := newReloader(n, folder)
	r.reload() // reading the files is what starts watching them
	n.background(func(ctx context.Context) {
		for folder.Wait(ctx, settle) {
			r.reload()
		}
	})
	return nil
}

// reloader keeps a node's maps as they are in its game folder.
type reloader struct {
	node   *Node
	folder *watch.Folder

	digests  map[string]string // of the maps in play
	stamps   map[string]string // of the images at the start, by their paths in the folder
	settings []byte            // the settings file at the start
	reported map[string]bool   // the messages that still held at the last reload
	held     bool              // the last reload was not played
}

func newReloader(n *Node, folder *watch.Folder) *reloader {
	r := &reloader{node: n, folder: folder, digests: map[string]string{}, stamps: map[string]string{}, reported: map[string]bool{}}
	game := n.game.Load()
	for name, m := range game.Maps {
		r.digests[name] = mapDigest(m)
	}
	for _, file := range game.Images {
		r.stamps[file] = stamp(folder.Path(file))
	}
	r.settings = r.readSettings()
	for _, warning := range game.Warnings {
		r.reported[warning.Error()] = true
	}
	return r
}

// path names a file of the game as the user would.
func (r *reloader) path(file string) string { return filepath.Join(r.node.settings.Game, file) }

// readSettings returns the settings file, if there is one, and watches it.
func (r *reloader) readSettings() []byte {
	path := cmp.Or(r.node.settings.Settings, r.folder.Path(settings.FileName))
	r.folder.Follow(path)
	data, _ := os.ReadFile(path)
	return data
}

// reload plays all the maps as saved or, since they refer to each other, none.
func (r *reloader) reload() {
	s, running := r.node.settings, r.node.game.Load()
	r.folder.Follow(dictionaryPath(s.Folder))
	saved, fault := readGame(r.node.program, r.folder, s.Folder)

	warnings := slices.Concat(saved.Warnings, split(r.folder.Failure()))
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Errorf(format, args...)) }
	if !bytes.Equal(r.readSettings(), r.settings) {
		warn("%s has changed; restart the server to apply it", cmp.Or(s.Settings, r.path(settings.FileName)))
	}
	if saved.Dictionary != nil && !bytes.Equal(saved.Dictionary.JSON(), running.Dictionary.JSON()) {
		warn("%s has changed; restart the server to apply it", dictionaryPath(s.Folder))
	}
	// The maps name items and monsters by the ids in the new file, which the rooms do not have.
	outdated := fault == nil && digest(saved.Resources) != digest(running.Resources)
	if outdated {
		warn("%s has changed; restart the server to apply it. Until then, no map is reloaded", r.path("resources.json"))
	}
	for _, name := range slices.Sorted(maps.Keys(running.Maps)) {
		if fault == nil && saved.Maps[name] == nil {
			warn("the map %q is gone from the folder; it plays on until the server restarts", name)
		}
	}
	r.report(warnings, fault)

	wasHeld := r.held
	if r.held = fault != nil || outdated; !r.held {
		if changed := r.play(saved); changed != nil || wasHeld {
			r.node.log.Info("reloaded", zap.Strings("maps", changed))
		}
	}
}

// report logs what is new, so that a save does not repeat what the last one said.
func (r *reloader) report(warnings []error, fault error) {
	current := map[string]bool{}
	say := func(level zapcore.Level, message string) {
		if current[message] = true; !r.reported[message] {
			r.node.log.Log(level, message)
		}
	}
	for _, warning := range warnings {
		say(zap.WarnLevel, warning.Error())
	}
	for _, fault := range split(fault) {
		say(zap.ErrorLevel, fault.Error()+"; the last good maps play on")
	}
	r.reported = current
}

// play hands the maps that differ to their rooms, and returns their names.
func (r *reloader) play(saved *Game) (names []string) {
	r.versionImages(saved)
	changed := map[string]*world.Map{}
	for name, m := range saved.Maps {
		if digest := mapDigest(m); digest != r.digests[name] {
			changed[name], r.digests[name] = m, digest
		}
	}
	game := *r.node.game.Load()
	content := *game.Game
	content.Maps, content.Images = merged(content.Maps, changed), merged(content.Images, saved.Images)
	game.Game = &content
	r.node.game.Store(&game) // first, so that a new image is served when its map arrives
	r.node.hub.SetMaps(changed)
	return slices.Sorted(maps.Keys(changed))
}

func merged[V any](base, over map[string]V) map[string]V {
	all := maps.Clone(base)
	maps.Copy(all, over)
	return all
}

// versionImages gives each edited or added image a new URL, since a page keeps what it has loaded.
func (r *reloader) versionImages(saved *Game) {
	for path, file := range saved.Images {
		version := stamp(r.folder.Path(file))
		if version == r.stamps[file] {
			continue
		}
		plain, _ := json.Marshal((&url.URL{Path: path}).String())
		versioned, _ := json.Marshal((&url.URL{Path: path, RawQuery: "v=" + version}).String())
		for _, m := range saved.Maps {
			m.Tilesets = bytes.ReplaceAll(m.Tilesets, plain, versioned)
		}
	}
}

// stamp differs for each version of a file, and is empty if there is none.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return digest(info.ModTime(), info.Size())
}
