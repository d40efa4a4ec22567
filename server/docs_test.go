package server_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// The guide's Go is taken from the examples, so it compiles. In its tables, "…"
// stands for the body of a function.
func TestThePortingGuideQuotesTheExamples(t *testing.T) {
	guide, err := os.ReadFile("../docs/porting.md")
	must(t, err)
	examples, err := os.ReadFile("example_test.go")
	must(t, err)
	deltaRows, err := os.ReadFile("../examples/delta-rows/main.go")
	must(t, err)
	examples = append(examples, deltaRows...)
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(string(guide), -1)
	cells := regexp.MustCompile("(?m)^\\| `[^|]*` \\| `((?:s|io|timer)\\b[^`]*)`").FindAllStringSubmatch(string(guide), -1)
	equal(t, len(blocks) > 0 && len(cells) > 0, true)
	for _, match := range append(blocks, cells...) {
		if code, _, _ := strings.Cut(squeeze(match[1]), "…"); !strings.Contains(squeeze(string(examples)), code) {
			t.Errorf("in no example: %s", code)
		}
	}
}
