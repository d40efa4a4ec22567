package deploy

import (
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/tilewire/tilewire/internal/scaffold"
)

// goBuild is how the image's program is compiled.
type goBuild struct {
	Version      string   // of Go, as its image's tag has it
	Dir          string   // of the main module, in the image
	Main         string   // the package, from there
	Replacements []string // for go mod edit, as module=folder
}

// readGoMod returns nil for a folder without one.
func readGoMod(dir string) (*modfile.File, error) {
	name := filepath.Join(dir, "go.mod")
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	module, err := modfile.Parse(name, text, nil)
	if err == nil && (module.Module == nil || module.Go == nil) {
		err = fmt.Errorf("%s needs a module line and a go line", name)
	}
	return module, err
}

func usesTilewire(module *modfile.File) bool {
	return module != nil && slices.ContainsFunc(module.Require, func(r *modfile.Require) bool { return r.Mod.Path == scaffold.ModulePath })
}

var goRelease = regexp.MustCompile(`^\d+\.\d+`)

// goVersion leaves out the patch, so that the image has the newest.
func goVersion(module *modfile.File) string { return goRelease.FindString(module.Go.Version) }

// packagesOf reads a module's packages as an image's build sees them, by their folders, such as "." and "cmd/game".
func packagesOf(dir string) (map[string]*build.Package, error) {
	linux := build.Default
	linux.GOOS, linux.CgoEnabled = "linux", true
	packages := map[string]*build.Package{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if name != "." && (isHidden(name) || slices.Contains([]string{"testdata", "vendor", "node_modules"}, entry.Name()) || exists(dir, name, "go.mod")) {
			return fs.SkipDir
		}
		// A package with a fault is the compiler's to report, if the program imports it.
		if found, _ := linux.ImportDir(filepath.Join(dir, name), 0); found.Name != "" {
			packages[name] = found
		}
		return nil
	})
	return packages, err
}

// isHidden reports whether the go command passes over a file or a folder.
func isHidden(name string) bool { return strings.ContainsAny(path.Base(name)[:1], "._") }

// program is a main package that uses tilewire.
type program struct {
	dir        string // as go build takes it
	standalone bool   // it does not import the root package, so it is on package server alone
	roomTypes  bool   // it imports package rooms, as only a game with its own has a need to
}

var plainPath = regexp.MustCompile(`^[\w./~+-]+$`)

// findMain returns the chosen program or, if none was chosen, the module's only one or that at its root.
func findMain(dir, modulePath, chosen string) (program, error) {
	packages, err := packagesOf(dir)
	if err != nil {
		return program{}, err
	}
	programs := map[string]program{}
	for name, p := range packages {
		imported := map[string]bool{}
		addImports(imported, p, packages, modulePath)
		if p.IsCommand() && plainPath.MatchString(name) && (imported[scaffold.ModulePath] || imported[scaffold.ModulePath+"/server"]) {
			programs[relative(name)] = program{dir: relative(name), standalone: !imported[scaffold.ModulePath], roomTypes: imported[scaffold.ModulePath+"/rooms"]}
		}
	}
	names := slices.Sorted(maps.Keys(programs))
	if len(names) == 0 {
		return program{}, fmt.Errorf("%s has no main package that imports tilewire or its package server", dir)
	}
	if chosen == "" && len(names) == 1 {
		return programs[names[0]], nil
	}
	if found, ok := programs[relative(path.Clean(filepath.ToSlash(chosen)))]; ok {
		return found, nil
	}
	return program{}, fmt.Errorf("--main must name one of this module's programs: %s", strings.Join(names, ", "))
}

func relative(name string) string { return strings.TrimSuffix("./"+name, "/.") }

// addImports adds what a package imports, itself or through others of its module.
func addImports(imported map[string]bool, p *build.Package, packages map[string]*build.Package, modulePath string) {
	for _, name := range p.Imports {
		if imported[name] {
			continue
		}
		imported[name] = true
		if rest, own := strings.CutPrefix(name+"/", modulePath+"/"); own && packages[path.Clean(rest)] != nil {
			addImports(imported, packages[path.Clean(rest)], packages, modulePath)
		}
	}
}
