package demo

import (
	"context"
	"strings"
	"syscall"
	"testing"

	"lastorders/internal/db/dbtest"
	"lastorders/internal/rig"
	"lastorders/internal/rig/rigtest"
)

func TestASignalBetweenCheckoutsIsInconclusive(t *testing.T) {
	for _, mode := range rig.Modes()[:2] {
		o, err := trial{service: rigtest.Config(t, mode, dbtest.SQLite(t)),
			shop: func(ctx context.Context, s *rig.Shop, _ <-chan struct{}) []rig.Purchase {
				defer s.Signal(syscall.SIGINT) //nolint:errcheck // or the test would hang
				return []rig.Purchase{s.Buy(ctx, 1, "mug")}
			}}.run(t.Context())
		if word, _ := o.verdict(); err != nil || !strings.Contains(word, "INCONCLUSIVE") {
			t.Errorf("%s: %s, %v", mode, word, err)
		}
	}
}
