// Package shutdown stops a program in order, under one deadline.
//
//	signal                                                          deadline
//	|-- first phase ----------------|slack|-- second --|slack|-- last --|slack|
//	                                ^     ^
//	                        cancelled     given up on
//
// That is the worst case. A phase that finishes early leaves its time to the next.
package shutdown

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrStuck is reported for a phase that was cancelled and still didn't return.
var ErrStuck = errors.New("still running when its time was up")

// A Phase is one named step of a shutdown. Run must return soon after ctx is cancelled,
// with an error if it had to abandon anything.
type Phase struct {
	Name string
	Run  func(ctx context.Context) error
}

// A Plan shares the time until Deadline among phases.
type Plan struct {
	Deadline time.Time

	// Slack is the least time that a phase gets for its work, however slow the earlier
	// ones were, and also the time that it gets to return once it is cancelled.
	Slack time.Duration

	// Report, if set, hears of each phase as it ends.
	Report func(phase string, took time.Duration, err error)
}

// Run runs every phase in order, whatever became of the earlier ones, and joins their
// errors. It returns by the deadline even if a phase never does.
func (p Plan) Run(phases ...Phase) error {
	var errs []error
	for i, phase := range phases {
		heldBack := time.Duration(len(phases)-1-i) * 2 * p.Slack
		began := time.Now()
		err := p.run(phase, p.Deadline.Add(-heldBack))
		if p.Report != nil {
			p.Report(phase.Name, time.Since(began), err)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", phase.Name, err))
		}
	}
	return errors.Join(errs...)
}

func (p Plan) run(phase Phase, end time.Time) error {
	ctx, cancel := context.WithDeadline(context.Background(), end.Add(-p.Slack))
	defer cancel()

	done := make(chan error, 1) // buffered, so that a phase that is given up on can still end
	go func() {
		defer func() {
			if v := recover(); v != nil {
				done <- fmt.Errorf("panic: %v", v)
			}
		}()
		done <- phase.Run(ctx)
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(time.Until(end)):
		return ErrStuck
	}
}
