// A checkout that may be killed at any line. shop/store/store.go lists what the database can do.
package main

import (
	"context"
	"log"

	"lastorders/lessons/shop"
	"lastorders/lessons/shop/store"
)

// store.Serve calls checkout for each request, and relay ten times a second.
func main() { log.Fatal(store.Serve(checkout, relay)) }

// checkout sells one mug, and returns the order's number. A customer who gets no answer
// tries again with the same key.
func checkout(db *store.DB, key string) (string, error) {
	// TODO stage 1: save the order and take the stock together, or not at all.
	// TODO stage 2: don't mail here. Record that a mail is owed, and let relay send it.
	// TODO stage 3: if this key has placed an order already, return that one.
	order, err := db.SaveOrder()
	if err != nil {
		return "", err
	}
	if err := db.TakeStock(); err != nil {
		return "", err
	}
	return order, mail(order)
}

// relay sends the mails that are owed.
func relay(db *store.DB) error {
	// TODO stage 2: see db.Owed and db.Settle.
	return nil
}

func mail(order string) error { return shop.Do(context.Background(), "mail", order) }
