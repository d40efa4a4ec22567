package hosted

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

const (
	// The wait before a restart doubles from the first to the last, until a process has run for steadyAfter.
	firstBackoff = 250 * time.Millisecond
	lastBackoff  = 15 * time.Second
	steadyAfter  = 30 * time.Second

	hungAfter = 5 // seconds without vitals, which are due each second
)

var errStopped = errors.New("the copy has stopped")

// Copy is one room of a game. It keeps a process running, and passes its connections to and from that.
type Copy struct {
	game    *Game
	id      storage.RoomID
	log     *zap.Logger
	flush   func()
	news    *link.News
	restart chan struct{}
	stop    chan struct{}
	stopped chan struct{}

	mu         sync.Mutex
	process    *process      // nil unless one is ready
	changed    chan struct{} // closed and replaced when process is set
	status     inspect.Process
	cpuBefore  float64 // of the processes that have ended
	silent     int     // seconds since the last vitals
	guests     map[uint32]*guest
	lastNumber uint32 // of a guest or a sync
	orders     []byte // for the process, besides what guests send
	visits     int    // HTTP requests under way
	usedAt     time.Time
	bytesSent  int64
}

func newCopy(g *Game, id storage.RoomID, flush func()) *Copy {
	return &Copy{
		game: g, id: id, log: g.config.Log.With(zap.Int("copy", id.Instance)), flush: flush, news: link.NewNews(),
		restart: make(chan struct{}, 1), stop: make(chan struct{}), stopped: make(chan struct{}), changed: make(chan struct{}),
		guests: map[uint32]*guest{}, usedAt: time.Now(), status: inspect.Process{State: inspect.Starting},
	}
}

// Stop implements runner.Process.
func (c *Copy) Stop() <-chan struct{} {
	close(c.stop)
	return c.stopped
}

// Idle implements runner.Process.
func (c *Copy) Idle() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.guests)+c.visits > 0 {
		c.usedAt = time.Now()
		return false
	}
	return c.id != First && time.Since(c.usedAt) >= c.game.config.Linger
}

func (c *Copy) running() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.process != nil
}

// live runs one process after another, until the copy is stopped or ctx ends.
func (c *Copy) live(ctx context.Context) {
	pumping, stopPump := context.WithCancel(ctx)
	var pump sync.WaitGroup
	pump.Go(func() { c.pump(pumping) })
	defer c.dismissAll()
	defer pump.Wait()
	defer stopPump()

	for backoff := firstBackoff; ; {
		began := time.Now()
		err := c.runProcess(ctx)
		if errors.Is(err, errStopped) || ctx.Err() != nil {
			return
		}
		if err == nil || time.Since(began) >= steadyAfter {
			backoff = firstBackoff
		}
		if err == nil {
			continue
		}
		if !c.game.config.Patient && c.game.reportStart(err) {
			c.log.Error("the game did not start", zap.Error(err)) // a node that awaits it ends, so no restart is promised
		} else {
			c.log.Error("the game is not running", zap.Error(err), zap.Duration("restart in", backoff))
		}
		c.setState(inspect.Crashed)
		select {
		case <-time.After(backoff):
			backoff = min(2*backoff, lastBackoff)
		case <-c.restart:
		case <-c.stop:
			return
		case <-ctx.Done():
			return
		}
		c.mu.Lock()
		c.status.Restarts++
		c.mu.Unlock()
	}
}

// runProcess returns nil if it ended the process for a restart.
func (c *Copy) runProcess(ctx context.Context) error {
	c.setState(inspect.Starting)
	p, err := startProcess(&c.game.config, c.id == First, c.log, c.receive)
	if err != nil {
		return err
	}
	defer c.retire(p)

	seconds := time.NewTicker(time.Second) // counted, so that a pause of this process is not taken for the game's
	defer seconds.Stop()
	for {
		select {
		case h := <-p.hellos:
			c.use(p, h)
			c.game.greeted(h)
		case <-seconds.C:
			if err := c.check(p); err != nil {
				return err
			}
		case <-p.ended:
			return p.whyEnded()
		case <-c.restart:
			c.drain(ctx, p)
			return nil
		case <-c.stop:
			c.drain(ctx, p)
			return errStopped
		case <-ctx.Done():
			return errStopped
		}
	}
}

func (c *Copy) setState(state inspect.ProcessState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.State = state
}

func (c *Copy) use(p *process, h hello) {
	c.log.Info("the game is running", zap.Int("pid", h.PID))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.process, c.status.State, c.status.PID, c.silent = p, inspect.Running, h.PID, 0
	close(c.changed)
	c.changed = make(chan struct{})
}

// awaitProcess returns the process once one is ready.
func (c *Copy) awaitProcess(ctx context.Context) (*process, error) {
	for {
		c.mu.Lock()
		p, changed, stopping := c.process, c.changed, c.status.State == inspect.Stopping
		c.mu.Unlock()
		if p != nil && !stopping {
			return p, nil
		}
		select {
		case <-changed:
		case <-c.stop:
			return nil, ErrMoved
		case <-c.stopped:
			return nil, ErrMoved
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// check is called each second. It fails for a process that is taking too long to start.
func (c *Copy) check(p *process) error {
	if !c.running() {
		return p.checkStart()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.silent++; c.silent == hungAfter {
		c.status.State = inspect.Hung
		c.log.Error(fmt.Sprintf("the game hangs: its event loop has not turned for %d seconds", hungAfter),
			zap.Int("pid", c.status.PID), zap.Int("connections", len(c.guests)))
	}
	if c.silent >= hungAfter { // so that an operator can tell one that spins from one that is blocked
		c.status.CPUSeconds = max(c.status.CPUSeconds, c.cpuBefore+cpuSeconds(c.status.PID))
		c.status.LoopDelayMicros = (time.Duration(c.silent) * time.Second).Microseconds()
	}
	return nil
}

// noteVitals needs the lock.
func (c *Copy) noteVitals(v vitals) {
	if c.status.State == inspect.Hung {
		c.status.State = inspect.Running
		c.log.Info("the game runs again", zap.Duration("after", time.Duration(c.silent)*time.Second))
	}
	c.silent = 0
	c.status.CPUSeconds = max(c.status.CPUSeconds, c.cpuBefore+float64(v.CPU)/1e6)
	c.status.MemoryBytes, c.status.LoopDelayMicros = v.Memory, v.LoopDelay
}

// drain ends a process in order. A game that handles a signal to stop gets it while it still has its
// clients, to whom it may have something to say. Any other first sees them disconnect.
func (c *Copy) drain(ctx context.Context, p *process) {
	c.setState(inspect.Stopping)
	limit := c.game.config.StopTimeout
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	const lastWords = 500 * time.Millisecond // for what disconnect handlers start, such as a save
	if p.handles.Load() != 0 {
		p.terminate()
		p.await(ctx, limit/3)
		c.disconnectAll(engine.ShuttingDown)
	} else {
		if c.disconnectAll(engine.ShuttingDown) > 0 {
			heard, cancel := context.WithTimeout(ctx, limit/3)
			defer cancel()
			_ = c.sync(heard, p) // a game that hangs gets its signal all the same
			p.await(ctx, lastWords)
		}
		p.terminate()
	}
	if !p.await(ctx, limit) && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		c.log.Warn("the game has not ended within --stop-timeout, and is killed")
	}
}

// retire kills what is left of a process, and ends the connections that it had.
func (c *Copy) retire(p *process) {
	p.close()
	c.mu.Lock()
	c.process, c.cpuBefore = nil, c.status.CPUSeconds
	c.status.PID, c.status.MemoryBytes, c.status.LoopDelayMicros = 0, 0, 0
	for _, g := range c.guests {
		if g.opened {
			c.end(g)
		}
	}
	c.mu.Unlock()
	c.flush()
}
