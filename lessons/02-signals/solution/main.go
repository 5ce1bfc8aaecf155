// A packing line. Each round takes one order through three steps, A, B and C.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"lastorders/lessons/shop"
)

func main() {
	stopping, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	// The signal is looked at here and nowhere else, so it can only act between rounds.
	for n := 1; stopping.Err() == nil; n++ {
		if err := round(context.Background(), strconv.Itoa(n)); err != nil {
			log.Fatal(err)
		}
	}
}

func round(ctx context.Context, order string) error {
	if err := shop.Do(ctx, "charge", order); err != nil { // A
		return err
	}
	if err := shop.Do(ctx, "pack", order); err != nil { // B
		return err
	}
	return shop.Do(ctx, "ship", order) // C
}
