// Package shop is the world outside an exercise: the bank, the warehouse, the mail server.
// `workshop` plays them all, and so knows what was finished and what was cut off.
// There is nothing to mend here.
package shop

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
)

// Do has one piece of work done, such as Do(ctx, "charge", "7"). It takes a while, and if
// ctx is cancelled or the process ends first, the work is cut off.
func Do(ctx context.Context, work, order string) error {
	_, err := call(ctx, work, order)
	return err
}

// Fetch waits for the queue's next message, for as long as ctx lets it. A message that is
// not committed goes to the next consumer again.
func Fetch(ctx context.Context) (string, error) { return call(ctx, "fetch", "") }

// Listen opens a free port, and tells the customers where it is.
func Listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		err = Do(context.Background(), "listen", listener.Addr().String())
	}
	if err != nil {
		log.Fatal(err)
	}
	return listener
}

func call(ctx context.Context, work, order string) (string, error) {
	world := os.Getenv("SHOP")
	if world == "" {
		log.Fatal("this exercise needs its shop: start it with `workshop lesson run`")
	}
	address := world + "?" + url.Values{"work": {work}, "order": {order}}.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		return "", fmt.Errorf("%s %s: %w", work, order, err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return string(answer), err
}
