package shutdown

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestEveryPhaseGetsItsTurnWhateverTheOthersDo(t *testing.T) {
	const timeout, slack = 8 * time.Second, 300 * time.Millisecond
	kind := rapid.SampledFrom([]string{"quick", "fails", "panics", "slow", "deaf"})
	kinds := rapid.SliceOfN(kind, 1, 6)
	for seed := range 200 {
		synctest.Test(t, func(t *testing.T) {
			kinds, began := kinds.Example(seed), time.Now()
			var phases []Phase
			var names, reported []string
			for i, kind := range kinds {
				names = append(names, fmt.Sprint(kind, i))
				phases = append(phases, Phase{names[i], func(ctx context.Context) error {
					if end, _ := ctx.Deadline(); time.Until(end) < slack {
						t.Errorf("%v: phase %d got only %s", kinds, i, time.Until(end))
					}
					return behave(ctx, kind)
				}})
			}
			err := Plan{began.Add(timeout), slack, func(name string, _ time.Duration, _ error) {
				reported = append(reported, name)
			}}.Run(phases...)

			if !slices.Equal(reported, names) || time.Since(began) > timeout {
				t.Errorf("%v: ran %v in %s", kinds, reported, time.Since(began))
			}
			for i, kind := range kinds {
				if strings.Contains(fmt.Sprint(err), names[i]+": ") == (kind == "quick") {
					t.Errorf("%v: phase %d, but the error is: %v", kinds, i, err)
				}
			}
			if errors.Is(err, ErrStuck) != slices.Contains(kinds, "deaf") {
				t.Errorf("%v: %v", kinds, err)
			}
			time.Sleep(2 * time.Hour) // so that the deaf ones end
		})
	}
}

func behave(ctx context.Context, kind string) error {
	switch kind {
	case "fails":
		return errors.New("no")
	case "panics":
		panic("oh")
	case "slow":
		<-ctx.Done()
		return ctx.Err()
	case "deaf":
		time.Sleep(time.Hour)
	}
	return nil
}

func TestAStackClosesInReversePastAFailureAndAHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		closed := make(chan string, 3)
		var opened Stack
		for _, kind := range []string{"quick", "fails", "deaf"} {
			opened.Push(kind, func(ctx context.Context) error {
				closed <- kind
				return behave(ctx, kind)
			})
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := opened.Close(ctx)
		if got := <-closed + <-closed + <-closed; got != "deaffailsquick" || ctx.Err() != nil {
			t.Errorf("closed %s, and the deadline says %v", got, ctx.Err())
		}
		if !errors.Is(err, ErrStuck) || !strings.Contains(err.Error(), "fails: no") {
			t.Errorf("got %v", err)
		}
		time.Sleep(2 * time.Hour)
	})
}

func TestWorkersAreStoppedThenCancelledAndStillAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var heard error
		var at []time.Duration
		began, dropped := time.Now(), errors.New("dropped")
		workers := NewWorkers(func(err error) { heard = err })
		workers.Go("relay", func(taking, working context.Context) error {
			<-taking.Done()
			at = append(at, time.Since(began))
			<-working.Done()
			at = append(at, time.Since(began))
			time.Sleep(time.Second)
			return dropped
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := workers.Stop(ctx)
		at = append(at, time.Since(began))
		if !slices.Equal(at, []time.Duration{0, time.Second, 2 * time.Second}) {
			t.Errorf("stopped, cancelled and returned at %v", at)
		}
		if !errors.Is(err, dropped) || !errors.Is(heard, dropped) {
			t.Errorf("returned %v, reported %v", err, heard)
		}
	})
}
