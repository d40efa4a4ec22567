package server

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A loop's goroutine outlives a pause this long, so that it need not grow
	// a new stack for each event.
	loopLinger = 100 * time.Millisecond
	// A run of tasks longer than this sends what it has emitted so far.
	longTurn = 2 * time.Millisecond
)

// A Loop runs handlers and timers one at a time, as Node does, so state that
// only one loop touches needs no lock. Nothing on a loop should block.
// All that one task emits to a socket of the loop leaves in one write.
//
// An idle loop has no goroutine, and needs no closing beyond stopping its timers.
type Loop struct {
	server *Server
	wake   chan struct{}

	mu      sync.Mutex
	queue   []func()
	running bool    // the goroutine exists
	busy    bool    // it is in a turn, and will flush held
	held    []*conn // with output that waits for the turn's end
}

// NewLoop returns a loop that runs beside the others. Give each match one, with
// [Socket.MoveTo], to use every core.
func (srv *Server) NewLoop() *Loop {
	return &Loop{server: srv, wake: make(chan struct{}, 1)}
}

// Post runs fn on the loop, after what is already waiting. It is how other
// goroutines and loops reach the loop's state. It never blocks.
func (l *Loop) Post(fn func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queue = append(l.queue, fn)
	if !l.running {
		l.running = true
		go l.run()
	} else if !l.busy {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

func (l *Loop) run() {
	idle := time.NewTimer(loopLinger)
	defer idle.Stop()
	var tasks []func()
	var held []*conn
	for expired := false; ; {
		l.mu.Lock()
		tasks, l.queue = l.queue, tasks[:0]
		held, l.held = l.held, held[:0]
		l.busy = len(tasks) > 0
		l.running = l.busy || !expired
		running := l.running
		l.mu.Unlock()

		flush(held)
		switch expired = false; {
		case !running:
			return
		case len(tasks) > 0:
			l.turn(tasks)
		default:
			idle.Reset(loopLinger)
			select {
			case <-l.wake:
			case <-idle.C:
				expired = true
			}
		}
	}
}

func (l *Loop) turn(tasks []func()) {
	start := time.Now()
	for i, task := range tasks {
		if i > 0 && time.Since(start) > longTurn {
			l.mu.Lock()
			held := l.held
			l.held = nil
			l.mu.Unlock()
			flush(held)
			start = time.Now()
		}
		l.server.safely(task)
	}
	clear(tasks)
}

func (srv *Server) safely(fn func()) {
	defer srv.rescue()
	fn()
}

// flushLater flushes c at the end of the turn, or now if there is none.
func (l *Loop) flushLater(c *conn) {
	if c.held.Swap(true) {
		return
	}
	l.mu.Lock()
	busy := l.busy
	if busy {
		l.held = append(l.held, c)
	}
	l.mu.Unlock()
	if !busy {
		flush([]*conn{c})
	}
}

func flush(held []*conn) {
	for _, c := range held {
		c.held.Store(false)
		c.session.Flush()
	}
	clear(held)
}

// A Timer is a call that waits for its time.
type Timer struct {
	stopped atomic.Bool
	timer   *time.Timer
}

// Stop cancels the timer. Called on the timer's loop, it is certain: no call
// follows, even if one was due.
func (t *Timer) Stop() {
	t.stopped.Store(true)
	t.timer.Stop()
}

// After runs fn on the loop once d has passed.
func (l *Loop) After(d time.Duration, fn func()) *Timer {
	return l.schedule(d, func(*Timer) { fn() })
}

// Every runs fn on the loop each period, without drift. A loop that falls
// behind skips the calls that it missed. The period must be positive.
func (l *Loop) Every(period time.Duration, fn func()) *Timer {
	if period <= 0 {
		panic("server: Every needs a positive period")
	}
	start := time.Now()
	return l.schedule(period, func(t *Timer) {
		t.timer.Reset(period - time.Since(start)%period)
		fn()
	})
}

func (l *Loop) schedule(d time.Duration, fn func(*Timer)) *Timer {
	t := new(Timer)
	fire := func() {
		if !t.stopped.Load() && !l.server.stopped.Load() {
			fn(t)
		}
	}
	l.mu.Lock() // Post then waits until t.timer is set
	defer l.mu.Unlock()
	t.timer = time.AfterFunc(d, func() { l.Post(fire) })
	return t
}
