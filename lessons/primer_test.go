package lessons_test

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// The primer quotes these examples.

func Example_channel() {
	orders := make(chan string, 2) // room for two
	orders <- "mug"
	orders <- "teapot"
	close(orders)
	for order := range orders { // ends when it is closed and empty
		fmt.Println(order)
	}
	// Output:
	// mug
	// teapot
}

func Example_waitGroup() {
	var workers sync.WaitGroup
	workers.Go(func() { fmt.Println("packed") })
	workers.Wait()
	// Output: packed
}

func Example_select() {
	orders := make(chan string)
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	select {
	case order := <-orders:
		fmt.Println(order)
	case <-ctx.Done():
		fmt.Println(ctx.Err())
	}
	// Output: context deadline exceeded
}

func Example_context() {
	parent, cancel := context.WithCancel(context.Background())
	child, release := context.WithTimeout(parent, time.Hour)
	defer release()
	free := context.WithoutCancel(parent)
	cancel()
	fmt.Println(child.Err(), "/", free.Err())
	// Output: context canceled / <nil>
}
