package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"
	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FileName is the name of the settings file in a game folder.
const FileName = "tilewire.toml"

// file is a settings file.
type file struct {
	path   string
	read   func() ([]byte, error)
	inGame bool // it is the game folder's own
}

func locateFile(s *Serve, builtIn fs.FS) (f file, found bool) {
	if path := s.Settings; path != "" {
		return file{path: path, read: func() ([]byte, error) { return os.ReadFile(path) }}, true
	}
	folder := builtIn
	if s.Game != "" {
		folder = os.DirFS(s.Game)
	}
	entries, _ := fs.ReadDir(folder, ".")            // whoever loads the game reports that
	for _, entry := range slices.Backward(entries) { // lower case first
		if name := entry.Name(); strings.EqualFold(name, FileName) {
			return file{path: filepath.Join(s.Game, name), inGame: true, read: func() ([]byte, error) { return fs.ReadFile(folder, name) }}, true
		}
	}
	return file{}, false
}

func (all declarations) readFile(f file) error {
	data, err := f.read()
	var values map[string]any
	if err == nil {
		data, _, err = transform.Bytes(encodings.BOMOverride(transform.Nop), data)
	}
	if err == nil {
		err = toml.Unmarshal(data, &values)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, all.explain(err))
	}

	var faults []error
	spelled := map[setting]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		s, known := all.find(key)
		_, isTable := values[key].(map[string]any)
		switch {
		case isTable:
			err = fmt.Errorf("[%s]: the file has no sections; give each setting by its whole name", key)
		case !known:
			err = fmt.Errorf("%s: %w", key, all.unknown(key, setting.key))
		case spelled[s] != "":
			err = fmt.Errorf("%s and %s are the same setting", spelled[s], key)
		default:
			spelled[s] = key
			if err = f.apply(s, values[key]); err != nil {
				err = fmt.Errorf("%s %w", key, err)
			}
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", f.path, err))
		}
	}
	return errors.Join(faults...)
}

// explain words why a file cannot be read, without repeating its name or a secret in it.
func (all declarations) explain(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	e, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return err
	}
	if s, known := all.find(e.LastKey); known && s.isSecret() {
		e.Message = "not valid TOML; is the value of " + e.LastKey + " in quotes, and given once?"
	} else if strings.Contains(e.Message, `\u00a0`) {
		e.Message += "; that is a no-break space, so type it again"
	} else if strings.HasPrefix(e.Message, "expected value") || strings.HasPrefix(e.Message, "expected a top-level item to end") {
		e.Message += "; text and durations need quotes"
	}
	return fmt.Errorf("line %d: %s", e.Position.Line, e.Message)
}

func (f file) allows(s setting) bool { return s.Name != "settings" && (s.Name != "game" || !f.inGame) }

func (f file) apply(s setting, value any) error {
	text := fmt.Sprint(value)
	list, isList := value.([]any)
	switch {
	case !f.allows(s):
		return errors.New("cannot be set here, since it says where this file is")
	case isList && !s.IsSlice():
		return fmt.Errorf("must be %s, not a list", s.expected())
	case isList:
		texts := make([]string, len(list))
		for i, element := range list {
			texts[i] = fmt.Sprint(element)
		}
		return s.setText(texts...)
	case s.isPath() && strings.ContainsFunc(text, unicode.IsControl):
		return fmt.Errorf("has an escape in %q; write a path with / or in single quotes", text)
	case s.isPath() && text != "" && !filepath.IsAbs(text):
		text = filepath.Join(filepath.Dir(f.path), text)
	}
	return s.setText(text)
}

const stopsTheStart = "this stops the start: Identify decides who a client is"

// withOwnIdentify says what becomes of a setting in a game of room types that names its players itself.
var withOwnIdentify = map[string]string{
	"guests":  "a guest is only a client to whom that gives an empty id",
	"jwt-key": stopsTheStart, "jwks-url": stopsTheStart, "jwt-audience": stopsTheStart, "jwt-issuer": stopsTheStart,
}

// Template returns a settings file for a game folder, with every setting of its kind of game explained and commented out.
func Template(kind Kind) []byte {
	out := []byte("# The settings of this game. Flags and TILEWIRE_* variables win over them.\n" +
		"# Each is shown with its default. A relative path that you give starts at this file.\n")
	var group string
	for _, s := range declare(new(Serve)) {
		if !(file{inGame: true}).allows(s) || !s.isFor(kind) {
			continue
		}
		if s.Group.Title != group {
			group = s.Group.Title
			out = fmt.Appendf(out, "\n### %s\n", group)
		}
		out = fmt.Appendf(out, "\n## %s\n", s.Help)
		if note := withOwnIdentify[s.Name]; kind == RoomTypes && note != "" {
			out = fmt.Appendf(out, "## While the game calls Identify, as main.go does at first, %s.\n", note)
		}
		if s.isSecret() {
			out = fmt.Appendf(out, "## To keep it out of this file, set %s.\n", s.variable())
		}
		out = fmt.Appendf(out, "# %s = %s\n", s.Name, s.defaultInTOML())
	}
	return out
}

func (s setting) defaultInTOML() string {
	switch value := s.Target.Interface().(type) {
	case bool, int, int64:
		return fmt.Sprint(value)
	case []string, []uint32:
		return "[]"
	default:
		return strconv.Quote(s.Default)
	}
}
