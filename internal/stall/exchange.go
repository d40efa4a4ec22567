package stall

import (
	"errors"
	"net/http"
	"os"
	"sync"
	"time"
)

// An exchange is one request and its response, and is the handler's writer.
// It keeps time with timers, so that a server's or a handler's own deadlines still hold.
type exchange struct {
	http.ResponseWriter
	request              *http.Request
	guard                Guard
	fullDuplex, hijacked bool

	mu               sync.Mutex
	reading, writing stopwatch
	release          func() // set once Admit has agreed
	closed, ended    bool
}

// A stopwatch adds up the waits for the client in one direction, since its last progress.
type stopwatch struct {
	unlimited bool
	moved     int           // bytes
	waited    time.Duration // in calls that have returned
	since     time.Time     // when the call under way began, or zero
	alarm     *time.Timer
}

func (x *exchange) control() *http.ResponseController {
	return http.NewResponseController(x.ResponseWriter)
}

// await runs a call that may block on the client.
func (x *exchange) await(w *stopwatch, call func() (int, error)) (int, error) {
	x.begin(w)
	n, err := call()
	x.mu.Lock()
	defer x.mu.Unlock()
	if w.since.IsZero() {
		return n, err
	}
	w.alarm.Stop()
	w.waited, w.since = w.waited+time.Since(w.since), time.Time{}
	if w.waited >= slowAfter && errors.Is(err, os.ErrDeadlineExceeded) && !x.closed && !x.ended {
		x.stalled() // another deadline came before ours
	}
	if w.moved += n; w.moved >= progress {
		w.moved, w.waited = 0, 0
	}
	return n, err
}

func (x *exchange) begin(w *stopwatch) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if w.unlimited || x.closed || x.ended {
		return
	}
	w.since = time.Now()
	if w.alarm == nil {
		w.alarm = time.AfterFunc(slowAfter-w.waited, func() { x.check(w) })
	} else {
		w.alarm.Reset(slowAfter - w.waited)
	}
}

// check acts on a call that is still blocked when its alarm rings.
func (x *exchange) check(w *stopwatch) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if w.since.IsZero() || x.closed || x.ended {
		return
	}
	switch waited := w.waited + time.Since(w.since); {
	case waited < slowAfter: // the alarm of an earlier call
	case waited >= stalledAfter:
		x.stalled()
	case x.admitted():
		w.alarm.Reset(stalledAfter - waited)
	default:
		x.close()
	}
}

func (x *exchange) admitted() bool {
	if x.release == nil && x.guard.Admit != nil {
		x.release = x.guard.Admit(x.request)
		return x.release != nil
	}
	return true
}

func (x *exchange) stalled() {
	x.guard.Stalled(x.request)
	x.close()
}

// close fails every read and write, after which net/http hangs up.
func (x *exchange) close() {
	past := time.Unix(1, 0)
	_, _ = x.control().SetWriteDeadline(past), x.control().SetReadDeadline(past) // a wrapper may hide them
	x.closed = true
}

// end stops the guarding. After it, no timer touches the writer.
func (x *exchange) end() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.ended = true
	for _, alarm := range []*time.Timer{x.reading.alarm, x.writing.alarm} {
		if alarm != nil {
			alarm.Stop()
		}
	}
	if x.release != nil {
		x.release()
		x.release = nil
	}
}
