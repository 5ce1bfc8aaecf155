// Flawed is the server that drill is tested on. It stops correctly, but for the one flaw
// that its argument names.
package main

import (
	"cmp"
	"context"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	linger  = 700 * time.Millisecond
	timeout = 2200 * time.Millisecond // from the signal
)

type server struct {
	flaw        string
	signalled   context.Context
	draining    context.Context
	sockets     sync.WaitGroup
	silent      sync.Map
	lastArrival atomic.Int64 // in Unix nanoseconds
}

func main() {
	s := &server{flaw: os.Args[1]}
	s.misbehaveAtStart()
	signalled, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	draining, drain := context.WithCancel(context.Background())
	s.signalled, s.draining = signalled, draining
	switch s.flaw {
	case "no-handler":
		stop()
		s.signalled = draining
	case "deaf":
		s.signalled = draining
	}
	listener, err := net.Listen("tcp", cmp.Or(os.Getenv("BIND"), "127.0.0.1")+":"+os.Getenv("PORT"))
	if err != nil {
		log.Fatal(err)
	}
	web := &http.Server{Handler: s.routes(), ConnState: s.track}
	web.SetKeepAlivesEnabled(s.flaw != "no-keep-alive")
	go func() { _ = web.Serve(listener) }()
	log.Print("listening <script>alert(1)</script> \x1b[2J")

	<-s.signalled.Done()
	log.Print("stopping")
	s.lastArrival.Store(time.Now().UnixNano())
	switch s.flaw {
	case "swallows-ctrl-c", "brief-drain":
	case "quits-on-ctrl-c":
		again := make(chan os.Signal, 1)
		signal.Notify(again, os.Interrupt)
		go func() {
			<-again
			os.Exit(1)
		}()
	default:
		stop()
	}
	s.shutDown(web, drain)
}

func (s *server) shutDown(web *http.Server, drain func()) {
	deadline, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if s.flaw == "no-deadline" {
		deadline = context.Background()
	}
	if s.flaw != "no-linger" && s.flaw != "brief-drain" {
		time.Sleep(linger)
	}
	drain()
	s.stop(deadline, web)
}

func (s *server) misbehaveAtStart() {
	switch s.flaw {
	case "helper":
		_ = exec.Command("sleep", "600").Start()
	case "daemon":
		daemon := exec.Command("sh", "-c", `sleep 600 & echo $! >>"$PIDS"`)
		daemon.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		_ = daemon.Run()
	}
}

func (s *server) track(conn net.Conn, state http.ConnState) {
	if state == http.StateNew {
		s.silent.Store(conn, conn)
	} else {
		s.silent.Delete(conn)
	}
}

func (s *server) stop(deadline context.Context, web *http.Server) {
	if s.flaw == "only-sleeps" {
		return
	}
	if s.flaw == "waits-for-quiet" {
		s.waitForQuiet()
	}
	if s.flaw != "waits-for-silent" {
		web.RegisterOnShutdown(func() {
			for conn := range s.silent.Range {
				conn.(net.Conn).Close()
			}
		})
	}
	_ = web.Shutdown(deadline)
	s.sockets.Wait()
	if s.flaw == "exit-1" {
		os.Exit(1)
	}
}
