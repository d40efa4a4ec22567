// Package deploy writes the Docker files of a game.
//
// No image or module of tilewire is published, so a copy of its binary or its source
// goes beside them. The folder then builds on any machine.
package deploy

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/tilewire/tilewire/internal/scaffold"
)

// CopiesFolder holds the copy of tilewire. Its dot keeps a project's own compilers and linters out of it.
const CopiesFolder = ".tilewire"

// Options are what the command line says. Only Dir is required.
type Options struct {
	Dir     string
	Kind    Kind
	Command []string // what starts a Node server, or the arguments of a program on package server
	Main    string   // a Go module's main package
	Cluster bool

	Source string // a clone of tilewire
	Binary string // a tilewire for Linux; with neither, it is this program

	CopiesOnly bool // write CopiesFolder and nothing else
}

// Report says what Write found and did, in sentences.
type Report struct {
	Found   []string
	Written []string // names in the folder
}

// Write puts the files in o.Dir. If one of them exists, it writes none.
func Write(o Options) (*Report, error) {
	p, err := makePlan(o)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	reserved := []string{CopiesFolder}
	if !o.CopiesOnly {
		if files, err = p.render(o.Dir); err != nil {
			return nil, err
		}
		// Compose reads only one of its four names, so each of the others would hide ours, or be hidden.
		reserved = append(reserved, "compose.yaml", "compose.yml", "docker-compose.yaml")
	} else if p.copies == nil {
		return nil, errors.New("--copies-only: this module needs no copies")
	}
	written := slices.Sorted(maps.Keys(files))
	if err := scaffold.CheckFree(o.Dir, slices.Concat(written, reserved)...); err != nil {
		return nil, err
	}
	if p.copies != nil {
		maps.Copy(files, p.copies)
		written = append(written, CopiesFolder+"/")
	}
	return &Report{Found: p.found, Written: written}, scaffold.Create(o.Dir, files)
}

//go:embed templates
var templateFiles embed.FS

// render returns every file but the copies.
func (p *plan) render(dir string) (map[string][]byte, error) {
	templates, err := template.New("").Funcs(template.FuncMap{"list": list}).ParseFS(templateFiles, "templates/*")
	if err != nil {
		return nil, err
	}
	sources := map[string]string{"Dockerfile": "Dockerfile.tmpl", "docker-compose.yml": "compose.tmpl", ignoreFile: "ignore.tmpl"}
	if p.Cluster {
		sources["haproxy.cfg"] = "haproxy.cfg"
	}
	files := map[string][]byte{}
	for name, source := range sources {
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, source, p); err != nil {
			return nil, err
		}
		files[name] = text.Bytes()
	}
	return files, keepIgnoreFile(dir, files)
}

const ignoreFile = ".dockerignore"

// keepIgnoreFile leaves a project's own .dockerignore as it is. Its lines and ours then go
// to the file that Docker reads in its place.
func keepIgnoreFile(dir string, files map[string][]byte) error {
	own, err := os.ReadFile(filepath.Join(dir, ignoreFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	files["Dockerfile"+ignoreFile] = slices.Concat(
		[]byte("# Docker reads this file in place of .dockerignore, from which the first lines come.\n"),
		bytes.TrimSpace(withoutBOM(own)), []byte("\n\n"), files[ignoreFile])
	delete(files, ignoreFile)
	return err
}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }

// list writes words as a Dockerfile's CMD takes them, which no shell reads.
func list(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(word) // any string can be encoded
		quoted[i] = strings.TrimSpace(text.String())
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
