package refusal

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.uber.org/zap"
)

const maxText = 200 // bytes

// Clip keeps a client's text from filling the log.
func Clip(text string) string { return text[:min(len(text), maxText)] }

// Text is a field for what a client has written. It must be no secret.
func Text(key, text string) zap.Field { return zap.String(key, Clip(text)) }

// Reason is a field for an error of the game's, which may quote a token or a password. So it has
// no word that is in one of the secrets. These are fetched only if the line is written.
func Reason(err error, secrets func() []string) zap.Field {
	return zap.Stringer("reason", reason{Clip(err.Error()), secrets})
}

type reason struct {
	text    string
	secrets func() []string
}

// word leaves out what is too short to be a secret, and finds the start of one that Clip has cut.
var word = regexp.MustCompile(`[\pL\pN_-]{4,}`)

func (r reason) String() string {
	secrets := strings.Join(r.secrets(), " ")
	return word.ReplaceAllStringFunc(r.text, func(word string) string {
		if strings.Contains(secrets, word) {
			return "***"
		}
		return word
	})
}

// Credentials returns the values of a query, and the texts and numbers of some JSON at any depth.
func Credentials(text []byte, query url.Values) []string {
	var root any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&root) // what is not JSON has none
	return appendValues(slices.Concat(slices.Collect(maps.Values(query))...), root)
}

func appendValues(values []string, v any) []string {
	switch v := v.(type) {
	case string:
		return append(values, v)
	case json.Number:
		return append(values, string(v))
	case []any:
		for _, element := range v {
			values = appendValues(values, element)
		}
	case map[string]any:
		for _, member := range v {
			values = appendValues(values, member)
		}
	}
	return values
}
