//go:build unix

package hosted

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"go.uber.org/zap"
)

// keep waits for its input to close, which the kernel sees to however tilewire ends. It then
// removes a folder and kills its process group. A game that hangs could not do that for itself.
const keep = `trap '' HUP INT TERM; read -r _; rm -rf "$1"; kill -s KILL 0`

// group is a command and all that it starts, in a process group that cannot outlive tilewire.
type group struct {
	keeper, command *exec.Cmd
	lifeline        io.Closer
	exited          chan struct{} // the command has
	output          *output
}

func startGroup(config *Config, environment []string, folder string, log *zap.Logger) (_ *group, err error) {
	if _, err := os.Stat(cmp.Or(config.Dir, ".")); err != nil { // Start would blame the command
		return nil, fmt.Errorf("the game's folder: %w", err)
	}
	g := &group{keeper: exec.Command("/bin/sh", "-c", keep, "tilewire-keeper", folder), exited: make(chan struct{})}
	g.keeper.Env, g.keeper.SysProcAttr = []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}, &syscall.SysProcAttr{Setpgid: true}
	if g.lifeline, err = g.keeper.StdinPipe(); err != nil {
		return nil, err
	}
	if err := g.keeper.Start(); err != nil {
		return nil, fmt.Errorf("a hosted game needs a shell: %w", err)
	}

	g.command = exec.Command(config.Command[0], config.Command[1:]...)
	g.command.Dir, g.command.Env, g.command.SysProcAttr = config.Dir, environment, &syscall.SysProcAttr{Setpgid: true, Pgid: g.id()}
	g.output, err = logOutput(g.command, log)
	if err == nil {
		_, err = g.command.StdinPipe() // open and silent, as a terminal is: a game with a console may end with its input
	}
	if err == nil {
		err = g.command.Start()
	}
	if g.output.started(); err != nil {
		close(g.exited)
		g.kill()
		return nil, err
	}
	go func() {
		_ = g.command.Wait() // state has the outcome
		close(g.exited)
	}()
	return g, nil
}

// id cannot be another group's, since the keeper holds it until kill has waited for that.
func (g *group) id() int { return g.keeper.Process.Pid }

func (g *group) state() fmt.Stringer { return g.command.ProcessState }

// signal signals a member, or else all.
func (g *group) signal(pid int, signal syscall.Signal) {
	if id, err := syscall.Getpgid(pid); pid <= 0 || err != nil || id != g.id() {
		pid = -g.id()
	}
	_ = syscall.Kill(pid, signal) // it may have just ended
}

func (g *group) kill() {
	_ = errors.Join(syscall.Kill(-g.id(), syscall.SIGKILL), g.lifeline.Close(), g.keeper.Wait()) // which reports the kill
	if g.command.Process != nil {
		_ = g.command.Process.Kill() // in case it has left the group
	}
	<-g.exited
	g.output.close(time.Now().Add(exitWithin))
}
