// Workshop runs the demos, the exercises and the projector page.
package main

import (
	"os"

	"lastorders/internal/cli"
)

type grammar struct {
	cli.Version
	Compare compareCmd `cmd:"" help:"Stop naive and graceful with the same Ctrl-C, side by side."`
	Demo    demoCmd    `cmd:"" help:"Run one mode in slow motion, and stop it yourself."`
	Matrix  matrixCmd  `cmd:"" help:"Try every mode, step and signal."`
	Course  `embed:""`
}

const about = `Learn graceful shutdown by stopping real processes.

Examples:

	workshop compare
	workshop demo naive
	workshop demo durable --after stock --signal KILL
	workshop lesson start 3`

func main() { os.Exit(cli.Run("workshop", about, &grammar{})) }
