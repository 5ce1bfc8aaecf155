package shutdown

import (
	"context"
	"slices"
	"time"
)

// A Stack remembers what has been opened, and closes it in reverse, so that nothing is
// closed before its users. The same call undoes a start that failed halfway.
type Stack struct {
	closers []Phase
}

// Push adds something that has just been opened.
func (s *Stack) Push(name string, closer func(context.Context) error) {
	s.closers = slices.Insert(s.closers, 0, Phase{name, closer})
}

// Close closes everything by ctx's deadline, which it must have. A closer that fails or
// hangs doesn't keep the others from running.
func (s *Stack) Close(ctx context.Context) error {
	deadline, _ := ctx.Deadline()
	return Plan{
		Deadline: deadline,
		Slack:    time.Until(deadline) / time.Duration(4*len(s.closers)+1),
	}.Run(s.closers...)
}
