//go:build !unix

package plugins

import "os"

func exitWithChildren() { os.Exit(1) }
