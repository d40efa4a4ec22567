package deploy

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/tilewire/tilewire/internal/scaffold"
)

const tilewireMain = "cmd/tilewire"

// compileTilewire has the image compile a copy of a clone.
func (p *plan) compileTilewire(source string) error {
	clone, _, err := scaffold.ReadClone(source)
	if err != nil {
		return err
	}
	copied, err := p.copyModule(scaffold.ModulePath, source)
	p.Go = &goBuild{Version: goVersion(clone), Dir: "/game/" + copied, Main: relative(tilewireMain)}
	return err
}

// bringReplacements copies the modules that go.mod finds outside its folder, where an image's build cannot look.
func (p *plan) bringReplacements(o Options, own *modfile.File) error {
	if exists(o.Dir, "vendor", "modules.txt") {
		if o.Source != "" {
			return errors.New("--source: this module builds with the tilewire in its vendor folder")
		}
		p.say("It builds with its vendor folder.")
		return nil
	}
	outside := map[module.Version]string{}
	replaced := false // tilewire
	for _, r := range own.Replace {
		isTilewire := r.Old.Path == scaffold.ModulePath
		replaced = replaced || isTilewire
		switch folder := filepath.FromSlash(r.New.Path); {
		case isTilewire && o.Source != "":
			outside[r.Old] = o.Source
		case filepath.IsAbs(folder):
			outside[r.Old] = folder
		case modfile.IsDirectoryPath(folder) && !filepath.IsLocal(folder):
			outside[r.Old] = filepath.Join(o.Dir, folder)
		}
	}
	if o.Source != "" {
		if _, _, err := scaffold.ReadClone(o.Source); err != nil {
			return err
		}
	}
	if !replaced && o.Source == "" {
		return errors.New("go.mod has no replace line for tilewire, which is not published; name its clone or unpacked release archive with --source")
	} else if !replaced {
		outside[module.Version{Path: scaffold.ModulePath}] = o.Source
	}
	for _, old := range slices.SortedFunc(maps.Keys(outside), func(a, b module.Version) int { return strings.Compare(a.String(), b.String()) }) {
		copied, err := p.copyModule(old.String(), outside[old])
		if err != nil {
			return err
		}
		p.Go.Replacements = append(p.Go.Replacements, old.String()+"=./"+copied)
	}
	return nil
}

// copyModule adds a module's source to the copies, and returns its folder among them.
func (p *plan) copyModule(name, dir string) (string, error) {
	modulePath, version, _ := strings.Cut(name, "@")
	if module.CheckImportPath(modulePath) != nil || version != "" && !plainPath.MatchString(version) {
		return "", fmt.Errorf("go.mod replaces %q, which is no module", name)
	}
	folder := path.Join(CopiesFolder, "src", modulePath, version)
	files, err := sourceFiles(dir)
	if p.copies == nil {
		p.copies = map[string][]byte{}
	}
	for _, file := range files {
		if err == nil {
			p.copies[path.Join(folder, file)], err = os.ReadFile(filepath.Join(dir, file))
		}
	}
	if err != nil {
		return "", fmt.Errorf("the source of %s: %w", name, err)
	}
	p.say("The source of %s is copied from %s.", name, dir)
	return folder, nil
}

// sourceFiles lists what a compiler reads of a module, and its licence. All else in a clone, such as a database, stays there.
func sourceFiles(dir string) ([]string, error) {
	packages, err := packagesOf(dir)
	if err != nil {
		return nil, err
	}
	files := []string{"go.mod"}
	for _, name := range []string{"go.sum", "LICENSE"} {
		if exists(dir, name) {
			files = append(files, name)
		}
	}
	for folder, p := range packages {
		if p.IsCommand() && folder != tilewireMain {
			continue
		}
		embedded, err := embeddedFiles(os.DirFS(p.Dir), p.EmbedPatterns)
		if err != nil {
			return nil, err
		}
		// The ignored ones may be for the processor that the image is built on.
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.CFiles, p.CXXFiles, p.HFiles, p.SFiles, p.IgnoredGoFiles, p.IgnoredOtherFiles, embedded) {
			if !strings.HasSuffix(name, "_test.go") {
				files = append(files, path.Join(folder, name))
			}
		}
	}
	return files, nil
}

// embeddedFiles lists the files that the patterns of go:embed lines name.
func embeddedFiles(folder fs.FS, patterns []string) (files []string, err error) {
	for _, pattern := range patterns {
		pattern, all := strings.CutPrefix(pattern, "all:")
		matches, err := fs.Glob(folder, pattern)
		for _, match := range matches {
			err = errors.Join(err, fs.WalkDir(folder, match, func(name string, entry fs.DirEntry, err error) error {
				switch hidden := !all && name != match && isHidden(name); {
				case err != nil:
					return err
				case hidden && entry.IsDir():
					return fs.SkipDir
				case !hidden && entry.Type().IsRegular():
					files = append(files, name)
				}
				return nil
			}))
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
