package sqlstore

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// assumedSpeed is the bytes per second for which a batch is given time at first.
// It is halved whenever a batch of a second's worth or more runs out of time.
const assumedSpeed = 256 << 10

var errSilent = errors.New("PostgreSQL does not answer")

// session is one transaction's use of a connection.
type session struct {
	*postgres
	pool *pgxpool.Pool
	conn *pgxpool.Conn // nil until the first batch
}

// send runs statements in one round trip.
func (s *session) send(ctx context.Context, list []statement, extraTime time.Duration) error {
	if s.conn != nil {
		_, err := s.exchange(ctx, list, extraTime)
		return err
	}
	for mayRepeat := true; ; mayRepeat = false {
		if err := s.connect(ctx); err != nil {
			return err
		}
		answered, err := s.exchange(ctx, list, extraTime)
		// The server may have closed the connection while it lay in the pool.
		if wasDead := !answered && s.conn.Conn().IsClosed() && ctx.Err() == nil && !errors.Is(err, errSilent); !wasDead || !mayRepeat {
			return err
		}
		s.end(ctx, err)
	}
}

func (s *session) connect(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, queueLimit)
	defer cancel()
	if s.conn, err = s.pool.Acquire(ctx); err != nil {
		return fmt.Errorf("no connection to PostgreSQL: %w", err)
	}
	return nil
}

// exchange gives the batch time by its size, and its results for as long as they keep coming.
func (s *session) exchange(ctx context.Context, list []statement, extraTime time.Duration) (answered bool, err error) {
	batch, size := new(pgx.Batch), 0
	for i := range list {
		batch.Queue(list[i].sql, list[i].args...)
		size += list[i].size()
	}
	upload, isLarge := time.Duration(size)*time.Second/assumedSpeed, size >= assumedSpeed
	limit := s.answerLimit + extraTime + upload<<s.slowdowns.Load()
	watched, stop := lineOf(s.conn.Conn()).watch(ctx, limit)
	defer stop()

	answered, err = runBatch(watched, s.conn, batch, list)
	switch {
	case err == nil && isLarge:
		s.slowdowns.Store(0)
	case err != nil && errors.Is(context.Cause(watched), errSilent):
		if isLarge {
			s.slowdowns.Add(1)
		}
		err = fmt.Errorf("%w for %v", errSilent, limit.Round(time.Millisecond))
	case err != nil && ctx.Err() != nil:
		err = ctx.Err()
	}
	return answered, err
}

func runBatch(ctx context.Context, conn *pgxpool.Conn, batch *pgx.Batch, list []statement) (answered bool, err error) {
	results := conn.SendBatch(ctx, batch)
	defer results.Close()
	for i := range list {
		result, err := results.Query()
		if err == nil {
			err = list[i].visitAll(result)
			result.Close()
		}
		if isPostgresRefusal(err) {
			err = list[i].row.refused(err)
		}
		if err != nil {
			return i > 0, err
		}
	}
	return true, results.Close()
}

// size estimates the bytes that a statement takes on the line.
func (s *statement) size() int {
	const perValue = 8
	size := len(s.sql)
	for _, arg := range s.args {
		switch value := arg.(type) {
		case string:
			size += len(value)
		case []string:
			for _, text := range value {
				size += perValue + len(text)
			}
		case []int64:
			size += perValue * len(value)
		}
	}
	return size
}

// end gives the connection back after a transaction that ended with err.
func (s *session) end(ctx context.Context, err error) {
	if s.conn == nil {
		return
	}
	defer func() { s.conn = nil }()
	const outsideTransaction = 'I'
	conn := s.conn.Conn()
	if !conn.IsClosed() && conn.PgConn().TxStatus() != outsideTransaction {
		list := []statement{{sql: `ROLLBACK`}}
		if isReadOnly(err) {
			// The server's session may stay read-only for as long as it lives, and a pooler would keep it alive.
			list = append(list, statement{sql: `SELECT pg_terminate_backend(pg_backend_pid())`})
		}
		_, _ = s.exchange(ctx, list, 0) // if it fails, the connection is dropped below
	}
	if isReadOnly(err) {
		for _, pool := range s.pools { // their server may no longer be the primary
			pool.Reset()
		}
	}
	if !conn.IsClosed() && conn.PgConn().TxStatus() == outsideTransaction {
		s.conn.Release()
		return
	}
	// The pool would keep its place taken while it tried to say goodbye on a silent line.
	_ = lineOf(s.conn.Hijack()).Close()
	if !errors.Is(ctx.Err(), context.Canceled) {
		s.pool.Reset() // what broke one connection has likely broken those beside it
	}
}

// line is a connection that tells whether anything is arriving on it.
type line struct {
	net.Conn
	watchdog atomic.Pointer[func()]
}

func metered(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &line{Conn: conn}, nil
	}
}

func lineOf(conn *pgx.Conn) *line {
	socket := conn.PgConn().Conn()
	if encrypted, ok := socket.(*tls.Conn); ok {
		socket = encrypted.NetConn()
	}
	return socket.(*line)
}

func (l *line) Read(buffer []byte) (int, error) {
	n, err := l.Conn.Read(buffer)
	if postpone := l.watchdog.Load(); n > 0 && postpone != nil {
		(*postpone)()
	}
	return n, err
}

// watch returns a context that ends with errSilent when nothing has arrived for the given time.
func (l *line) watch(ctx context.Context, limit time.Duration) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() { cancel(errSilent) })
	postpone := func() { timer.Reset(limit) }
	l.watchdog.Store(&postpone)
	return ctx, func() {
		l.watchdog.Store(nil)
		timer.Stop()
		cancel(nil)
	}
}
