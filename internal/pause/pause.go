// Package pause waits in ways that a shutdown can interrupt, as time.Sleep can't be.
package pause

import (
	"context"
	"time"
)

// For waits for d, or until ctx is cancelled, and then returns the cause.
func For(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return context.Cause(ctx)
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Backoff is how long to wait after the given number of failures: a quarter of a second
// after the first, then twice as long each time, up to about half a minute.
func Backoff(failures int) time.Duration {
	return 125 * time.Millisecond << min(failures, 8)
}
