package cli

import (
	"embed"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/alecthomas/kong"
)

//go:embed completion
var completionScripts embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `Examples:

	source <(tilewire completion bash)   in ~/.bashrc
	source <(tilewire completion zsh)    in ~/.zshrc, after compinit
	tilewire completion fish | source    in ~/.config/fish/config.fish`
}

func (c *completionCommand) Run(env *environment, line *kong.Context) error {
	script, err := template.New(c.Shell+".tmpl").Funcs(template.FuncMap{"flags": flagsOf, "summary": summary}).ParseFS(completionScripts, "completion/*")
	if err != nil {
		return err
	}
	// A game's own binary completes under its own name.
	return script.Execute(env.stdout, map[string]any{"Program": filepath.Base(os.Args[0]), "Commands": line.Model.Children})
}

// flagsOf lists what may follow a command, the --no- forms too.
func flagsOf(command *kong.Node) (flags []*kong.Flag) {
	for _, flag := range slices.Concat(command.AllFlags(true)...) {
		flags = append(flags, flag)
		if flag.Tag.Negatable != "" {
			negated := *flag.Value
			negated.Name = "no-" + flag.Name
			flags = append(flags, &kong.Flag{Value: &negated})
		}
	}
	return flags
}

// summary is a help text's first sentence, with nothing that a shell's quotes would trip over.
func summary(help string) string {
	sentence, _, _ := strings.Cut(help, ". ")
	return strings.NewReplacer("'", "’", "[", "(", "]", ")", `\`, "/").Replace(strings.TrimSuffix(sentence, "."))
}
