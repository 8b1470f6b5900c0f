// Command typecheck checks the types of this module and its tests for other systems: typecheck GOOS/GOARCH...
// It compiles nothing, so it takes seconds where go vet first spends minutes on the dependencies.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("name at least one system, such as windows/amd64")
	}
	for _, system := range os.Args[1:] {
		if err := check(system); err != nil {
			log.Fatalf("%s: %v", system, err)
		}
	}
}

func check(system string) error {
	goos, goarch, _ := strings.Cut(system, "/")
	loaded, err := packages.Load(&packages.Config{
		Mode:  packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
		Env:   append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"),
		Tests: true,
	}, "./...")
	if err != nil {
		return err
	}
	if count := packages.PrintErrors(loaded); count > 0 {
		return fmt.Errorf("%d errors", count)
	}
	return nil
}
