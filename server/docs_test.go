package server_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// The Go in the guide's tables is taken from the examples, so it compiles.
// "…" stands for the body of a function.
func TestThePortingGuideQuotesTheExamples(t *testing.T) {
	guide, err := os.ReadFile("../docs/porting.md")
	must(t, err)
	examples, err := os.ReadFile("example_test.go")
	must(t, err)
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	cells := regexp.MustCompile("(?m)^\\| `[^|]*` \\| `((?:s|io|timer|remove)\\b[^`]*)`").FindAllStringSubmatch(string(guide), -1)
	equal(t, len(cells) > 0, true)
	for _, match := range cells {
		if code, _, _ := strings.Cut(squeeze(match[1]), "…"); !strings.Contains(squeeze(string(examples)), code) {
			t.Errorf("in no example: %s", code)
		}
	}
}
