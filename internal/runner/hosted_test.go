package runner_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/runner/testdata/tally"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/memstore"
)

// process is a host with one room, which takes its time to stop.
type process struct {
	link.Client
	ctx                 context.Context
	idle, asked         atomic.Bool
	attached, dismissed atomic.Int64
	stopped             chan struct{}
}

func (p *process) Start(ctx context.Context, _ storage.RoomID, _ func()) runner.Process {
	p.ctx = ctx
	return p
}

func (p *process) Attach(*link.Link)                    { p.attached.Add(1) }
func (p *process) Dismiss(*link.Link, link.Dismissal)   { p.dismissed.Add(1) }
func (p *process) Idle() bool                           { return p.idle.Load() }
func (*process) Inspect(inspect.Question) runner.Report { return runner.Report{} }

func (p *process) Stop() <-chan struct{} {
	p.asked.Store(true)
	return p.stopped
}

func runHosted(t *testing.T, test func(*rig, *process)) {
	synctest.Test(t, func(t *testing.T) {
		r, p := &rig{Node: tally.NewNode(memstore.New().Store("the-node")), t: t}, &process{stopped: make(chan struct{})}
		expect(t, "registering", r.Store.Register(t.Context(), storage.Profile{Offers: []storage.Offer{{Name: red.Name}}}), nil)
		must(r.Store.Assign(t.Context(), red))
		r.Runner = runner.New(runner.Config{
			Host: p, Period: period, Store: r.Store, Retrier: r.Retrier, Clock: r.Clock, Monitor: r.Monitor, Log: r.Log,
			Permit: func() runner.Permit { return runner.Permit(r.permit.Load()) },
		})
		defer r.closeWithin(period)
		r.Attach(&link.Link{Claim: link.Claim{Room: red}, Client: p})
		pass(2 * period)
		test(r, p)
	})
}

func TestAHostedRoomIsReleasedOnlyOnceItsProcessHasStopped(t *testing.T) {
	for _, cause := range []func(*rig, *process){
		func(_ *rig, p *process) { p.idle.Store(true) },
		func(r *rig, _ *process) { r.allow(runner.HandOver) },
	} {
		runHosted(t, func(r *rig, p *process) {
			expect(t, "asked to stop without cause", p.asked.Load(), false)
			cause(r, p)
			pass(2 * period)
			r.Attach(&link.Link{Claim: link.Claim{Room: red}, Client: p})
			pass(period)
			expect(t, "while it stops", []any{p.asked.Load(), p.attached.Load(), p.dismissed.Load(), r.listing(red).Owner.Node}, "[true 1 0 the-node]")
			close(p.stopped)
			pass(period)
			expect(t, "afterwards", []any{p.dismissed.Load(), len(must(r.Store.Directory(t.Context())))}, "[1 0]")
		})
	}
}

func TestAHostedRoomRunsOnWhileItsNodeIsUnsureAndEndsOnceItIsLost(t *testing.T) {
	runHosted(t, func(r *rig, p *process) {
		defer close(p.stopped)
		r.allow(runner.Hold)
		pass(2 * period)
		expect(t, "while unsure", p.ctx.Err(), nil)
		r.LoseAll()
		expect(t, "once lost", p.ctx.Err(), context.Canceled)
	})
}
