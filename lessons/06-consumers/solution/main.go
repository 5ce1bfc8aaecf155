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

// consume lets the signal interrupt its waiting, and never its work.
func consume(stopping context.Context) error {
	working := context.WithoutCancel(stopping)
	for {
		crate, err := shop.Fetch(stopping)
		if stopping.Err() != nil {
			return nil // a crate fetched just now is untouched, and goes to the next consumer
		}
		if err != nil {
			return err
		}
		if err := shop.Do(working, "shelve", crate); err != nil {
			return err
		}
		if err := shop.Do(working, "commit", crate); err != nil {
			return err
		}
	}
}
