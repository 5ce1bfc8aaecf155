package main

import "context"

// runNaively serves until something fails. It handles no signal, so Ctrl-C ends the
// process wherever each goroutine happens to be, and no deferred call runs.
func (s *service) runNaively() error {
	ctx, fail := context.WithCancelCause(context.Background())
	if err := s.start(ctx, fail); err != nil {
		return err
	}
	<-ctx.Done()
	return context.Cause(ctx)
}
