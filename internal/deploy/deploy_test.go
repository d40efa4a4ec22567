package deploy

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type tree = map[string]string

// Parts of projects. Each test's folder has a clone at ../clone.
var (
	clone = tree{
		"../clone/go.mod": "module github.com/tilewire/tilewire\ngo 1.26.3", "../clone/go.sum": "",
		"../clone/tilewire.go": "package tilewire", "../clone/cmd/tilewire/main.go": "package main",
	}
	aMap   = tree{"maps/town/square.TMX": ""}
	server = tree{"package.json": `{"dependencies": {"socket.io": "4"}}`, "server.js": ""}
	goMod  = tree{"go.mod": requiresTilewire + "replace github.com/tilewire/tilewire => ../clone"}
)

const (
	requiresTilewire = "module example.com/game\ngo 1.26.0\nrequire github.com/tilewire/tilewire v0.0.0\n"
	onMain           = `package main; import _ "github.com/tilewire/tilewire"`
	onServer         = `package main; import _ "github.com/tilewire/tilewire/server"`
)

func with(trees ...tree) tree {
	all := tree{}
	for _, each := range trees {
		maps.Copy(all, each)
	}
	return all
}

func manifestWith(fields string) tree {
	return tree{"package.json": `{"dependencies": {"socket.io": "4"}, ` + fields + "}", "server.js": ""}
}

// write runs Write in a new folder of files, and returns those that it added. It fails the test if any other has changed.
func write(t *testing.T, files tree, o Options) (added tree, err error) {
	t.Helper()
	o.Dir = filepath.Join(t.TempDir(), "game")
	os.Mkdir(o.Dir, 0o755)
	t.Chdir(o.Dir)
	for name, content := range with(clone, files) {
		os.MkdirAll(filepath.Dir(name), 0o755)
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if o.Binary == "" && o.Source == "" && files["go.mod"] == "" {
		o.Source = "../clone" // far less to copy than this program
	}
	_, err = Write(o)
	added = tree{}
	fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, _ error) error {
		content, err := os.ReadFile(name)
		if before, existed := files[name]; existed && before != string(content) {
			t.Errorf("%s has changed", name)
		} else if !existed && err == nil {
			added[name] = string(content)
		}
		return nil
	})
	return added, err
}

func TestTheDockerfileSuitsTheProject(t *testing.T) {
	for name, c := range map[string]struct {
		files   tree
		options Options
		want    []string // parts of the Dockerfile; one that starts with ! must be absent
	}{
		"a game folder":               {aMap, Options{}, []string{"TILEWIRE_GAME=/game", `CMD ["serve"]`, "golang:1.26-alpine", "!NODE_IMAGE"}},
		"with a client to build":      {with(aMap, tree{"package.json": `{"scripts": {"build": "vite build"}}`}), Options{}, []string{"npm run build", `CMD ["serve"]`}},
		"with only a linter":          {with(aMap, tree{"package.json": `{"devDependencies": {"eslint": "9"}}`}), Options{}, []string{"!NODE_IMAGE"}},
		"with socket.io, as told":     {with(aMap, server), Options{Kind: GameFolder}, []string{"npm install", `CMD ["serve"]`}},
		"server.js":                   {server, Options{}, []string{`CMD ["serve", "--", "node", "server.js"]`, " npm install\n", "!run build", "!touch"}},
		"a BOM":                       {with(server, tree{"package.json": "\ufeff" + server["package.json"]}), Options{}, []string{`"server.js"]`}},
		"a start script":              {manifestWith(`"scripts": {"start": "node --env-file=.env a.js"}`), Options{}, []string{`"--", "npm", "start"]`, "touch .env"}},
		"a main file that is built":   {tree{"package.json": `{"main": "dist/a.js", "scripts": {"build": "tsc"}}`}, Options{Kind: NodeProject}, []string{`"node", "dist/a.js"]`}},
		"a command":                   {with(aMap, tree{"package.json": "{}"}), Options{Command: []string{"sh", "-c", "a && \"b\"\n$c"}}, []string{`"sh", "-c", "a && \"b\"\n$c"]`}},
		"npm's lock":                  {with(server, tree{"package-lock.json": ""}), Options{}, []string{"npm ci", "!--global"}},
		"Yarn 1's":                    {with(server, tree{"yarn.lock": ""}), Options{}, []string{"yarn@1\n", "yarn install --frozen-lockfile"}},
		"Yarn 3's":                    {with(server, tree{"yarn.lock": "__metadata:\r\n  version: 6\r\n"}), Options{}, []string{"cli-dist@3\n", "yarn install --immutable"}},
		"pnpm 8's":                    {with(server, tree{"pnpm-lock.yaml": "lockfileVersion: '6.0'"}), Options{}, []string{"pnpm@8\n", "pnpm install --frozen-lockfile"}},
		"packageManager over a lock":  {with(manifestWith(`"packageManager": "pnpm@9.1.0+sha512.ab"`), tree{"yarn.lock": ""}), Options{}, []string{"pnpm@9.1.0\n", "pnpm install\n"}},
		".nvmrc over engines":         {with(manifestWith(`"engines": {"node": ">=18"}`), tree{".nvmrc": "v20.11.1\r\n"}), Options{}, []string{"node:20.11.1-slim"}},
		"an alias in .nvmrc":          {with(manifestWith(`"engines": ["node"]`), tree{".nvmrc": "lts/*"}), Options{}, []string{"node:24-slim"}},
		"a module with maps":          {with(goMod, aMap, tree{"main.go": onMain, "cmd/tool/main.go": onMain}), Options{}, []string{"/out/tilewire .\n", "TILEWIRE_GAME"}},
		"a module that embeds them":   {with(goMod, tree{"cmd/a/main.go": onMain, "cmd/b/main.go": "package main"}), Options{}, []string{"/out/tilewire ./cmd/a\n", "!TILEWIRE_GAME"}},
		"room types beside maps":      {with(goMod, aMap, tree{"main.go": onMain + `; import _ "github.com/tilewire/tilewire/rooms"`}), Options{}, []string{`CMD ["serve"]`, "!TILEWIRE_GAME", `!"check"`}},
		"a chosen program":            {with(goMod, tree{"main.go": onMain, "b/main.go": onMain}), Options{Main: "b/"}, []string{"/out/tilewire ./b\n"}},
		"a program on package server": {with(goMod, tree{"main.go": onServer}), Options{Command: []string{"-listen=:3000"}}, []string{`CMD ["-listen=:3000"]`, "!TILEWIRE_"}},
		"Main, called from a package": {
			with(goMod, tree{"main.go": onServer + `; import _ "example.com/game/app"`, "app/app.go": `package app; import _ "github.com/tilewire/tilewire"`}),
			Options{}, []string{`CMD ["serve"]`},
		},
		"a vendor folder": {with(goMod, tree{"main.go": onMain, "vendor/modules.txt": ""}), Options{}, []string{"!go mod edit"}},
		"no replace line": {tree{"go.mod": requiresTilewire, "main.go": onMain}, Options{Source: "../clone"}, []string{"-replace github.com/tilewire/tilewire=./.tilewire/"}},
		"further replace lines": {
			tree{"go.mod": goMod["go.mod"] + "\nreplace a.io/out v1.0.0 => ../out\nreplace a.io/in => ./in", "main.go": onMain, "../out/go.mod": "module a.io/out"},
			Options{}, []string{"-replace a.io/out@v1.0.0=./.tilewire/src/a.io/out/v1.0.0\n", "!a.io/in"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			added, err := write(t, c.files, c.options)
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range c.want {
				if part, absent := strings.CutPrefix(want, "!"); strings.Contains(added["Dockerfile"], part) == absent {
					t.Errorf("want %q of:\n%s", want, added["Dockerfile"])
				}
			}
		})
	}
}

func TestARefusalWritesNothing(t *testing.T) {
	module := with(goMod, tree{"main.go": onMain})
	for want, c := range map[string]struct {
		files   tree
		options Options
	}{
		"holds no game":                                            {tree{"maps/notes.txt": ""}, Options{}},
		"does not depend on socket.io":                             {tree{"package.json": "{}"}, Options{}},
		"package.json: unexpected end":                             {tree{"package.json": "{"}, Options{}},
		"--kind hosted or --kind tiles":                            {with(server, aMap), Options{}},
		"--kind hosted or --kind go":                               {with(server, module), Options{}},
		`must be hosted, tiles or go, not "rust"`:                  {aMap, Options{Kind: "rust"}},
		"has no Tiled map":                                         {server, Options{Kind: GameFolder}},
		"has no go.mod":                                            {server, Options{Kind: GoModule}},
		"has no package.json":                                      {aMap, Options{Command: []string{"node", "a.js"}}},
		"no start script":                                          {tree{"package.json": server["package.json"]}, Options{}},
		"both package-lock.json and yarn.lock":                     {with(server, tree{"package-lock.json": "", "yarn.lock": ""}), Options{}},
		"not a version of npm, yarn or pnpm":                       {manifestWith(`"packageManager": "yarn@1\nRUN a"`), Options{}},
		"no range of versions":                                     {manifestWith(`"engines": {"node": "latest"}`), Options{}},
		"settings go in tilewire.toml":                             {aMap, Options{Command: []string{"--room-size=5"}}},
		"already has Dockerfile, haproxy.cfg":                      {with(aMap, tree{"Dockerfile": "mine", "haproxy.cfg": "mine"}), Options{Cluster: true}},
		"already has compose.yaml":                                 {with(aMap, tree{"compose.yaml": "mine"}), Options{}},
		"already has .tilewire":                                    {with(aMap, tree{".tilewire/old": ""}), Options{CopiesOnly: true}},
		"already has Dockerfile.dockerignore":                      {with(aMap, tree{".dockerignore": "a", "Dockerfile.dockerignore": "b"}), Options{}},
		"--source: maps is not tilewire's source":                  {aMap, Options{Source: "maps"}},
		"--source: . is not tilewire's source":                     {module, Options{Source: "."}},
		"server.js is no build of tilewire":                        {server, Options{Binary: "server.js"}},
		"--source or --binary, not both":                           {aMap, Options{Source: "a", Binary: "b"}},
		"--binary is not for a Go module":                          {module, Options{Binary: "b"}},
		"--main is for a Go module":                                {aMap, Options{Main: "a"}},
		"no main package":                                          {goMod, Options{}},
		"this module's programs: ./a, ./b":                         {with(goMod, tree{"a/main.go": onMain, "b/main.go": onServer}), Options{}},
		"in one process's memory":                                  {with(goMod, tree{"main.go": onServer}), Options{Cluster: true}},
		"name its clone or unpacked release archive with --source": {with(module, tree{"go.mod": requiresTilewire}), Options{}},
		"the source of github.com/tilewire/tilewire":               {with(module, tree{"go.mod": goMod["go.mod"] + "-moved"}), Options{}},
	} {
		t.Run(want, func(t *testing.T) {
			if added, err := write(t, c.files, c.options); err == nil || !strings.Contains(err.Error(), want) || len(added) > 0 {
				t.Errorf("got %v, and the files %q", err, slices.Sorted(maps.Keys(added)))
			}
		})
	}
}

func TestOnlyWhatACompilerReadsIsCopiedFromAClone(t *testing.T) {
	files := with(aMap, tree{"Dockerfile": "mine", "../clone/page/page.go": "package page\nimport _ \"embed\"\n//go:embed static\nvar files int"})
	for _, name := range []string{"LICENSE", "page/static/a/b.js", "page/static/.swap", "page/notes.txt", "data/tilewire.db", ".env"} {
		files["../clone/"+name] = ""
	}
	for _, name := range []string{"page/page_s390x.go", "page/page_test.go", "page/testdata/a.go", "node_modules/a/a.go", ".tools/a.go"} {
		files["../clone/"+name] = "package page"
	}
	files["../clone/examples/a/main.go"] = "package main"
	added, err := write(t, files, Options{CopiesOnly: true})
	var got []string
	for _, name := range slices.Sorted(maps.Keys(added)) {
		got = append(got, strings.TrimPrefix(name, ".tilewire/src/github.com/tilewire/tilewire/"))
	}
	want := []string{"LICENSE", "cmd/tilewire/main.go", "go.mod", "go.sum", "page/page.go", "page/page_s390x.go", "page/static/a/b.js", "tilewire.go"}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestNodeIsTheNewestThatEnginesAllows(t *testing.T) {
	for allowed, want := range map[string]string{
		"": "24", "*": "24", ">=14": "24", ">= 0.10.0": "24", ">=26": "26", ">24": "25", "<30": "24",
		"20": "20", "20.x": "20", "v20.11.1": "20.11.1", "=21": "21", "^18.17.0": "18", "~20.9.1": "20.9", "~20": "20",
		">=16 <21": "20", ">=16.0.0 <22.0.0": "20", ">=21 <22": "21", ">=20 <20.5": "20.4", "<=22": "22", "18 - 20": "20",
		"^18 || ^20.9 || ^22": "22", "^20.19 || >=22.12": "24", "^22 || >=26": "22", "26 || 28": "26",
	} {
		got, err := nodeVersion(t.TempDir(), &manifest{Engines: map[string]any{"node": allowed}})
		if got != want || err != nil {
			t.Errorf("%q: got %s, %v; want %s", allowed, got, err, want)
		}
	}
}
