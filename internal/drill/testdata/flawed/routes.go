package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/coder/websocket"
)

// waitForQuiet waits for a lull that steady traffic never gives it.
func (s *server) waitForQuiet() {
	for time.Since(time.Unix(0, s.lastArrival.Load())) < 1600*time.Millisecond {
		time.Sleep(10 * time.Millisecond)
	}
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/slow", s.slow)
	mux.HandleFunc("/unframed", s.unframed)
	mux.HandleFunc("/hasty", func(w http.ResponseWriter, _ *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex() // answer without waiting for the body
		w.Header().Set("Connection", "close")
	})
	mux.HandleFunc("/events", s.events)
	mux.HandleFunc("/socket", s.socket)
	mux.HandleFunc("/quick", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		log.Printf("%s %q", r.Header.Get("Authorization"), body)
	})
	probe := func(fails bool) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			if fails && s.signalled.Err() != nil {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}
	}
	mux.Handle("/ready", probe(s.flaw != "always-ready"))
	mux.Handle("/live", probe(s.flaw == "fails-liveness"))
	return mux
}

func (s *server) slow(w http.ResponseWriter, r *http.Request) {
	if s.flaw == "turns-away" && s.signalled.Err() != nil {
		w.Header().Set("Connection", "close")
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	s.lastArrival.Store(time.Now().UnixNano())
	before := s.signalled.Err() == nil
	time.Sleep(300 * time.Millisecond)
	if s.signalled.Err() != nil && s.flaw != "never-says-close" {
		w.Header().Set("Connection", "close")
	}
	if before && s.signalled.Err() != nil {
		s.spoil(w, r)
	}
	fmt.Fprintln(w, "done")
}

// spoil does to a request that was in flight whatever the flaw is.
func (s *server) spoil(w http.ResponseWriter, r *http.Request) {
	switch s.flaw {
	case "truncates":
		w.Header().Set("Content-Length", "100")
	case "cancels":
		w.WriteHeader(http.StatusInternalServerError)
	case "tears":
		_ = os.WriteFile(os.Getenv("TORN"), []byte(r.URL.Path+" is half done\n"), 0o600)
	}
}

// unframed answers as HTTP/1.0 does, with nothing but the close to end the body.
func (s *server) unframed(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Transfer-Encoding", "identity")
	fmt.Fprintln(w, "begun")
	_ = http.NewResponseController(w).Flush()
	time.Sleep(300 * time.Millisecond)
	fmt.Fprintln(w, "done")
}

func (s *server) events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, "data: hello\n\n: a comment\n")
	_ = http.NewResponseController(w).Flush()
	if s.flaw == "endless-stream" {
		<-r.Context().Done()
	}
	<-s.draining.Done()
	switch s.flaw {
	case "half-an-event":
		fmt.Fprint(w, "data: by")
	case "slow-stream":
		time.Sleep(timeout - linger - 200*time.Millisecond)
	}
}

func (s *server) socket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	if s.flaw == "endless-stream" {
		<-conn.CloseRead(context.Background()).Done()
		return
	}
	s.sockets.Go(func() {
		<-s.draining.Done()
		_ = conn.Close(websocket.StatusGoingAway, "")
	})
}
