// Package text reads a game's text files and says where in them a fault lies.
package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// MaxSize is the size in bytes of the largest file that Read takes.
const MaxSize = 256 << 20

// Read returns a file's text, converted to UTF-8 if it starts with a byte order
// mark. Its errors leave naming the file to the caller.
func Read(fsys fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return nil, Cause(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > MaxSize:
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", MaxSize>>20)
	}
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, Cause(err)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil && len(bytes.TrimSpace(data)) == 0 {
		err = errors.New("the file is empty")
	}
	return data, err
}

// Cause strips the operation and the path from an error of a file system.
func Cause(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fs.ErrNotExist
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// Fold returns the form in which names are compared: without regard to letter
// case, to spaces around them, to whether their spaces break, or to how their accents are encoded.
func Fold(name string) string {
	return strings.ToLower(norm.NFC.String(strings.ReplaceAll(strings.TrimSpace(name), "\u00a0", " ")))
}

// Cursor turns offsets in Text into lines and columns, in linear time over
// offsets that rise.
type Cursor struct {
	Text                 []byte
	offset, line, column int
}

// Place names the line and column of the byte at offset.
func (c *Cursor) Place(offset int) string {
	offset = max(0, min(offset, len(c.Text)))
	if offset < c.offset {
		*c = Cursor{Text: c.Text}
	}
	passed := c.Text[c.offset:offset]
	if i := bytes.LastIndexByte(passed, '\n'); i >= 0 {
		c.line += bytes.Count(passed, []byte("\n"))
		c.column, passed = 0, passed[i+1:]
	}
	c.column += utf8.RuneCount(passed)
	c.offset = offset
	return fmt.Sprintf("line %d, column %d", c.line+1, c.column+1)
}

// UnmarshalJSON is json.Unmarshal with errors for the author of data. It refuses
// text that is not UTF-8, which json.Unmarshal would garble in silence.
func UnmarshalJSON(data []byte, v any) error {
	cursor := Cursor{Text: data}
	if i := notUTF8(data); i >= 0 {
		return fmt.Errorf("%s: the text is not UTF-8; save the file as UTF-8", cursor.Place(i))
	}
	err := json.Unmarshal(data, v)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s: not valid JSON: %w", cursor.Place(int(e.Offset)-1), e)
	}
	if e, ok := errors.AsType[*partError](err); ok {
		return fmt.Errorf("%s: %w", cursor.Place(e.offsetIn(data)), e)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: %w", cursor.Place(int(e.Offset)-1), Explain(e))
	}
	return err
}

// UnmarshalPart is json.Unmarshal for a json.Unmarshaler to call on the value of
// a key, so that UnmarshalJSON can place its error in the whole file.
func UnmarshalPart(key string, part []byte, v any) error {
	err := json.Unmarshal(part, v)
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return &partError{fmt.Errorf("in %q: %w", key, Explain(e)), key, bytes.Clone(part), int(e.Offset) - 1}
	}
	return err
}

type partError struct {
	error
	key    string
	part   []byte
	offset int // in part
}

// offsetIn finds the first place where the key has this value, and so this fault.
func (e *partError) offsetIn(file []byte) int {
	for rest, found := file, true; found; {
		_, rest, found = bytes.Cut(rest, []byte(`"`+e.key+`"`))
		if rest = bytes.TrimLeft(rest, ": \t\r\n"); bytes.HasPrefix(rest, e.part) {
			return len(file) - len(rest) + e.offset
		}
	}
	return 0
}

// notUTF8 returns the offset of the first byte that UTF-8 text would not hold, or -1.
func notUTF8(data []byte) int {
	if utf8.Valid(data) {
		return bytes.IndexByte(data, 0)
	}
	for i := 0; ; {
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size == 1 {
			return i
		}
		i += size
	}
}

// Explain words a JSON type error without Go's names. It passes other errors on.
func Explain(err error) error {
	e, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	want := "a whole number"
	switch e.Type.Kind() {
	case reflect.Bool:
		want = "true or false"
	case reflect.String:
		want = "text"
	case reflect.Float64:
		want = "a number"
	case reflect.Slice:
		want = "a list"
	case reflect.Struct, reflect.Map:
		want = "an object"
	}
	if e.Field == "" {
		return fmt.Errorf("expected %s, found a JSON %s", want, e.Value)
	}
	return fmt.Errorf("%s must be %s, not a JSON %s", e.Field, want, e.Value)
}
