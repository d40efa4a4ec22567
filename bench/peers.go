package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// installPeers puts one Node.js and one Bun on the PATH of all that the bench starts.
func installPeers() {
	check(os.Setenv("PATH", command("bench/install")))
	check(os.Setenv("NODE_ENV", "production"))
}

// versions names the processor, and all that is compared.
func versions() string {
	_, processor, _ := strings.Cut(string(must(os.ReadFile("/proc/cpuinfo"))), "model name\t: ")
	processor, _, _ = strings.Cut(processor, "\n")
	all := []string{processor, runtime.Version(), "Node.js " + command("node", "--version"), "Bun " + command("bun", "--version")}
	for _, name := range []string{"socket.io", "@socket.io/bun-engine", "@colyseus/core", "@colyseus/schema"} {
		var installed struct{ Version string }
		check(json.Unmarshal(must(os.ReadFile(filepath.Join("node_modules", name, "package.json"))), &installed))
		all = append(all, fmt.Sprintf("`%s` %s", name, installed.Version))
	}
	return strings.Join(all, ", ")
}

func peerScript(name string) string { return filepath.Join("bench", "peers", name+".mjs") }

func startPeer(name string, args ...string) *process {
	return start(append([]string{"node", peerScript(name)}, args...)...)
}

func startOnBun(name string, args ...string) *process {
	return start(append([]string{"bun", "--no-install", peerScript(name)}, args...)...)
}

// startHosted runs a peer under tilewire. The two share the one core.
func startHosted(name string, args ...string) *process {
	address := freeAddress()
	p := serveTilewire(address, slices.Concat([]string{"--", "node", peerScript(name)}, args, []string{address})...)
	if p.game = descendants(p.cmd.Process.Pid); len(p.game) == 0 {
		p.stop()
		log.Panic("tilewire is ready, and has started no game")
	}
	p.family = append(p.family, p.game...)
	return p
}
