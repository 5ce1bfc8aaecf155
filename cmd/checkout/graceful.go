package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"lastorders/internal/pause"
	"lastorders/internal/shutdown"
)

// runGracefully serves until a signal comes or something fails, and then stops in order.
func (s *service) runGracefully() error {
	ctx, fail := context.WithCancelCause(shutdown.OnSignal(context.Background()))
	toggles := make(chan os.Signal, 1)
	signal.Notify(toggles, syscall.SIGUSR1)

	if err := s.start(ctx, fail); err != nil {
		if ctx.Err() != nil { // a signal cut the start short, and no work was taken
			s.log.Info("stopped", "cause", context.Cause(ctx))
			return nil
		}
		return err
	}
	for {
		select {
		case <-toggles:
			s.server.Toggle()
			s.log.Info("toggled", "ready", s.server.Ready())
		case <-ctx.Done():
			return s.stop(context.Cause(ctx))
		}
	}
}

// stop turns work away, finishes what it has, and closes each thing after its users.
func (s *service) stop(cause error) error {
	err := s.plan(cause).Run(
		shutdown.Phase{Name: "unready", Run: s.server.Unready}, // tell balancers and clients
		shutdown.Phase{Name: "linger", Run: s.linger},          // serve on until they've heard
		shutdown.Phase{Name: "drain", Run: s.server.Drain},     // finish requests in flight
		shutdown.Phase{Name: "workers", Run: s.workers.Stop},   // the consumer, the relay
		shutdown.Phase{Name: "close", Run: s.opened.Close},     // Kafka, SMTP, the database
	)
	if _, asked := errors.AsType[shutdown.Signal](cause); !asked && !errors.Is(err, cause) {
		err = errors.Join(cause, err)
	}
	s.log.Info("stopped", "clean", err == nil)
	return err
}

func (s *service) linger(ctx context.Context) error {
	_ = pause.For(ctx, s.DrainDelay) // to cut it short abandons nothing
	return nil
}

// plan gives the drain three quarters of the time that follows the linger, at most.
func (s *service) plan(cause error) shutdown.Plan {
	deadline := time.Now().Add(s.Timeout)
	slack := (s.Timeout - s.DrainDelay) / 24
	// The phases are bounded, but a write to a log that nobody reads is not.
	time.AfterFunc(s.Timeout, func() { os.Exit(1) })

	s.log.Info("stopping", "cause", cause, "in_flight", s.server.InFlight(), "timeout", s.Timeout)
	return shutdown.Plan{Deadline: deadline.Add(-slack), Slack: slack,
		Report: func(phase string, took time.Duration, err error) {
			if err != nil {
				s.log.Error("phase", "phase", phase, "took", took, "error", err)
			} else {
				s.log.Info("phase", "phase", phase, "took", took)
			}
		}}
}
