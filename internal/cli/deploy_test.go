package cli

import (
	"strings"
	"testing"

	"github.com/tilewire/tilewire/internal/node"
)

func TestDeployTellsTheFolderFromTheCommand(t *testing.T) {
	for line, want := range map[string]string{
		"":                              "start with: npm start\n",
		"-- tsx":                        "start with: tsx\n",
		"--cluster -- node a.js --kind": "start with: node a.js --kind\n",
		"sub --cluster":                 "haproxy.cfg, .tilewire/. To run the game on port 3000:\n\n    cd sub\n    docker compose up --build\n",
		"sub -- node -- a.js":           "start with: node -- a.js\n",
		"sub --":                        "start with: node server.js\n",
		"node a.js":                     "a command only after --",
		"absent":                        "absent: no such file",
	} {
		const needs = `"dependencies": {"socket.io": "4"}`
		inFolderWith(t, map[string]string{
			"package.json": `{"scripts": {"start": "a"}, ` + needs + "}", "sub/package.json": "{" + needs + "}", "sub/server.js": "",
			"clone/go.mod": "module " + modulePath + "\ngo 1.26", "clone/go.sum": "",
		})
		if got := runLine(t, node.Program{}, "deploy --source clone "+line); !strings.Contains(got.stdout+got.fault, want) {
			t.Errorf("%q: got %+v, want %q", line, got, want)
		}
	}
}
