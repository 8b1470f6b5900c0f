package output

import (
	"bytes"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// writeFleet arranges and writes 500 targets of 30 variants of 7 files, from two goroutines.
func writeFleet(b *testing.B, dir string, try func(string, bool) (fileSystem, error)) {
	tree, err := open(b.Context(), dir, Options{Protect: []string{"Namespace"}}, try)
	must(b, err)
	data := bytes.Repeat([]byte("key: some value\n"), 30)
	var group errgroup.Group
	group.SetLimit(2)
	for i := range 500 {
		group.Go(func() error {
			name := fmt.Sprintf("cluster-%04d", i)
			variants := make([]Variant, 30)
			for j := range variants {
				app := fmt.Sprint("app-", j)
				var resources []File
				for _, kind := range []string{"Deployment", "Service", "ConfigMap", "Ingress", "ServiceAccount", "Namespace"} {
					resources = append(resources, File{Resource: ID{"", kind, app, app}, Data: data})
				}
				files, err := Arrange(resources, nil)
				if err != nil {
					return err
				}
				variants[j] = Variant{app, name + "/" + app, files}
			}
			target, err := tree.Target(name)
			if err == nil {
				_, err = target.Write(variants)
			}
			return err
		})
	}
	must(b, group.Wait())
	must(b, tree.Close())
}

// BenchmarkWriteFleet also reports its time over that of cp -r. Run it with -benchtime 1x, and not soon after removing
// many files: ext4 is slow to reuse inodes that were freed moments ago.
func BenchmarkWriteFleet(b *testing.B) {
	top, count := b.TempDir(), 0
	newDir := func() string {
		count++
		return fmt.Sprint(top, "/", count)
	}
	var last string
	for name, try := range map[string]func(string, bool) (fileSystem, error){
		"native":   tryOpen,
		"portable": func(dir string, _ bool) (fileSystem, error) { return portableFS(dir), nil },
	} {
		b.Run("cold/"+name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				last = newDir()
				writeFleet(b, last, try)
			}
			start := time.Now()
			if err := exec.CommandContext(b.Context(), "cp", "-r", last, newDir()).Run(); err == nil {
				b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/time.Since(start).Seconds(), "over-cp")
			}
		})
		b.Run("unchanged/"+name, func(b *testing.B) {
			b.ReportAllocs()
			if last == "" {
				last = newDir()
			}
			writeFleet(b, last, try)
			for b.Loop() {
				writeFleet(b, last, try)
			}
		})
	}
}
