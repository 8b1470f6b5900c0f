package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/factmill/factmill/internal/cli"
)

// The scripts are here, and not with the command line's, so that those start without Helm.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"factmill": func() { os.Exit(cli.Main()) }, "factmill-fn-helm": Main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		ContinueOnError:     true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("FACTMILL_CACHE_DIR", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// fails ARG... runs factmill, which must report a mistake.
			"fails": func(ts *testscript.TestScript, _ bool, args []string) {
				if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("factmill", args...)); !ok || exit.ExitCode() != 1 {
					ts.Fatalf("factmill did not end with status 1")
				}
			},
			// put FILE LINE... writes a file.
			"put": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(write(ts.MkAbs(args[0]), []byte(strings.Join(args[1:], "\n")+"\n")))
			},
			// pack DIR FILE makes an archive of the one chart in a directory.
			"pack": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(pack(ts.MkAbs(args[0]), ts.MkAbs(args[1])))
			},
		},
	})
}

func write(file string, data []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, data, 0o666))
}

func pack(dir, file string) error {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), zipped.Close(), write(file, packed.Bytes()))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeCharts unpacks testdata/charts.txtar, and returns its directory and its values files.
func writeCharts(t *testing.T) (dir string, valuesFiles []string) {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "charts.txtar"))
	must(t, err)
	dir = t.TempDir()
	for _, file := range archive.Files {
		must(t, write(filepath.Join(dir, file.Name), file.Data))
		if strings.HasPrefix(file.Name, "values/") {
			valuesFiles = append(valuesFiles, file.Name)
		}
	}
	must(t, pack(filepath.Join(dir, "packed"), filepath.Join(dir, "shop", "charts", "cache-0.3.0.tgz")))
	return dir, valuesFiles
}
