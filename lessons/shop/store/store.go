// Package store is the exercise's SQLite database. There is nothing to mend here.
// It tells the shop of each write, and that is where the grader aims its SIGKILLs.
package store

import (
	"context"
	"database/sql"
	"strings"

	"lastorders/lessons/shop"
)

// DB runs each statement as a transaction of its own. It has one connection, so while a Tx
// is open, a statement on the DB waits for it.
type DB struct {
	statements
	pool *sql.DB
}

// Tx has the same statements as DB. None of them counts until Commit.
type Tx struct {
	statements
	tx *sql.Tx
}

// Begin starts a transaction.
func (db *DB) Begin() (*Tx, error) {
	tx, err := db.pool.Begin()
	return &Tx{statements{tx}, tx}, err
}

// Commit makes all of the transaction's writes permanent, at one instant.
func (t *Tx) Commit() error { return tell("commit", "", t.tx.Commit()) }

// Rollback undoes the transaction. After Commit it does nothing, so it can be deferred.
func (t *Tx) Rollback() { _ = t.tx.Rollback() }

// SaveOrder adds an order, and returns its number.
func (s statements) SaveOrder() (order string, err error) {
	err = s.on.QueryRow(`insert into orders default values returning id`).Scan(&order)
	return order, tell("save order", order, err)
}

// TakeStock takes one mug off the shelf.
func (s statements) TakeStock() error {
	_, err := s.on.Exec(`update stock set taken = taken + 1`)
	return tell("take stock", "", err)
}

// OweMail puts the order's confirmation in the outbox.
func (s statements) OweMail(order string) error {
	_, err := s.on.Exec(`insert into outbox values (?)`, order)
	return tell("owe mail", order, err)
}

// Owed lists the orders in the outbox.
func (s statements) Owed() ([]string, error) {
	var orders sql.NullString
	err := s.on.QueryRow(`select group_concat(order_id, ' ') from outbox`).Scan(&orders)
	return strings.Fields(orders.String), err
}

// Settle takes an order out of the outbox.
func (s statements) Settle(order string) error {
	_, err := s.on.Exec(`delete from outbox where order_id = ?`, order)
	return tell("settle", order, err)
}

// SaveKey remembers which order a key placed. It fails if the key is known.
func (s statements) SaveKey(key, order string) error {
	_, err := s.on.Exec(`insert into keys values (?, ?)`, key, order)
	return tell("save key", order, err)
}

// FindKey returns the order that a key placed, or "" if it placed none.
func (s statements) FindKey(key string) (string, error) {
	var order sql.NullString
	err := s.on.QueryRow(`select max(order_id) from keys where key = ?`, key).Scan(&order)
	return order.String, err
}

type statements struct {
	on interface {
		Exec(query string, args ...any) (sql.Result, error)
		QueryRow(query string, args ...any) *sql.Row
	}
}

func tell(write, order string, err error) error {
	if err != nil {
		return err
	}
	return shop.Do(context.Background(), write, order)
}
