package assets

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/tiled"
)

// project is the Tiled project that a map lies in. Tiled shows the defaults of its classes as if they
// were a map's own, but does not save them there. They are only warned of: Tiled gives each member one,
// so applying them would change, or refuse, a game that runs without them.
type project struct {
	file     string
	defaults map[string][]string // by class, the members whose default says something
}

// projectOf returns the nearest project in or above a directory, or nil.
func (l *loader) projectOf(dir string) *project {
	p, seen := l.projects[dir]
	if seen {
		return p
	}
	names := slices.Sorted(maps.Values(l.list(dir)))
	if i := slices.IndexFunc(names, isProject); i >= 0 {
		p = l.readProject(path.Join(dir, names[i]))
	} else if dir != "." {
		p = l.projectOf(path.Dir(dir))
	}
	l.projects[dir] = p
	return p
}

func isProject(name string) bool {
	return strings.EqualFold(path.Ext(name), ".tiled-project") && !isLitter(name)
}

func (l *loader) readProject(file string) *project {
	source, err := parseFile(l.fsys, file, tiled.ParseProject)
	if err != nil {
		l.in(file).warn("the maps are not checked against its classes: %w", err)
		return nil
	}
	p := &project{file: path.Base(file), defaults: map[string][]string{}}
	for _, class := range source.Types {
		for _, name := range slices.Sorted(maps.Keys(class.Members)) {
			if class.Name != "" && !slices.Contains(asIfAbsent(name), class.Members[name]) {
				p.defaults[class.Name] = append(p.defaults[class.Name], name)
			}
		}
	}
	return p
}

// asIfAbsent returns the values of a property that mean no more than its absence.
func asIfAbsent(name string) []string {
	if name == "entrance" {
		return []string{"", "true"}
	}
	return []string{"", "0", "false", "{}", "[]"}
}

// check warns if something of a class, or a value among its saved properties, relies on a default.
func (p *project) check(at func() place, class string, has tiled.Properties, saved tiled.PropertyList) {
	if p == nil {
		return
	}
	for _, name := range p.defaults[class] {
		if _, set := has[name]; !set {
			at().warnOnce("its %.80q is only a default of the class %.80q in %s, which is not applied; set it here, or export the map with \"Resolve object types and properties\"",
				name, class, p.file)
			break
		}
	}
	for class, members := range saved.Classes() {
		p.check(at, class, members, nil)
	}
}
