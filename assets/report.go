package assets

import (
	"fmt"
	"slices"
	"strings"
)

// report collects what is wrong, so that an author learns all of it in one run.
type report struct {
	faults, warnings []error
	causes           map[string]*cause // by the format of their message
}

// cause is one warning for all places that have the same trouble. It names the first.
type cause struct {
	first error
	more  int
	files map[string]bool
}

func (c *cause) Error() string {
	switch {
	case c.more == 0:
		return c.first.Error()
	case len(c.files) == 1:
		return fmt.Sprintf("%v (and %d more like it)", c.first, c.more)
	}
	return fmt.Sprintf("%v (and %d more like it; %d files in all)", c.first, c.more, len(c.files))
}

func (c *cause) Unwrap() error { return c.first }

// place is a file, or a part of one, that messages can be about.
type place struct {
	report     *report
	file, name string
	lenient    bool // its faults are only warnings, one for each cause
}

func (r *report) in(file string) place { return place{report: r, file: file, name: file} }

// in narrows p to one of its parts.
func (p place) in(format string, args ...any) place {
	p.name += ": " + fmt.Sprintf(format, args...)
	return p
}

func (p place) fault(format string, args ...any) {
	if p.lenient {
		p.warnOnce(format, args...)
	} else {
		p.report.faults = append(p.report.faults, p.errorf(format, args...))
	}
}

func (p place) warn(format string, args ...any) {
	if p.lenient {
		p.warnOnce(format, args...)
	} else {
		p.report.warnings = append(p.report.warnings, p.errorf(format, args...))
	}
}

// warnOnce is warn for what real games have by the hundred. Later calls with the same format are only counted.
func (p place) warnOnce(format string, args ...any) {
	if c := p.report.causes[format]; c != nil {
		c.more++
		c.files[p.file] = true
		return
	}
	c := &cause{first: p.errorf(format, args...), files: map[string]bool{p.file: true}}
	p.report.causes[format], p.report.warnings = c, append(p.report.warnings, c)
}

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p.name, fmt.Errorf(format, args...))
}

func (p place) object(id int, name string) place {
	if name == "" {
		return p.in("object %d", id)
	}
	return p.in("object %d %.80q", id, name)
}

// inGame returns where to report what a game cannot have, but a map from another engine may.
func (l *loader) inGame(at place) place {
	at.lenient = l.alone
	return at
}

// listed quotes the first few of some names, each once and in order, after the noun for one or for several.
func listed(one, several string, names []string) string {
	const most = 5
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	if len(names) > most {
		quoted = append(quoted, "…")
	}
	if len(names) == 1 {
		return one + " " + quoted[0]
	}
	return several + " " + strings.Join(quoted, ", ")
}

func listedProperties(names []string) string { return listed("property", "properties", names) }
