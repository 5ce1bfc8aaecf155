package server

import (
	"net"
	"net/http"
	"sync"
	"time"
)

// quietFor is how long a new or idle connection may stay silent during a drain. One that
// opened or was answered a moment ago probably has its request on the way.
const quietFor = 50 * time.Millisecond

// conns knows which connections are open, and which of them carry a request.
type conns struct {
	open sync.WaitGroup
	mu   sync.Mutex
	all  map[net.Conn]activity
}

type activity struct {
	busy  bool
	since time.Time
}

// track is the server's ConnState hook. StateClosed comes after the handler has returned.
func (c *conns) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch state {
	case http.StateClosed, http.StateHijacked:
		delete(c.all, conn)
		c.open.Done()
		return
	case http.StateNew:
		c.open.Add(1)
	}
	c.all[conn] = activity{state == http.StateActive, time.Now()}
}

// gone is closed when no connection is left. Call it after the last one is accepted.
func (c *conns) gone() <-chan struct{} {
	gone := make(chan struct{})
	go func() {
		c.open.Wait()
		close(gone)
	}()
	return gone
}

// dropQuiet closes only the reading side, which makes net/http hang up. If a request has
// slipped in at this very moment, its answer can still go out.
func (c *conns) dropQuiet() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for conn, a := range c.all {
		if !a.busy && time.Since(a.since) >= quietFor {
			_ = conn.(*net.TCPConn).CloseRead()
		}
	}
}

func (c *conns) dropAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for conn := range c.all {
		conn.Close()
	}
}

func (c *conns) busy() (n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, a := range c.all {
		if a.busy {
			n++
		}
	}
	return n
}
