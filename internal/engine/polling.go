package engine

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/wire"
)

var (
	errUpgraded = errors.New("the session has left polling")
	errOverlap  = errors.New("a request overlaps another of its kind")
)

// servePoll answers a GET once there is something to send.
func (s *Session) servePoll(w http.ResponseWriter, r *http.Request) {
	frames, last, err := s.awaitFrames(r)
	if err != nil {
		if errors.Is(err, r.Context().Err()) {
			s.blame(TransportError)
		}
		s.refuseRequest(w, err)
		return
	}
	payload := buffers.Get().(*buffer)
	defer payload.free()
	var binary bool
	payload.bytes, binary = s.dialect.AppendPayload(payload.bytes, frames.bytes)
	frames.free()

	// The payload has left the backlog, so only time bounds it now.
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(s.terms.PingTimeout + flushTimeout)) // not every writer has one
	err = respond(w, payload.bytes, binary)
	if last {
		s.engine.forget(s) // before the client can ask again
	}
	_ = control.Flush() // nor can every writer flush
	if last || err != nil {
		s.Abort(TransportError)
	}
}

// awaitFrames returns the answer to a poll, and whether it ends the session.
func (s *Session) awaitFrames(r *http.Request) (frames *buffer, last bool, err error) {
	o := &s.out
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ws != nil {
		return nil, false, errUpgraded
	} else if o.poll != nil {
		return nil, false, errOverlap
	}
	wake := make(chan struct{}, 1)
	o.poll, o.release = wake, false
	defer func() { o.poll = nil }()
	for {
		switch {
		case o.ws != nil && o.probed:
			return nil, false, errUpgraded
		case o.ws != nil: // with no probe, nothing has released this poll
			return bare(typeNoop), false, nil
		case r.Context().Err() != nil:
			return nil, false, r.Context().Err()
		case o.dead:
			return bare(typeClose), true, nil
		case o.queue != nil:
			// Never with the farewell: a client would act on that first.
			frames = o.take()
			o.sent(len(frames.bytes))
			return frames, false, nil
		case o.release, o.probed && o.farewell != "":
			return bare(typeNoop), false, nil
		case o.farewell != "":
			return bare(o.farewell), true, nil
		}
		o.mu.Unlock()
		select {
		case <-wake:
		case <-r.Context().Done():
		}
		o.mu.Lock()
	}
}

func bare(kind string) *buffer {
	return &buffer{wire.AppendFrame(nil, wire.Text, kind, nil)}
}

// releasePoll ends the waiting poll, which a client needs before it upgrades.
func (s *Session) releasePoll() {
	o := &s.out
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.poll != nil {
		o.release = true
		s.wake()
	}
}

// servePost answers once every packet of the body is handled, so a client
// cannot run ahead of its rate. During an upgrade it may be one post ahead.
func (s *Session) servePost(w http.ResponseWriter, r *http.Request) {
	if err := s.readPost(w, r); err != nil {
		s.refuseRequest(w, err)
	} else {
		_ = respond(w, []byte("ok"), false) // if the client is gone, its poll tells
	}
}

// refuseRequest answers a poll or a post that has failed, and ends the session unless that has left polling.
func (s *Session) refuseRequest(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, errUpgraded):
		s.engine.cfg.Refused(refusal.LatePoll, s.Address)
	case errors.Is(err, errOverlap):
		s.accuse(TransportError, refusal.Overlap)
		s.Abort(TransportError)
	default:
		s.Abort(s.judge(err))
	}
	if errors.Is(err, wire.ErrTooLarge) {
		answer(w, tooLarge)
	} else {
		answer(w, badRequest)
	}
}

func (s *Session) readPost(w http.ResponseWriter, r *http.Request) error {
	alone := !s.posting.Swap(true)
	if alone {
		defer s.posting.Store(false)
	}
	if s.upgraded() {
		return errUpgraded
	}
	if !alone {
		return errOverlap
	}
	s.reading <- struct{}{} // it may be held for the rest of the post before
	payload, err := s.readBody(w, r)
	binary := strings.HasPrefix(r.Header.Get("Content-Type"), "application/octet-stream")
	if err == nil {
		payload, err = s.receivePayload(payload, binary, s.probed)
	}
	if err != nil || len(payload) == 0 {
		s.stopReading()
		return err
	}
	// A client that upgrades hears no heartbeat until its post is answered, so the rest is read after that.
	go func() {
		defer s.stopReading()
		if _, err := s.receivePayload(payload, binary, func() bool { return false }); err != nil {
			s.Abort(s.judge(err))
		}
	}()
	return nil
}

func (s *Session) readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(s.terms.PingTimeout + flushTimeout)) // not every writer has one
	s.setInterrupt(func() { _ = control.SetReadDeadline(time.Now()) })
	defer s.setInterrupt(nil)
	payload, err := io.ReadAll(&meteredBody{Reader: http.MaxBytesReader(w, r.Body, int64(s.terms.MessageSize)), session: s})
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, wire.ErrTooLarge
	} else if err != nil {
		return nil, err
	}
	_ = control.SetReadDeadline(time.Time{})
	return payload, nil
}

// receivePayload handles one packet, and then more until it should stop. The caller holds s.reading.
func (s *Session) receivePayload(payload []byte, binary bool, stop func() bool) (rest []byte, err error) {
	for more := true; more; more = err == nil && len(payload) > 0 && !stop() {
		var part wire.Part
		if part, payload, err = s.dialect.CutPart(payload, binary); err == nil {
			err = s.take(len(part.Data), func() error { return s.receive(part) })
		}
	}
	return payload, err
}

func (s *Session) upgraded() bool {
	s.out.mu.Lock()
	defer s.out.mu.Unlock()
	return s.out.ws != nil
}

func respond(w http.ResponseWriter, body []byte, binary bool) error {
	h := w.Header()
	h.Set("Content-Type", "text/plain; charset=UTF-8")
	if binary {
		h.Set("Content-Type", "application/octet-stream")
	}
	h.Set("Content-Length", strconv.Itoa(len(body)))
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	_, err := w.Write(body)
	return err
}
