package assets

import "fmt"

// report collects what is wrong, so that an author learns all of it in one run.
type report struct{ faults, warnings []error }

// place is a file, or a part of one, that messages can be about.
type place struct {
	report *report
	name   string
}

func (r *report) in(file string) place { return place{r, file} }

// in narrows p to one of its parts.
func (p place) in(format string, args ...any) place {
	return place{p.report, p.name + ": " + fmt.Sprintf(format, args...)}
}

func (p place) fault(format string, args ...any) {
	p.report.faults = append(p.report.faults, p.errorf(format, args...))
}

func (p place) warn(format string, args ...any) {
	p.report.warnings = append(p.report.warnings, p.errorf(format, args...))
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

// gameFault reports what a game cannot have, but a map from another engine may.
func (l *loader) gameFault(at place, format string, args ...any) {
	if l.alone {
		at.warn(format, args...)
	} else {
		at.fault(format, args...)
	}
}
