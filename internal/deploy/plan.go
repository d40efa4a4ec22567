package deploy

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// plan is what the templates are filled from.
type plan struct {
	Cluster bool
	Name    string // of the Compose project, if the folder's own cannot be one

	Hosted     bool     // tilewire runs a Node server
	Standalone bool     // the program is on package server alone, so it has none of tilewire's commands or settings
	RoomTypes  bool     // the program has its own
	Maps       bool     // the folder is the game that tilewire serves
	Command    []string // the image's CMD

	Npm    *npmBuild // nil if Node has nothing to install or build
	Go     *goBuild  // nil if the program is a copied binary
	Binary *binary   // nil if it is compiled

	copies map[string][]byte // the files of CopiesFolder
	found  []string
}

// makePlan reads the folder, and writes nothing.
func makePlan(o Options) (*plan, error) {
	kind, err := findKind(o)
	switch {
	case err != nil:
		return nil, err
	case o.Source != "" && o.Binary != "":
		return nil, errors.New("give --source or --binary, not both")
	case kind == GoModule && o.Binary != "":
		return nil, errors.New("--binary is not for a Go module, which is compiled in its image")
	case kind != GoModule && o.Main != "":
		return nil, errors.New("--main is for a Go module")
	}
	p := &plan{Cluster: o.Cluster, Name: projectName(o.Dir)}
	switch kind {
	case NodeProject:
		err = p.hostNode(o)
	case GameFolder:
		err = p.serveFolder(o)
	case GoModule:
		err = p.compileModule(o)
	}
	if err == nil && kind != GoModule {
		err = p.bringTilewire(o)
	}
	if p.Npm != nil && p.Npm.Build && exists(o.Dir, ".env.production") {
		p.say("The build will not see .env.production. If that holds no secret, add !.env.production to the ignore file.")
	}
	return p, err
}

func (p *plan) say(format string, args ...any) {
	p.found = append(p.found, fmt.Sprintf(format, args...))
}

func (p *plan) hostNode(o Options) error {
	project, err := readManifest(o.Dir)
	if err != nil {
		return err
	}
	if p.Npm, err = planNpm(o.Dir, project); err != nil {
		return err
	}
	command := o.Command
	if len(command) == 0 {
		if command = project.startCommand(o.Dir, p.Npm.Manager); command == nil {
			return errors.New("there is no start script, server.js or main file; give the server's command, as in: tilewire deploy -- node src/app.js")
		}
	}
	if strings.HasPrefix(command[0], "-") {
		return errNoArguments
	}
	p.Hosted, p.Command = true, append([]string{"serve", "--"}, command...)
	p.Npm.EnvFile = strings.Contains(strings.Join(command, " "), ".env") || project.scriptsMention(".env")
	p.say("This is a hosted game: a Node server, which tilewire will start with: %s", strings.Join(command, " "))
	p.say("Its image has %s.", p.Npm)
	return nil
}

var errNoArguments = errors.New("after -- comes a Node server's command, or the arguments of a Go program on package server alone; " +
	"tilewire's own settings go in tilewire.toml or .env")

func (p *plan) serveFolder(o Options) error {
	switch {
	case len(o.Command) > 0:
		return errNoArguments
	case !hasMaps(o.Dir):
		return fmt.Errorf("%s has no Tiled map under maps/", o.Dir)
	}
	p.Maps, p.Command = true, []string{"serve"}
	p.say("This is a tile world's game folder.")
	return p.buildClient(o.Dir)
}

func (p *plan) compileModule(o Options) error {
	module, err := readGoMod(o.Dir)
	if err != nil {
		return err
	}
	if !usesTilewire(module) {
		return fmt.Errorf("%s has no go.mod that requires tilewire", o.Dir)
	}
	main, err := findMain(o.Dir, module.Module.Mod.Path, o.Main)
	switch {
	case err != nil:
		return err
	case main.standalone && o.Cluster:
		return fmt.Errorf("--cluster: the program in %s is on package server alone, so its state is in one process's memory", main.dir)
	case main.standalone:
		p.Standalone, p.Command = true, o.Command
		p.say("This is a Go module, whose program in %s is on package server alone.", main.dir)
		p.say("It must listen on :3000, and not on localhost. PORT is 3000, and its arguments are the Dockerfile's CMD.")
	case len(o.Command) > 0:
		return errNoArguments
	case main.roomTypes: // the build runs no check, since setting them up may need the game's secrets and services
		p.RoomTypes, p.Command = true, []string{"serve"}
		p.say("This is a Go module, whose program in %s is tilewire with the game's own room types.", main.dir)
		p.say("It runs in a copy of this folder.")
	default:
		p.Maps, p.Command = hasMaps(o.Dir), []string{"serve"}
		p.say("This is a Go module, whose program in %s is tilewire with the game's own code.", main.dir)
		if !p.Maps {
			p.say("It has no maps/, so it runs the game that it embeds.")
		}
	}
	if err := p.buildClient(o.Dir); err != nil {
		return err
	}
	p.Go = &goBuild{Version: goVersion(module), Dir: "/game", Main: main.dir}
	return p.bringReplacements(o, module)
}

// buildClient runs Node in the image of a game whose server is not Node's, if its page needs that.
func (p *plan) buildClient(dir string) error {
	project, err := readManifest(dir)
	if err != nil || project == nil {
		return err
	}
	if project.Scripts["build"] == "" && !project.needs("socket.io-client") && !project.needs("socket.io") {
		return nil
	}
	if p.Npm, err = planNpm(dir, project); err == nil {
		p.say("Its client is built with %s.", p.Npm)
	}
	return err
}

var inProjectName = regexp.MustCompile(`[a-zA-Z0-9]`)

// projectName is empty unless Compose would refuse the folder's name.
func projectName(dir string) string {
	if dir, err := filepath.Abs(dir); err == nil && inProjectName.MatchString(filepath.Base(dir)) {
		return ""
	}
	return "game"
}
