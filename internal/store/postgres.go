package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"go.uber.org/zap"
)

const (
	joinConnections  = 4
	saveConnections  = 6
	leaseConnections = 2

	// A node that freezes in a transaction must not hold its locks past its lease,
	// and its waiting transactions must give up before they could inherit them.
	idleLimit = LeasePeriod * 3 / 4
	lockLimit = LeasePeriod / 2
)

// OpenPostgres opens a database that several nodes may share.
func OpenPostgres(ctx context.Context, url string, log *zap.Logger) (*Store, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("--database: %w", err)
	}
	node := newNodeID()
	config.RuntimeParams["application_name"] = "tilewire " + node
	config.RuntimeParams["idle_in_transaction_session_timeout"] = fmt.Sprint(idleLimit.Milliseconds())
	config.RuntimeParams["lock_timeout"] = fmt.Sprint(lockLimit.Milliseconds())
	config.ConnectTimeout = callTimeout
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(joinConnections + saveConnections + leaseConnections)
	db.SetMaxIdleConns(joinConnections + saveConnections + leaseConnections)

	s := &Store{
		db: db, node: node, log: log, close: db.Close,
		now:     `(extract(epoch FROM clock_timestamp()) * 1000)::bigint`,
		locking: `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`,
		joins:   make(lane, joinConnections), saves: make(lane, saveConnections), leases: make(lane, leaseConnections),
	}
	s.transact = func(ctx context.Context, do func(*tx) error) error {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		all, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		if err := (&tx{ctx: ctx, on: all}).run(do); err != nil {
			_ = all.Rollback() // err is what matters, and a lost connection rolls back too
			return err
		}
		return all.Commit()
	}
	const everySecond, forFiveMinutes = 1, 300
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(everySecond, forFiveMinutes))
	if err == nil {
		err = s.migrate(ctx, goose.DialectPostgres, goose.WithSessionLocker(locker))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the database %s at %s: %w", config.Database, config.Host, err), db.Close())
	}
	return s, nil
}

// isContention reports whether the database works, but another transaction was in the way.
func isContention(err error) bool {
	const lockNotAvailable, deadlockDetected = "55P03", "40P01"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (refusal.Code == lockNotAvailable || refusal.Code == deadlockDetected)
}
