package cli

import (
	"fmt"
	"os"

	"github.com/tilewire/tilewire/internal/deploy"
	"github.com/tilewire/tilewire/internal/node"
	"github.com/tilewire/tilewire/internal/settings"
)

// recognize says what a folder holds, unless the program has a game's own code: it may then be what the folder builds.
func recognize(p node.Program, dir string) deploy.Folder {
	if p.Files != nil || p.Rules != nil || p.Realm != nil || p.Rooms != nil || p.Accounts != nil || p.Events != nil || p.Handler != nil {
		return deploy.Folder{}
	}
	return deploy.Recognize(dir)
}

// insteadOfDemo says how to run the game in the working directory. It is empty if there is none.
func insteadOfDemo(p node.Program) string {
	folder := recognize(p, ".")
	if folder.Kind == deploy.NodeProject || folder.Kind == deploy.GoModule {
		return "run `" + folder.Serve + "`"
	}
	if _, err := os.Stat(settings.FileName); err == nil || folder.Maps {
		return "add --game ."
	}
	return ""
}

// otherKind refuses a folder that is taken for a tile world's, and holds another kind of game.
func otherKind(p node.Program, dir string) error {
	folder := recognize(p, dir)
	if dir == "." {
		dir = "this folder"
	}
	switch {
	case folder.Maps || folder.Serve == "":
		return nil
	case folder.Kind == deploy.NodeProject:
		return fmt.Errorf("%s holds a Node server, and no maps: there, host it with `%s`", dir, folder.Serve)
	case folder.Check != "":
		return fmt.Errorf("%s holds room types, and no maps: there, run `%s` or `%s`", dir, folder.Serve, folder.Check)
	default:
		return fmt.Errorf("%s holds a Go program, and no maps: there, run `%s`", dir, folder.Serve)
	}
}
