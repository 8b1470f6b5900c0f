// Command factmill renders one deployment package for every cluster and app of a fleet.
package main

import (
	"os"

	"github.com/factmill/factmill/internal/cli"
)

func main() { os.Exit(cli.Main()) }
