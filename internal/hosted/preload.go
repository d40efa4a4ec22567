package hosted

import (
	"crypto/rand"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed preload/*.cjs
var scripts embed.FS

// preload writes the script and its settings to the process's folder, and returns an environment in which Node loads it.
func (p *process) preload(first bool) (environment []string, err error) {
	files, _ := fs.Sub(scripts, "preload") // the name is valid
	if err := os.CopyFS(p.folder, files); err != nil {
		return nil, err
	}
	p.header = "tilewire-" + strings.ToLower(rand.Text())
	settings, _ := json.Marshal(struct { // it holds nothing that can fail
		Overrides
		Header string `json:"header"`
		First  bool   `json:"first"`
	}{p.config.Overrides, p.header, first})
	if err := os.WriteFile(filepath.Join(p.folder, "settings.json"), settings, 0o600); err != nil {
		return nil, err
	}

	options := `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(p.folder, "index.cjs")) + `" ` + os.Getenv("NODE_OPTIONS")
	return append(slices.Clone(p.config.Environment), "NODE_OPTIONS="+options), nil // of two, the last counts
}
