package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

const modulePath = "github.com/tilewire/tilewire"

type versionCommand struct{}

func (versionCommand) Run(env *environment) error {
	_, err := fmt.Fprintln(env.stdout, version())
	return err
}

// version is that of tilewire, also inside a game's own binary.
func version() string {
	number := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == modulePath && module.Replace == nil && module.Version != "" {
				number = module.Version
			}
		}
	}
	return fmt.Sprintf("tilewire %s %s %s/%s", number, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
