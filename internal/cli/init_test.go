package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/tilewire/tilewire/internal/node"
)

func TestInitWritesAGameWithNoFaultOrWarning(t *testing.T) {
	inFolderWith(t, map[string]string{"Ada's/notes.txt": ""})
	if got := runLine(t, node.Program{}, "init Ada's"); got.fault != "" || !strings.Contains(got.stdout, `cd 'Ada'\''s'`) {
		t.Fatalf("got %+v", got)
	}
	if got, want := runLine(t, node.Program{}, "check Ada's"), (outcome{stdout: "meadow: 24×16, 125 blocked\nno faults\n"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestInitWritesNothingWhenItRefuses(t *testing.T) {
	inFolderWith(t, map[string]string{"game/resources.json": "mine", "other/go.mod": "module other\ngo 1.26"})
	for line, want := range map[string]string{
		"game":                       "nothing was written: game already has resources.json",
		"game/resources.json":        "nothing was written: ",
		"new --go":                   "--go needs --source DIR",
		"new --source other":         "--source is for the module that --go or --rooms adds",
		"new --rooms":                "--rooms needs --source DIR",
		"new --rooms --source other": "--source: other is not tilewire's source",
		"new --go --source other":    "--source: other is not tilewire's source, which is a clone or an unpacked release archive: its go.mod is not that of",
		"new --go --source absent":   "--source: absent is not tilewire's source, which is a clone or an unpacked release archive: open ",
	} {
		if got := runLine(t, node.Program{}, "init "+line); !strings.HasPrefix(got.fault, want) {
			t.Errorf("%s: got %+v, want %s", line, got, want)
		}
	}
	files, _ := filepath.Glob("*/*")
	if kept, _ := os.ReadFile("game/resources.json"); len(files) != 2 || string(kept) != "mine" {
		t.Errorf("there are %q, and resources.json holds %q", files, kept)
	}
}

func TestInitNamesTheModuleAfterAnyFolder(t *testing.T) {
	inFolderWith(t, map[string]string{"clone/go.mod": "module " + modulePath + "\ngo 1.26", "clone/go.sum": ""})
	for dir, want := range map[string]string{"My_Game!": "example.com/my-game", "游戏": "example.com/game"} {
		got := runLine(t, node.Program{}, "init --go --source clone "+dir)
		if text, _ := os.ReadFile(filepath.Join(dir, "go.mod")); modfile.ModulePath(text) != want {
			t.Errorf("%s: got %+v and %s, want %s", dir, got, text, want)
		}
	}
}

func TestInitKeepsTheDatabaseOutOfGit(t *testing.T) {
	inFolderWith(t, map[string]string{"old/.gitignore": "mine"})
	for dir, want := range map[string]string{"old": "mine", "new": "/data/\n"} {
		got := runLine(t, node.Program{}, "init "+dir)
		if text, _ := os.ReadFile(filepath.Join(dir, ".gitignore")); got.fault != "" || string(text) != want {
			t.Errorf("%s: got %+v and %q, want %q", dir, got, text, want)
		}
	}
}
