package hosted

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/engine"
)

const (
	remindAfter = 5 * time.Second // of a start, before the log says what it lacks
	exitWithin  = time.Second     // for a command to follow the game that it ran, and for its last output
)

// stopSignal is the one that a game has a handler for: SIGTERM, or else SIGINT. It is 0 if it has neither.
type stopSignal = int32

// hello is what a process says once it listens with Socket.IO.
type hello struct {
	PID     int
	Path    string // of its HTTP server's socket
	Secure  bool
	Handles stopSignal
	Unmet   []string // what it asks of the engine in vain
	Data    []string // the JSON files that it has loaded
}

// process is one run of the game's command, with all that this starts.
type process struct {
	config   *Config
	log      *zap.Logger
	folder   string // private; has the script and the sockets
	header   string // the secret name under which it is told of a Visit
	group    *group
	listener net.Listener
	web      *http.Transport
	reading  sync.WaitGroup

	pipe    net.Conn // set before the first hello
	hello   atomic.Pointer[hello]
	hellos  chan hello
	handles atomic.Int32  // its stopSignal
	ended   chan struct{} // the game or the command has
	fault   error         // why the pipe failed; set before ended is closed

	labels labeller                 // the copy's lock guards it
	syncs  map[uint32]chan struct{} // and this

	waited, idled time.Duration // while it starts
	cpu           float64
}

// startProcess runs the command. It calls receive with each batch, on one goroutine.
func startProcess(config *Config, first bool, log *zap.Logger, receive func(*process, []byte) error) (_ *process, err error) {
	p := &process{config: config, log: log, hellos: make(chan hello, 1), ended: make(chan struct{}), syncs: map[uint32]chan struct{}{}}
	p.web = p.newTransport()
	if p.folder, err = os.MkdirTemp("", "tilewire-"); err != nil {
		return nil, fmt.Errorf("a hosted game needs a temporary folder: %w", err)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(p.folder))
		}
	}()
	environment, err := p.preload(first)
	if err != nil {
		return nil, err
	}
	if p.listener, err = net.Listen("unix", filepath.Join(p.folder, "pipe")); err != nil {
		return nil, fmt.Errorf("%w; is TMPDIR too long for a socket's path?", err)
	}
	if p.group, err = startGroup(config, environment, p.folder, log); err != nil {
		return nil, errors.Join(err, p.listener.Close())
	}
	p.reading.Go(func() { p.serve(receive) })
	return p, nil
}

// serve reads the pipe of the first program that opens one.
func (p *process) serve(receive func(*process, []byte) error) {
	defer close(p.ended)
	go func() {
		<-p.group.exited
		_ = p.listener.Close() // close does too
	}()
	conn, err := p.listener.Accept()
	if err != nil {
		return
	}
	p.pipe = engine.Direct(conn.(*net.UnixConn))
	defer p.pipe.Close()
	go p.refuseOthers()
	go func() {
		<-p.group.exited
		_ = p.pipe.SetDeadline(time.Now().Add(exitWithin)) // in case the game has outlived its command
	}()
	if err := readBatches(p.pipe, func(batch []byte) error { return receive(p, batch) }); errors.Is(err, errGarbled) {
		p.fault = err
	}
}

func (p *process) refuseOthers() {
	for conn, err := p.listener.Accept(); err == nil; conn, err = p.listener.Accept() {
		p.log.Error("the command has started a second Socket.IO server, which gets no clients; for several, use --shard-by or --room-size")
		_ = conn.Close() // nothing was sent
	}
}

func (p *process) greet(payload []byte) error {
	var h hello
	if err := json.Unmarshal(payload, &h); err != nil {
		return errGarbled
	}
	p.hello.Store(&h)
	p.handles.Store(h.Handles)
	select {
	case p.hellos <- h:
	default:
	}
	return nil
}

// checkStart is called each second until the process is ready. Seconds in which it is busy, as with a build, are not held against it.
func (p *process) checkStart() error {
	const busy = 0.1 // of a core
	cpu := groupCPUSeconds(p.group.id())
	if used := cpu - p.cpu; used < busy && used >= 0 {
		p.idled += time.Second
	}
	p.cpu, p.waited = cpu, p.waited+time.Second
	if p.idled >= p.config.StartTimeout {
		return fmt.Errorf("after %v, %s; if it needs longer, raise --start-timeout", p.waited, p.lack())
	}
	if p.waited%(6*remindAfter) == remindAfter {
		p.log.Warn("still waiting: " + p.lack())
	}
	return nil
}

// reached reports whether the preloaded script has marked a step of the start.
func (p *process) reached(step string) bool {
	_, err := os.Stat(filepath.Join(p.folder, step))
	return err == nil
}

// lack says what keeps a running process from being ready.
func (p *process) lack() string {
	switch {
	case p.reached("attached"):
		return "the game has loaded socket.io, but its HTTP server has not called listen"
	case p.reached("listened"):
		return "the game listens, but has not loaded socket.io and attached it to its HTTP server"
	}
	return "the game has neither loaded socket.io nor listened, which it must do in Node, on the main thread"
}

func (p *process) whyEnded() error {
	if p.fault != nil {
		return p.fault
	}
	how := "the game's process has ended"
	select {
	case <-p.group.exited:
		how = fmt.Sprintf("%s has ended with %v", p.config.Command[0], p.group.state())
	case <-time.After(exitWithin):
	}
	switch {
	case p.hello.Load() != nil:
		return errors.New(how)
	case p.reached("attached"):
		how += " after it loaded socket.io, and before it listened"
	case p.reached("listened"):
		how += " after it listened, and before it attached socket.io"
	default:
		how += " before it attached socket.io or listened"
	}
	return errors.New(how + "; any output of it is above")
}

// terminate signals the game alone, since a program such as npm would pass on a second signal.
func (p *process) terminate() {
	var pid int
	if h := p.hello.Load(); h != nil {
		pid = h.PID
	}
	p.group.signal(pid, cmp.Or(syscall.Signal(p.handles.Load()), syscall.SIGTERM))
}

// await reports whether the game has ended within some time.
func (p *process) await(ctx context.Context, limit time.Duration) bool {
	select {
	case <-p.ended:
		return true
	case <-time.After(limit):
	case <-ctx.Done():
	}
	return false
}

// close kills all that is left, and returns when its last messages and output have been passed on.
func (p *process) close() {
	p.group.kill()
	p.reading.Wait()
	p.web.CloseIdleConnections()
	if err := os.RemoveAll(p.folder); err != nil {
		p.log.Warn("a temporary folder is left", zap.Error(err))
	}
}
