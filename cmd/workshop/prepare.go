//go:build !demo

package main

import (
	"fmt"

	"lastorders/internal/lesson"
)

type prepareCmd struct{}

func (prepareCmd) Run() error {
	ctx, stop := untilInterrupted()
	defer stop()
	for _, l := range lesson.All() {
		if !l.Exercise.Runs() {
			continue
		}
		fmt.Println("Building what lesson", l.Name, "needs.")
		if err := lesson.Rehearse(ctx, l); err != nil {
			return fmt.Errorf("%s: %w", l.Name, err)
		}
	}
	return nil
}
