package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

// batchWriter commits the transactions that are waiting together. SQLite has
// one writer at a time, and a commit costs a flush of the disk.
type batchWriter struct {
	conn       *sql.Conn
	statements *prepared
	queue      []statement // empty, and lent to each transaction in turn
	jobs       chan *job
	done       chan struct{}
}

const (
	maxBatch     = 128
	maxKeptQueue = 256 // statements
)

type job struct {
	ctx    context.Context
	mu     sync.Mutex // held while do runs
	do     func(*tx)  // nil once the caller has gone
	err    error
	result chan error
}

func startBatchWriter(conn *sql.Conn) *batchWriter {
	b := &batchWriter{conn: conn, statements: &prepared{on: conn}, jobs: make(chan *job), done: make(chan struct{})}
	go b.run()
	return b
}

func (b *batchWriter) stop() error {
	close(b.jobs)
	<-b.done
	return errors.Join(b.statements.close(), b.conn.Close())
}

func (b *batchWriter) write(ctx context.Context, _ lane, do func(*tx)) error {
	j := &job{ctx: ctx, do: do, result: make(chan error, 1)}
	defer func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.do = nil
	}()
	limit := time.NewTimer(queueLimit)
	defer limit.Stop()
	for queue := b.jobs; ; queue = nil {
		select {
		case queue <- j:
		case err := <-j.result:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-limit.C:
			return fmt.Errorf("SQLite has not written for %v", queueLimit)
		}
	}
}

func (b *batchWriter) run() {
	defer close(b.done)
	for first := range b.jobs {
		batch := b.gather(first)
		err := b.commit(batch)
		for _, j := range batch {
			if _, refused := errors.AsType[*storage.RowError](j.err); err != nil && !refused {
				j.err = err
			}
			j.result <- j.err
		}
	}
}

func (b *batchWriter) gather(first *job) []*job {
	runtime.Gosched() // on a busy core the first caller wakes the writer ahead of the others, and each would get a commit of its own
	batch := []*job{first}
	for len(batch) < maxBatch {
		select {
		case next, open := <-b.jobs:
			if !open {
				return batch
			}
			batch = append(batch, next)
		default:
			return batch
		}
	}
	return batch
}

func (b *batchWriter) commit(batch []*job) (err error) {
	exec := func(query string) {
		if err == nil {
			err = b.statements.run(context.Background(), &statement{sql: query})
		}
	}
	defer func() {
		if err != nil {
			_ = b.statements.run(context.Background(), &statement{sql: `ROLLBACK`}) // it fails if SQLite has rolled back by itself
		}
	}()
	exec(`BEGIN IMMEDIATE`)
	for _, j := range batch {
		if exec(`SAVEPOINT job`); err != nil {
			break
		}
		if j.err = b.perform(j); j.err != nil {
			if exec(`ROLLBACK TO job`); err != nil {
				// A full disk does that. The cause is not wrapped, as the other jobs are not at fault.
				return fmt.Errorf("SQLite rolled back a batch of writes: %s", j.err.Error())
			}
		}
		exec(`RELEASE job`)
	}
	exec(`COMMIT`)
	return err
}

func (b *batchWriter) perform(j *job) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.do == nil {
		return context.Canceled
	}
	// To interrupt a statement would roll back the whole batch.
	t := &tx{queue: b.queue, send: func(list []statement) error { return b.statements.runAll(j.ctx, context.Background(), list) }}
	j.do(t)
	t.flush()
	if cap(t.queue) <= maxKeptQueue {
		b.queue = t.queue
	}
	return t.err
}
