package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAReplacedFolderIsStillWatched(t *testing.T) {
	// Each puts next/game in the place of live/game. Between its steps, the reader looks once.
	for name, steps := range map[string][]func(at func(string) string) error{
		"moved over": {func(at func(string) string) error {
			return errors.Join(os.Rename(at("first/game"), at("old")), os.Rename(at("next/game"), at("first/game")), os.RemoveAll(at("old")))
		}},
		"removed, and back later": {
			func(at func(string) string) error { return os.RemoveAll(at("first/game")) },
			func(at func(string) string) error { return os.Rename(at("next/game"), at("first/game")) },
		},
		"its parent moved over": {func(at func(string) string) error {
			return errors.Join(os.Rename(at("first"), at("old")), os.Rename(at("next"), at("first")))
		}},
		"a link turned": {func(at func(string) string) error {
			return errors.Join(os.Remove(at("live")), os.Symlink("next", at("live")))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			at := func(name string) string { return filepath.Join(root, name) }
			for _, version := range []string{"first", "next"} {
				must(t, os.MkdirAll(at(version+"/game/maps"), 0o755))
				must(t, os.WriteFile(at(version+"/game/maps/a"), []byte(version), 0o644))
			}
			must(t, os.Symlink("first", at("live")))
			folder, err := Open(at("live/game"))
			must(t, err)
			defer folder.Close()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()

			read := func() string {
				data, _ := fs.ReadFile(folder, "maps/a")
				return string(data)
			}
			text := read()
			await := func(want string) {
				for ; text != want; text = read() {
					if !folder.Wait(ctx, time.Millisecond) {
						t.Fatalf("it has %q, and is never told of %q", text, want)
					}
				}
			}
			for _, step := range steps[:len(steps)-1] {
				must(t, step(at))
				await("")
			}
			must(t, steps[len(steps)-1](at))
			await("next")
			must(t, os.WriteFile(at("live/game/maps/a"), []byte("edited"), 0o644))
			await("edited")
		})
	}
}
