// Workshop runs the demos, the exercises and the projector page.
package main

import (
	"os"

	"lastorders/internal/cli"
)

type grammar struct {
	cli.Version
	Course `embed:""`
}

const about = `Learn graceful shutdown by stopping real processes.`

func main() { os.Exit(cli.Run("workshop", about, &grammar{})) }
