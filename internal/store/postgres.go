package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"go.uber.org/zap"
)

const postgresConnections = 12

// OpenPostgres opens a database that several nodes may share.
func OpenPostgres(ctx context.Context, url string, log *zap.Logger) (*Store, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("--database: %w", err)
	}
	// A node that freezes in a transaction must not hold its rooms' rows past its lease.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = fmt.Sprint((LeasePeriod * 3 / 4).Milliseconds())
	config.ConnectTimeout = callTimeout
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)

	s := newStore(db, log, `(extract(epoch FROM clock_timestamp()) * 1000)::bigint`)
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
