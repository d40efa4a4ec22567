package packets

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxDictionaryBytes = 256 << 10

// document is a dictionary file, with all that it holds.
type document map[string]any

func parseDocument(file []byte) (document, error) {
	if len(file) > maxDictionaryBytes {
		return nil, fmt.Errorf("%d bytes, but the limit for a dictionary is %d", len(file), maxDictionaryBytes)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file)
	if err != nil {
		return nil, err
	}
	// Unmarshal checks the syntax and the depth, and says where it fails.
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("%s: %w", place(text, syntax.Offset), err)
		}
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	top, err := readValue(decoder, text)
	if err != nil {
		return nil, err
	}
	doc, ok := top.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("want an object, got %s", describe(top))
	}
	return doc, nil
}

// readValue is Decode, but refuses an object that gives a name twice: which of
// the two the author meant cannot be known.
func readValue(decoder *json.Decoder, text []byte) (any, error) {
	token, err := decoder.Token()
	if _, nested := token.(json.Delim); err != nil || !nested {
		return token, err
	}
	isObject, object, list := token == json.Delim('{'), map[string]any{}, []any{}
	for decoder.More() {
		element, err := readValue(decoder, text)
		if err != nil {
			return nil, err
		}
		if !isObject {
			list = append(list, element)
			continue
		}
		name := element.(string)
		if _, twice := object[name]; twice && name != "__comment" {
			return nil, fmt.Errorf("%s: %q is given twice", place(text, decoder.InputOffset()), name)
		}
		if object[name], err = readValue(decoder, text); err != nil {
			return nil, err
		}
	}
	if _, err = decoder.Token(); isObject {
		return object, err
	}
	return list, err
}

func place(text []byte, offset int64) string {
	before := text[:offset]
	return fmt.Sprintf("line %d, column %d", 1+bytes.Count(before, []byte("\n")), len(before)-1-bytes.LastIndexByte(before, '\n'))
}

func (d document) group(name string) map[string]any {
	group, _ := d[name].(map[string]any)
	return group
}

// groups lists the groups of ids.
func (d document) groups() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d)), func(name string) bool { return name == "entity" || d.group(name) == nil })
}

// valueOf gives a number the text that JavaScript does, so that 1.0 is 1.
func valueOf(entry any) (value, bool) {
	switch entry := entry.(type) {
	case string:
		return value{text: entry}, entry != ""
	case json.Number:
		n, err := entry.Float64()
		text, _ := json.Marshal(n + 0) // adding turns -0 into 0; only an infinity fails, and err tells of that
		return value{string(text), true}, err == nil
	}
	return value{}, false
}

func describe(entry any) string {
	text, _ := json.Marshal(entry) // it came from JSON
	return fmt.Sprintf("%.40s", text)
}
