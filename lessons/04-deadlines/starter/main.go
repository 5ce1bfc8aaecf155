// A till that drains, at a bank that sometimes never answers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"lastorders/lessons/shop"
)

// lastWords is how long a cancelled request gets to put its mug back and answer.
const lastWords = time.Second

func main() {
	timeout := flag.Duration("timeout", 5*time.Second, "how long requests get to finish")
	flag.Parse()
	if err := run(*timeout); err != nil {
		log.Print(err)
		os.Exit(1)
	}
}

func run(timeout time.Duration) error {
	stopping, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server := &http.Server{Handler: http.HandlerFunc(checkout)}
	go serve(server)
	<-stopping.Done()
	log.Printf("stopping: requests get %v, and %v more once cancelled", timeout, lastWords)

	// TODO: the line above is a promise that nothing keeps.
	//  1. Wait for requests no longer than timeout.
	//  2. Then cancel those that are left, and wait for them no longer than lastWords.
	//  3. Return an error if, and only if, any had to be cancelled.
	//  4. Let a second Ctrl-C end the process at once.
	return server.Shutdown(context.Background())
}

func serve(server *http.Server) {
	if err := server.Serve(shop.Listen()); !errors.Is(err, http.ErrServerClosed) {
		log.Fatal(err)
	}
}

// checkout holds a mug for the customer while the card is charged.
func checkout(w http.ResponseWriter, r *http.Request) {
	order := r.FormValue("order")
	if err := shop.Do(r.Context(), "charge", order); err != nil {
		// The request's context has ended, so the undoing needs one that has not.
		err = errors.Join(err, shop.Do(context.WithoutCancel(r.Context()), "put back", order))
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.WriteHeader(http.StatusCreated)
	fmt.Fprintf(w, "order %s is paid\n", order)
}
