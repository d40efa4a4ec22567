package deploy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// manifest is a package.json. A nil one is that of a project without any.
type manifest struct {
	Main            string
	Scripts         map[string]string
	Dependencies    map[string]any
	DevDependencies map[string]any
	Engines         any // an object, or in old packages a list
	PackageManager  string
}

func readManifest(dir string) (*manifest, error) {
	path := filepath.Join(dir, "package.json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	m := new(manifest)
	if err := json.Unmarshal(withoutBOM(text), m); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (m *manifest) needs(name string) bool {
	return m != nil && (m.Dependencies[name] != nil || m.DevDependencies[name] != nil)
}

func (m *manifest) scriptsMention(text string) bool {
	for _, script := range m.Scripts {
		if strings.Contains(script, text) {
			return true
		}
	}
	return false
}

// startCommand returns nil if nothing says how the server starts.
func (m *manifest) startCommand(dir, manager string) []string {
	switch {
	case m.Scripts["start"] != "":
		return []string{manager, "start"}
	case exists(dir, "server.js"): // as npm start has it
		return []string{"node", "server.js"}
	case exists(dir, cmp.Or(m.Main, "index.js")), m.Main != "" && m.Scripts["build"] != "":
		return []string{"node", cmp.Or(m.Main, "index.js")}
	}
	return nil
}

// npmBuild is how a project's packages are installed and built.
type npmBuild struct {
	Version string // of Node, as its image's tag has it
	Manager string // npm, yarn or pnpm
	Package string // that gives the manager, unless it comes with Node
	Install string
	Build   bool
	EnvFile bool // a command names .env, and may fail without one
}

func (b *npmBuild) String() string {
	steps := b.Install
	if b.Build {
		steps += " and " + b.Manager + " run build"
	}
	return fmt.Sprintf("Node %s, and runs %s", b.Version, steps)
}

func planNpm(dir string, m *manifest) (*npmBuild, error) {
	if m == nil {
		return nil, fmt.Errorf("%s has no package.json, so its image would have no socket.io", dir)
	}
	version, err := nodeVersion(dir, m)
	if err != nil {
		return nil, err
	}
	manager, release, err := findManager(dir, m)
	if err != nil {
		return nil, err
	}
	b := &npmBuild{Version: version, Manager: manager, Install: manager + " install", Build: m.Scripts["build"] != ""}
	frozen := b.Install + " --frozen-lockfile"
	switch major, _, _ := strings.Cut(release, "."); {
	case manager == "npm":
		frozen = "npm ci"
	case manager == "yarn" && major != "1":
		b.Package, frozen = "@yarnpkg/cli-dist@"+release, b.Install+" --immutable"
	default:
		b.Package = manager + "@" + release
	}
	if len(locksOf(dir, manager)) > 0 {
		b.Install = frozen
	}
	return b, nil
}

// locks lists the lock files. The first release whose mark is in the file can read it.
var locks = []struct {
	manager, file string
	releases      []release
}{
	{"npm", "package-lock.json", nil},
	{"npm", "npm-shrinkwrap.json", nil},
	{"yarn", "yarn.lock", []release{{"__metadata:\n  version: 4", "2"}, {"__metadata:\n  version: 6", "3"}, {"__metadata:", "4"}, {"", "1"}}},
	{"pnpm", "pnpm-lock.yaml", []release{{"lockfileVersion: 5.3", "6"}, {"lockfileVersion: 5", "7"}, {"lockfileVersion: '6", "8"}, {"", "10"}}},
}

type release struct{ mark, major string }

// lock is a lock file that a project has.
type lock struct{ manager, file, release string }

// locksOf returns a project's lock files of one manager or, given none, of all.
func locksOf(dir, manager string) (found []lock) {
	for _, known := range locks {
		text, err := os.ReadFile(filepath.Join(dir, known.file))
		if err != nil || manager != "" && manager != known.manager {
			continue
		}
		l := lock{manager: known.manager, file: known.file}
		for _, r := range known.releases {
			if l.release == "" && strings.Contains(strings.ReplaceAll(string(text), "\r\n", "\n"), r.mark) {
				l.release = r.major
			}
		}
		found = append(found, l)
	}
	return found
}

var packageManager = regexp.MustCompile(`^(npm|yarn|pnpm)@(\d[\w.-]*)(\+.*)?$`)

// findManager asks package.json, and then the lock files.
func findManager(dir string, m *manifest) (manager, release string, err error) {
	if m.PackageManager != "" {
		match := packageManager.FindStringSubmatch(m.PackageManager)
		if match == nil {
			return "", "", fmt.Errorf("package.json: packageManager is %q, and not a version of npm, yarn or pnpm", m.PackageManager)
		}
		return match[1], match[2], nil
	}
	found := locksOf(dir, "")
	if len(found) == 0 {
		return "npm", "", nil
	}
	first, last := found[0], found[len(found)-1]
	if first.manager != last.manager {
		return "", "", fmt.Errorf("%s has both %s and %s; remove one, or set packageManager in package.json", dir, first.file, last.file)
	}
	return first.manager, first.release, nil
}
