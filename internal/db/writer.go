package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/jmoiron/sqlx"
)

// maxBatch bounds how long the first in a batch waits for the last.
const maxBatch = 256

// writer owns SQLite's one writing connection. A sync costs the same for one transaction
// as for a hundred, so it commits together whoever is waiting, each in a savepoint.
// Nobody is kept waiting for company: a lone transaction is committed at once.
type writer struct {
	pool *sqlx.DB
	conn *sqlx.Conn
	jobs chan *job // unbuffered, so that a caller who gives up has left nothing behind

	stop    chan struct{}
	stopped chan struct{}
}

type job struct {
	ctx  context.Context
	fn   func(Tx) error
	err  error
	done chan struct{}
}

// A Panic is a transaction's panic, handed back to the goroutine that asked for it.
type Panic string

func (p Panic) Error() string { return string(p) }

func newWriter(pool *sqlx.DB, conn *sqlx.Conn) *writer {
	w := &writer{pool, conn, make(chan *job), make(chan struct{}), make(chan struct{})}
	go w.run()
	return w
}

func (w *writer) write(ctx context.Context, fn func(Tx) error) error {
	j := &job{ctx: ctx, fn: fn, done: make(chan struct{})}
	select {
	case w.jobs <- j:
	case <-ctx.Done():
		return ctx.Err()
	case <-w.stop:
		return sql.ErrConnDone
	}
	<-j.done // once begun, it runs to the end, and the caller learns what really happened
	if p, ok := errors.AsType[Panic](j.err); ok {
		panic(p)
	}
	return j.err
}

func (w *writer) run() {
	defer close(w.stopped)
	for {
		select {
		case first := <-w.jobs:
			w.commit(first)
		case <-w.stop:
			return
		}
	}
}

// commit runs first, and whoever else is waiting, in one transaction.
func (w *writer) commit(first *job) {
	// Never a caller's context: cancelling one statement can roll back everyone's work.
	tx := Tx{ctx: context.Background(), on: w.conn}
	exec := func(statement string) error { _, err := tx.Exec(statement); return err }

	batch := []*job{first}
	err := whileBusy(first.ctx, func() error { return exec("BEGIN IMMEDIATE") })
	for i := 0; i < len(batch) && err == nil; i++ {
		err = batch[i].run(tx)
		if err == nil && len(batch) < maxBatch {
			select {
			case next := <-w.jobs:
				batch = append(batch, next)
			default:
			}
		}
	}
	if err == nil {
		err = exec("COMMIT")
	}
	if err != nil {
		_ = exec("ROLLBACK") // SQLite may have rolled back already
	}
	for _, j := range batch {
		if _, panicked := errors.AsType[Panic](j.err); err != nil && !panicked {
			j.err = err // even a refusal may have rested on work that is now undone
		}
		close(j.done)
	}
}

// run keeps a cancellation, a refusal or a panic to this job. Any other error may have
// ended the whole transaction, so it is returned, and fails the batch.
func (j *job) run(tx Tx) error {
	if j.err = j.ctx.Err(); j.err != nil {
		return nil
	}
	if _, err := tx.Exec("SAVEPOINT job"); err != nil {
		return err
	}
	j.call(tx)
	_, refused := errors.AsType[Refusal](j.err)
	_, panicked := errors.AsType[Panic](j.err)
	end := "RELEASE job"
	if refused || panicked {
		end = "ROLLBACK TO job; RELEASE job"
	} else if j.err != nil {
		return j.err
	}
	_, err := tx.Exec(end)
	return err
}

func (j *job) call(tx Tx) {
	defer func() {
		if v := recover(); v != nil {
			j.err = Panic(fmt.Sprintf("%v\n%s", v, debug.Stack()))
		}
	}()
	j.err = j.fn(tx)
}

// close waits for the batch in hand, which DB.Close alone would not.
func (w *writer) close() error {
	close(w.stop)
	<-w.stopped
	return errors.Join(w.conn.Close(), w.pool.Close())
}
