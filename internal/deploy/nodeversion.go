package deploy

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// usualNode is the newest long-term release, which a project gets unless it rules it out.
const usualNode = 24

// nodeVersion returns the tag of Node's image: what a version manager's file names, or else the newest that engines.node allows.
func nodeVersion(dir string, m *manifest) (string, error) {
	for _, name := range []string{".nvmrc", ".node-version"} {
		text, _ := os.ReadFile(filepath.Join(dir, name)) // most projects have neither
		if v, ok := parseVersion(strings.TrimSpace(string(withoutBOM(text)))); ok && len(v) > 0 {
			return v.String(), nil
		}
	}
	engines, _ := m.Engines.(map[string]any)
	allowed, _ := engines["node"].(string)
	var choices []version
	for alternative := range strings.SplitSeq(allowed, "||") {
		v, ok := newestIn(alternative)
		if !ok {
			return "", fmt.Errorf("package.json: engines.node is %q, which is no range of versions; put a version in .nvmrc", allowed)
		}
		choices = append(choices, v)
	}
	// A release newer than the usual one is taken only if nothing else will do.
	if known := slices.DeleteFunc(slices.Clone(choices), func(v version) bool { return v[0] > usualNode }); len(known) > 0 {
		return slices.MaxFunc(known, slices.Compare).String(), nil
	}
	return slices.MinFunc(choices, slices.Compare).String(), nil
}

// version has up to three numbers. As in an image's tag, one that is left out stands for the newest.
type version []int

func (v version) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(v)), "[]"), " ", ".")
}

func parseVersion(text string) (v version, ok bool) {
	for _, part := range strings.SplitN(strings.TrimPrefix(text, "v"), ".", 3) {
		if part == "*" || strings.EqualFold(part, "x") {
			break
		}
		n, err := strconv.ParseUint(part, 10, 16)
		if err != nil {
			return nil, false
		}
		v = append(v, int(n))
	}
	return v, true
}

// before returns the newest version below v.
func (v version) before() version {
	for len(v) > 1 && v[len(v)-1] == 0 {
		v = v[:len(v)-1]
	}
	v = slices.Clone(v)
	v[len(v)-1]--
	return v
}

var comparator = regexp.MustCompile(`([<>]=?|[=^~]?)\s*([^\s<>=^~]+)`)

// newestIn reads one of npm's ranges, such as "^20.11", ">=16 <21" or "18 - 20".
func newestIn(allowed string) (version, bool) {
	var floor int
	var limit version
	for _, match := range comparator.FindAllStringSubmatch(strings.Replace(allowed, " - ", " <=", 1), -1) {
		v, ok := parseVersion(match[2])
		if !ok {
			return nil, false
		}
		if len(v) == 0 {
			continue
		}
		switch match[1] {
		case ">", ">=":
			if floor = v[0]; match[1] == ">" && len(v) == 1 {
				floor++
			}
		case "<":
			limit = v.before()
		case "^":
			floor, limit = v[0], v[:1]
		case "~":
			floor, limit = v[0], v[:min(2, len(v))]
		case "<=":
			limit = v
		default:
			floor, limit = v[0], v
		}
	}
	if limit == nil || limit[0] > max(floor, usualNode) {
		return version{max(floor, usualNode)}, true
	}
	if limit[0]%2 == 1 && limit[0] > floor { // odd releases are short-lived
		return version{limit[0] - 1}, true
	}
	return limit, true
}
