// Coord is the Coordigent gateway, and the commands that talk to it.
package main

import (
	"os"

	"github.com/coordigent/coordigent/internal/cli"
)

func main() { os.Exit(cli.Main()) }
