// A packing line. Each round takes one order through three steps, A, B and C.
package main

import (
	"context"
	"log"
	"strconv"

	"lastorders/lessons/shop"
)

func main() {
	// TODO: SIGINT (Ctrl-C) and SIGTERM end this process wherever it happens to be.
	// Catch both, finish the round, start no other, and exit 0.
	for n := 1; ; n++ {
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
