// A consumer. Each message is a crate of mugs: shelve it, then commit the message.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"lastorders/lessons/shop"
)

func main() {
	stopping, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := consume(stopping); err != nil {
		log.Fatal(err)
	}
}

// TODO: each call below has a context, and each has the wrong one. On a signal, shelve and
// commit the crate in hand, take no other, and return nil: at once, if the queue is empty.
func consume(stopping context.Context) error {
	for stopping.Err() == nil {
		crate, err := shop.Fetch(context.Background())
		if err != nil {
			return err
		}
		if err := shop.Do(stopping, "shelve", crate); err != nil {
			return err
		}
		if err := shop.Do(stopping, "commit", crate); err != nil {
			return err
		}
	}
	return nil
}
