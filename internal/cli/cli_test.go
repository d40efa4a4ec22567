package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tilewire/tilewire/internal/node"
)

var defaultDictionary, _ = os.ReadFile("../../network.json")

// outcome is what a command printed, with its error as Main would print it.
type outcome struct{ stdout, stderr, fault string }

func runLine(t *testing.T, p node.Program, line string) (o outcome) {
	t.Helper()
	var stdout, stderr strings.Builder
	p.Dictionary = defaultDictionary
	if err := Run(t.Context(), p, strings.Fields(line), &stdout, &stderr); err != nil {
		o.fault = err.Error()
	}
	o.stdout, o.stderr = stdout.String(), stderr.String()
	return o
}

// inFolderWith makes a folder of files the working directory.
func inFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestHelpAndVersionAnswerWithoutExiting(t *testing.T) {
	for line, want := range map[string]string{
		"":             `(?s)Examples:.*tilewire serve.*Commands:`,
		"--help":       `(?s)Examples:.*tilewire serve.*Commands:`,
		"serve --help": `(?s)Examples:.*--listen=HOST:PORT.*Default:\s+localhost:3000.*--max-lag=1s`,
		"help serve":   `(?s)--shard-by=NAME[^-]*Only\s+for\s+a\s+hosted\s+game\..*--data=DIR[^-]*a\s+tile\s+world\s+or\s+room\s+types\.\s+Default:`,
		"help replay":  `--tick=N[^-]*--step=N`,
		"check -h":     `Examples:\s+tilewire check my-game`,
		"help check":   `Examples:\s+tilewire check my-game`,
		"version":      `^tilewire \S+ go\S+ \w+/\w+\n$`,
		"--version":    `^tilewire \S+ go\S+ \w+/\w+\n$`,
	} {
		if got := runLine(t, node.Program{}, line); got.fault != "" || !regexp.MustCompile(want).MatchString(got.stdout) {
			t.Errorf("%q: got %+v, want %s", line, got, want)
		}
	}
}

func TestABadCommandLineIsExplained(t *testing.T) {
	for line, want := range map[string]string{
		"sevre":                 `did you mean "serve"?`,
		"serve --rom-size 4":    `did you mean "--room-size"?`,
		"serve --room-size -1":  "--room-size must be a whole number, 1 or more, not -1",
		"serve --max-nesting 0": "--max-nesting must be a whole number from 1 to 1000, not 0",
		"serve --watch":         "--watch needs --game",
		"serve --game absent":   "the game folder: open absent: ",
		"completion csh":        `must be one of "bash","zsh","fish"`,
	} {
		if got := runLine(t, node.Program{}, line); !strings.Contains(got.fault, want) {
			t.Errorf("%q: got %+v, want %s", line, got, want)
		}
	}
}

func TestBashCompletes(t *testing.T) {
	script := runLine(t, node.Program{}, "completion bash").stdout
	for typed, want := range map[string]string{
		"ch":                 "check",
		"serve --room":       "--room-size",
		"serve --no-":        "--no-guests",
		"serve --room-size ": "",
		"serve --game ":      "-o dirnames",
		"serve --game = my":  "-o dirnames",
		"check --json ":      "-o default",
		"check a --coll":     "--collision-layer --collision-property --collision-tiles --collision-shapes",
		"completion f":       "fish",
		"dep":                "deploy",
		"deploy --c":         "--cluster --copies-only",
		"deploy --source ":   "-o dirnames",
	} {
		const tab = `compopt() { printf '%s' "$*"; }
			COMP_WORDS=("$0" "$@") COMP_CWORD=$#
			"_complete_$0" "$0" "${COMP_WORDS[$#]}" "${COMP_WORDS[$#-1]}"
			printf '%s' "${COMPREPLY[*]}"`
		args := append([]string{"-c", script + tab, filepath.Base(os.Args[0])}, strings.Split(typed, " ")...)
		if got, err := exec.Command("bash", args...).CombinedOutput(); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestZshAndFishScriptsDescribeFlags(t *testing.T) {
	for shell, want := range map[string]string{"zsh": `'--game=[The game folder]:value:_files -/'`, "fish": `-l room-size -d 'How many players`} {
		if got := runLine(t, node.Program{}, "completion "+shell); !strings.Contains(got.stdout, want) {
			t.Errorf("%s: got %+v, want %s", shell, got, want)
		}
	}
}
