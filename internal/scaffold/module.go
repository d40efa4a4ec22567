package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// ModulePath is that of tilewire.
const ModulePath = "github.com/tilewire/tilewire"

// addModule takes the clone's requirements and their sums, so that the game builds as it is.
func addModule(files map[string][]byte, dir, source string) error {
	clone, sums, err := ReadClone(source)
	if err != nil {
		return err
	}
	if source, err = filepath.Abs(source); err != nil {
		return err
	}
	if source, err = filepath.EvalSymlinks(source); err != nil { // Go's build cache goes by the path
		return err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	own := new(modfile.File)
	err = errors.Join(own.AddModuleStmt(modulePath(dir)), own.AddGoStmt(clone.Go.Version), own.AddReplace(ModulePath, "", source, ""))
	if err != nil {
		return err
	}
	required := []*modfile.Require{{Mod: module.Version{Path: ModulePath, Version: "v0.0.0"}}}
	for _, r := range clone.Require {
		required = append(required, &modfile.Require{Mod: r.Mod, Indirect: true})
	}
	own.SetRequireSeparateIndirect(required)
	files["go.sum"] = sums
	files["go.mod"], err = own.Format()
	return err
}

// ReadClone returns the go.mod and go.sum of the clone of tilewire that --source names.
func ReadClone(source string) (*modfile.File, []byte, error) {
	clone, sums, err := readClone(source)
	if err != nil {
		return nil, nil, fmt.Errorf("--source: %s is not tilewire's source, which is a clone or an unpacked release archive: %w", source, err)
	}
	return clone, sums, nil
}

func readClone(source string) (clone *modfile.File, sums []byte, err error) {
	path := filepath.Join(source, "go.mod")
	text, err := os.ReadFile(path)
	if err == nil {
		clone, err = modfile.ParseLax(path, text, nil)
	}
	if err != nil {
		return nil, nil, err
	}
	if modfile.ModulePath(text) != ModulePath || clone.Go == nil {
		return nil, nil, fmt.Errorf("its go.mod is not that of %s", ModulePath)
	}
	sums, err = os.ReadFile(filepath.Join(source, "go.sum"))
	return clone, sums, err
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// modulePath ends in the folder's name, which go build gives to the binary.
func modulePath(dir string) string {
	path := "example.com/" + strings.Trim(notInName.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-"), "-")
	if module.CheckPath(path) != nil {
		return "example.com/game"
	}
	return path
}
