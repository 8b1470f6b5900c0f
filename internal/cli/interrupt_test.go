package cli_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// cancelledByFile is a context that is cancelled from the moment a file exists, so that no timing is involved.
type cancelledByFile struct {
	context.Context
	cancel context.CancelFunc
	file   string
}

func (c cancelledByFile) Err() error {
	if _, err := os.Stat(c.file); err == nil {
		c.cancel()
	}
	return c.Context.Err()
}

func TestCancelledRenderStopsAndTheNextFinishes(t *testing.T) {
	project, out := generatedFleet(1, 20, 0).write(t, t.TempDir()), t.TempDir()
	want := render(t.Context(), t, project, t.TempDir()).Output

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopped := render(cancelledByFile{ctx, cancel, filepath.Join(out, "c005", "peers")}, t, project, out, "-j", "1")
	if stopped.Status != 1 || !strings.HasPrefix(stopped.Stderr, "Interrupted.") || strings.Count(stopped.Stderr, "\n") != 1 {
		t.Fatalf("status %d, and:\n%s", stopped.Status, stopped.Stderr)
	}
	if len(stopped.Output) == 0 || len(stopped.Output) >= len(want) {
		t.Fatalf("%d of %d files were written; want some", len(stopped.Output), len(want))
	}
	for name, text := range stopped.Output {
		requireSame(t, name, want[name], text)
	}
	next := render(t.Context(), t, project, out)
	requireSame(t, next.Stderr, 0, next.Status)
	requireSame(t, "the output", want, next.Output)
}

func TestKilledRenderLeavesWholeFilesAndTheNextRepairs(t *testing.T) {
	project, out := generatedFleet(1, 120, 0).write(t, t.TempDir()), t.TempDir()
	release := func(name string) files {
		files{"global.yaml": "release: " + name + "\nzone: " + name + ".test\n"}.write(t, project)
		return render(t.Context(), t, project, t.TempDir()).Output
	}
	before := render(t.Context(), t, project, out).Output
	for _, target := range []string{"c001", "c030"} {
		during := release("killed-" + target)
		watched := target + "/peers/configmap_peers.yaml"
		killRenderWhen(t, project, out, func() bool {
			data, _ := os.ReadFile(filepath.Join(out, filepath.FromSlash(watched)))
			return string(data) == during[watched]
		})
		for name, text := range readTree(t, out) {
			if !strings.HasPrefix(name, ".factmill/") && (text == "" || text != before[name] && text != during[name]) {
				t.Fatalf("%s is neither the old file nor the new:\n%s", name, text)
			}
		}
		// The inputs change again, so the killed run's files match neither the index nor the next render.
		before = release("after-" + target)
		next := render(t.Context(), t, project, out)
		requireSame(t, next.Stderr, 0, next.Status)
		requireSame(t, "the output", before, next.Output)
	}
}

// killRenderWhen starts a real process, and kills it as soon as ready holds.
func killRenderWhen(t *testing.T, project, out string, ready func() bool) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "factmill", "render", "--no-cache", "-j", "4", "-C", project, "--out", out)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(200 * time.Microsecond) {
		if time.Now().After(deadline) {
			t.Fatal("the render never got far enough")
		}
	}
	_ = cmd.Process.Kill() // it may just have finished
	t.Logf("the render ended with: %v", cmd.Wait())
}
