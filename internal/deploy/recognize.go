package deploy

import (
	"strings"

	"github.com/tilewire/tilewire/internal/scaffold"
)

// Folder is what a folder holds, and how that is run without Docker.
type Folder struct {
	Kind  Kind
	Maps  bool
	Serve string // the command, to be typed in the folder
	Check string // the same, for room types alone
}

// Recognize is for advice, so a folder that is unreadable or could be two kinds has no Kind and no commands.
func Recognize(dir string) Folder {
	unknown := Folder{Maps: hasMaps(dir)}
	module, _ := readGoMod(dir)
	kind, err := findKind(Options{Dir: dir})
	if err != nil || module != nil && module.Module.Mod.Path == scaffold.ModulePath { // tilewire's own tests depend on socket.io
		return unknown
	}
	found := Folder{Kind: kind, Maps: unknown.Maps}
	switch kind {
	case GameFolder:
		found.Serve = "tilewire serve --game ."
	case NodeProject:
		found.Serve = "tilewire serve -- " + nodeCommand(dir)
	case GoModule:
		main, err := findMain(dir, module.Module.Mod.Path, "")
		switch run := "go run " + main.dir; {
		case err != nil:
			return unknown
		case main.standalone:
			found.Serve = run
		case main.roomTypes:
			found.Serve, found.Check = run+" serve", run+" check ."
		case found.Maps:
			found.Serve = run + " serve --game ."
		default:
			found.Serve = run + " serve"
		}
	}
	return found
}

// nodeCommand is for a folder whose package.json has been read before.
func nodeCommand(dir string) string {
	manager := "npm"
	project, _ := readManifest(dir)
	if build, err := planNpm(dir, project); err == nil {
		manager = build.Manager
	}
	if command := project.startCommand(dir, manager); command != nil {
		return strings.Join(command, " ")
	}
	return "node FILE"
}
