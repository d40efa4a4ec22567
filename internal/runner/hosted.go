package runner

import (
	"context"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

// Host is a kind of room that runs by itself. It takes no turns, seats no characters and stores nothing.
type Host interface {
	// Start does not block. The process calls flush after each batch of frames, and must end at once if ctx does.
	Start(ctx context.Context, id storage.RoomID, flush func()) Process
}

// Process is a Host's room. None of its methods blocks.
type Process interface {
	// Attach gives it a stream.
	Attach(l *link.Link)
	// Idle reports whether it should be closed for want of use.
	Idle() bool
	Inspect(q inspect.Question) Report
	// Stop asks it to end in order. The channel closes when it has, and has dismissed its links.
	Stop() <-chan struct{}
}

// hostedRoom runs a Host's process for as long as this node owns the room. A process cannot be
// held as a tick can, so it goes on while the node is unsure, and is ended once the room is lost.
type hostedRoom struct {
	*room
	process Process
	late    []*link.Link // came while it was stopping, and are sent on once the room is released
}

func (r *hostedRoom) run() { r.end(r.live()) }

func (r *hostedRoom) live() error {
	if _, err := r.claim(); err != nil {
		return err
	}
	r.process = r.Host.Start(r.ctx, r.id, r.Flush)
	for !r.handingOver && r.ctx.Err() == nil {
		select {
		case <-r.ctx.Done():
		case <-r.mail:
			r.openMail()
		case <-r.beats:
			r.handingOver = r.Permit() == HandOver || r.process.Idle()
		}
	}
	r.handingOver = true
	for stopped := r.process.Stop(); ; {
		select {
		case <-r.mail:
			r.openMail()
		case <-stopped:
			if r.ctx.Err() != nil {
				return context.Cause(r.ctx)
			}
			return r.release()
		}
	}
}

func (r *hostedRoom) attach(l *link.Link) {
	if r.handingOver {
		r.late = append(r.late, l)
	} else {
		r.process.Attach(l)
	}
}

func (r *hostedRoom) inspect(q inspect.Question) Report { return r.process.Inspect(q) }

func (r *hostedRoom) dismissAll(why link.Dismissal) {
	for _, l := range r.late {
		l.Dismiss(why)
	}
}

func (*hostedRoom) supervise(Permit) {}
func (*hostedRoom) unsaved() bool    { return false }
