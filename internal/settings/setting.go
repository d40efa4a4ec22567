package settings

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/alecthomas/kong"
	"go.uber.org/zap/zapcore"
)

// setting is a field of one Serve, with its declaration.
type setting struct {
	*kong.Flag
	of *Serve
}

type declarations []setting

// declare gives s its defaults, and lists its fields.
func declare(s *Serve) (all declarations) {
	parser := kong.Must(s, kong.NoDefaultHelp())
	if _, err := parser.Parse(nil); err != nil {
		panic(err) // a default in a tag is wrong
	}
	for _, flag := range parser.Model.Flags {
		all = append(all, setting{flag, s})
	}
	return all
}

// fold makes room-size, ROOM_SIZE and roomSize one name.
func fold(name string) string {
	return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
}

func (all declarations) find(name string) (setting, bool) {
	i := slices.IndexFunc(all, func(s setting) bool { return fold(s.Name) == fold(name) })
	if i < 0 {
		return setting{}, false
	}
	return all[i], true
}

// unknown is the fault of a name that is no setting. It suggests the nearest, as spell writes it.
func (all declarations) unknown(name string, spell func(setting) string) error {
	name = fold(name)
	if name == "port" || name == "host" {
		name = "listen"
	}
	distance := func(s setting) int {
		own := fold(s.Name)
		edits := levenshtein.ComputeDistance(own, name)
		if strings.Contains(own, name) || strings.Contains(name, own) {
			return min(edits, 3) // a word too many or too few
		}
		return edits
	}
	nearest := slices.MinFunc(all, func(a, b setting) int { return cmp.Or(distance(a)-distance(b), len(b.Name)-len(a.Name)) })
	if distance(nearest) > min(3, len(name)/2) {
		return errors.New("no such setting; `tilewire serve --help` lists them")
	}
	return fmt.Errorf("no such setting; did you mean %s?", spell(nearest))
}

func (s setting) key() string { return s.Name }

func (s setting) variable() string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(s.Name, "-", "_"))
}

func (s setting) isPath() bool { return s.PlaceHolder == "DIR" || s.PlaceHolder == "FILE" }

func (s setting) isSecret() bool {
	return s.PlaceHolder == "KEY" || s.PlaceHolder == "TOKEN" || s.PlaceHolder == "URL"
}

// IsSecret reports whether a name, in any spelling, is that of a setting that may hold a secret.
func IsSecret(name string) bool {
	s, found := declare(new(Serve)).find(name)
	return found && s.isSecret()
}

// parse reads a value as its flag would, given once for each text.
func (s setting) parse(texts ...string) (reflect.Value, error) {
	value := reflect.New(s.Target.Type()).Elem()
	for _, text := range texts {
		if s.IsSlice() && s.Tag.Sep == ',' { // or else its elements are names, which may hold commas and spaces
			text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }), ",")
		}
		if s.Parse(kong.Scan().PushTyped(text, kong.FlagValueToken), value) != nil {
			return value, fmt.Errorf("must be %s, not %q", s.expected(), text)
		}
	}
	return value, nil
}

func (s setting) setText(texts ...string) error {
	value, err := s.parse(texts...)
	if err != nil {
		return err
	}
	return s.set(value)
}

func (s setting) set(value reflect.Value) error {
	bound := func(tag string) int64 {
		limit, _ := s.parse(s.Tag.Get(tag)) // a test parses them all
		return limit.Int()
	}
	if s.Tag.Has("min") && value.Int() < bound("min") || s.Tag.Has("max") && value.Int() > bound("max") {
		return fmt.Errorf("must be %s, not %v", s.expected(), value)
	}
	s.Target.Set(value)
	if s.of.Given == nil {
		s.of.Given = map[string]bool{}
	}
	s.of.Given[s.Name] = true
	return nil
}

// expected words the values that a setting takes.
func (s setting) expected() string {
	low, high := s.Tag.Get("min"), s.Tag.Get("max")
	switch s.Target.Interface().(type) {
	case bool:
		return "true or false"
	case []uint32:
		return "a list of tile ids"
	case zapcore.Level:
		return "debug, info, warn or error"
	case time.Duration:
		return fmt.Sprintf("%s or more, with a unit such as ms, s or m", low)
	case int, int64:
		if high != "" {
			return fmt.Sprintf("a whole number from %s to %s", low, high)
		}
		return fmt.Sprintf("a whole number, %s or more", low)
	default:
		return "text"
	}
}
