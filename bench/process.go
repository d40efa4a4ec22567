package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tilewire/tilewire/internal/bot"
)

const serverCore, botsCore = "0", "1"

// process is a server, alone on its core.
type process struct {
	cmd               *exec.Cmd
	address, endpoint string
	admin             string // only tilewire has one
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// start returns once the server answers. Its address is added to the arguments.
func start(args ...string) *process {
	p := &process{address: freeAddress()}
	p.endpoint = must(bot.Endpoint("http://" + p.address))
	p.cmd = exec.Command("taskset", append(append([]string{"--cpu-list", serverCore}, args...), p.address)...)
	p.cmd.Stderr = os.Stderr
	check(p.cmd.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		response, err := http.Get("http://" + p.address + "/readyz")
		if err == nil {
			check(response.Body.Close())
			return p
		} else if time.Now().After(deadline) {
			p.stop()
			check(err)
		}
	}
}

func startTilewire(game string, flags ...string) *process {
	admin, data := freeAddress(), must(os.MkdirTemp(scratch, "data"))
	args := append([]string{filepath.Join(scratch, "tilewire"), "serve", "--game", game, "--data", data, "--admin", admin, "--log-level", "error"}, flags...)
	p := start(append(args, "--listen")...)
	p.admin = "http://" + admin
	return p
}

func startPeer(name string, args ...string) *process {
	return start(append([]string{"node", filepath.Join("bench", "peers", name+".mjs")}, args...)...)
}

func (p *process) stop() {
	check(p.cmd.Process.Kill())
	_ = p.cmd.Wait() // it reports the kill
}

func (p *process) proc(file string) []string {
	return strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file)))))
}

// cpu is the seconds that the server has run, in the kernel too.
func (p *process) cpu() float64 {
	const user, system, ticksPerSecond = 13, 14, 100
	stat := p.proc("stat")
	return (must(strconv.ParseFloat(stat[user], 64)) + must(strconv.ParseFloat(stat[system], 64))) / ticksPerSecond
}

func (p *process) residentKB() float64 {
	return must(strconv.ParseFloat(p.proc("statm")[1], 64)) * float64(os.Getpagesize()) / 1024
}

func (p *process) get(path string) []byte {
	response := must(http.Get(p.admin + path)) //nolint:bodyclose // the linter does not see through must
	defer response.Body.Close()
	return must(io.ReadAll(response.Body))
}

func (p *process) metric(name string) float64 {
	_, after, _ := strings.Cut(string(p.get("/metrics")), "\n"+name+" ")
	value, _, _ := strings.Cut(after, "\n")
	return must(strconv.ParseFloat(value, 64))
}
