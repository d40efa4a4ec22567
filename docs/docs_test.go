// Package docs_test keeps the manual true to the code.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var project = os.DirFS("..")

// files returns the content of the project's files with one of some endings, by path.
func files(t *testing.T, endings ...string) map[string]string {
	found := map[string]string{}
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{"node_modules", ".git", ".tools"}, entry.Name()) {
			return fs.SkipDir
		}
		if err == nil && slices.Contains(endings, path.Ext(name)) {
			var content []byte
			content, err = fs.ReadFile(project, name)
			found[name] = string(content)
		}
		return err
	})
	if err != nil || len(found) == 0 {
		t.Fatalf("%d files: %v", len(found), err)
	}
	return found
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

func TestEveryGoSampleIsTakenFromCompiledCode(t *testing.T) {
	var code strings.Builder
	for _, source := range files(t, ".go") {
		code.WriteString(squeeze(source))
	}
	for name, page := range files(t, ".md") {
		if name == "docs/tutorial.md" { // a test follows it, and compiles the result
			continue
		}
		for _, sample := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(page, -1) {
			if !strings.Contains(code.String(), squeeze(sample[1])) {
				t.Errorf("%s: in no Go file:\n%s", name, sample[1])
			}
		}
	}
}

// anchors lists a page's headings as GitHub names them.
func anchors(page string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	pages := files(t, ".md")
	for name, page := range pages {
		prose := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(page, "")
		for _, link := range regexp.MustCompile(`\]\(([^):#\s]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(prose, -1) {
			target := name
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			if _, err := fs.Stat(project, target); err != nil || link[2] != "" && !slices.Contains(anchors(pages[target]), link[2]) {
				t.Errorf("%s: %s leads nowhere", name, link[0][1:])
			}
		}
	}
}

func TestEverySymptomQuotesTheProduct(t *testing.T) {
	var code strings.Builder
	for name, source := range files(t, ".go", ".js") {
		if !strings.HasSuffix(name, "_test.go") {
			code.WriteString(source)
		}
	}
	quotes := regexp.MustCompile(`“(.*?)”`).FindAllStringSubmatch(files(t, ".md")["docs/troubleshooting.md"], -1)
	if len(quotes) == 0 {
		t.Error("docs/troubleshooting.md quotes nothing")
	}
	for _, quote := range quotes {
		if !strings.Contains(code.String(), quote[1]) {
			t.Errorf("nothing says %s", quote[0])
		}
	}
}

func TestEveryPublicPackageHasAnExample(t *testing.T) {
	private := regexp.MustCompile(`(^|/)(internal|test|testdata)/`)
	hasExample := map[string]bool{}
	for name, source := range files(t, ".go") {
		folder := path.Dir(name)
		if strings.HasSuffix(name, "_test.go") {
			if strings.Contains(source, "\nfunc Example() {") {
				hasExample[folder] = true
			}
		} else if !private.MatchString(name) && !regexp.MustCompile(`(?m)^package main$`).MatchString(source) && !hasExample[folder] {
			hasExample[folder] = false
		}
	}
	for folder, has := range hasExample {
		if !has {
			t.Errorf("%s has no func Example", folder)
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	pages := files(t, ".md")
	for name := range pages {
		if path.Dir(name) == "docs" && !strings.Contains(pages["README.md"], "]("+name+")") {
			t.Errorf("README.md lacks %s", name)
		}
	}
}
