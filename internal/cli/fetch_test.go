package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestFetchScripts(t *testing.T) { runScripts(t, "fetch") }

// chainedClaims has a claim that needs another's answer, sorts before it and shares its pool.
const chainedClaims = `
targets "all" {
  for_each = range(150)
  name     = format("c%03d", each.value)
}
source "pools" { plugin = "ipam" }
claim "vip" {
  source  = "pools"
  request = { pool = "10.0.0.0/16" }
}
claim "backup" {
  source  = "pools"
  request = { pool = claim.vip.pool }
}
`

const ledgerClaims = `
targets "all" {
  for_each = ["a", "b", "c"]
  name     = each.value
}
source "ledger" {
  plugin  = "exec"
  command = "ledger"
}
claim "n" { source = "ledger" }
`

// process is factmill, running in the background.
type process struct {
	*exec.Cmd
	stdout bytes.Buffer
	stderr string // a file, so that it can be read while the process runs
}

func startIn(t *testing.T, project, hangAt string, args ...string) *process {
	t.Helper()
	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = stderr.Close() }()
	p := &process{Cmd: exec.CommandContext(t.Context(), "factmill", append(args, "--allow-exec", "-C", project)...), stderr: stderr.Name()}
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), "LEDGER_HANG="+hangAt), &p.stdout, stderr
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *process) succeed(t *testing.T) string {
	t.Helper()
	if err := p.Wait(); err != nil {
		stderr, _ := os.ReadFile(p.stderr)
		t.Fatalf("%v: %v\n%s", p.Args, err, stderr)
	}
	return p.stdout.String()
}

func (p *process) kill() {
	_ = p.Process.Kill() // it may just have finished
	_ = p.Wait()
}

func awaitText(t *testing.T, file, text string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Microsecond) {
		if data, _ := os.ReadFile(file); strings.Contains(string(data), text) {
			return
		}
	}
	t.Fatalf("%s never came to hold %q", file, text)
}

func projectOf(t *testing.T, text string) string {
	t.Helper()
	return files{"factmill.hcl": text}.write(t, t.TempDir())
}

// unbroken returns the files that one undisturbed fetch leaves.
func unbroken(t *testing.T, text string) files {
	t.Helper()
	project := projectOf(t, text)
	startIn(t, project, "", "fetch").succeed(t)
	return readTree(t, project)
}

func TestKilledFetchGivesTheSameAddressesWhenRunAgain(t *testing.T) {
	t.Parallel()
	project := projectOf(t, chainedClaims)
	for _, claim := range []string{"c002/vip", "c070/vip", "c005/backup"} {
		fetch := startIn(t, project, "", "fetch")
		awaitText(t, filepath.Join(project, "factmill.lock", "claims", claim+".json"), "address")
		fetch.kill()
	}
	startIn(t, project, "", "fetch").succeed(t)
	requireSame(t, "the project", unbroken(t, chainedClaims), readTree(t, project))
}

// killedBeforeReply leaves a project whose source has recorded the claim b/n, and whose lock has no answer to it.
func killedBeforeReply(t *testing.T) string {
	t.Helper()
	project := projectOf(t, ledgerClaims)
	fetch := startIn(t, project, "b/n", "fetch")
	awaitText(t, filepath.Join(project, "ledger.txt"), "b/n")
	fetch.kill()
	return project
}

func TestKilledFetchLosesNoClaimOfASourceWithState(t *testing.T) {
	t.Parallel()
	project := killedBeforeReply(t)
	requireSame(t, "what was left to claim", 2, strings.Count(startIn(t, project, "", "fetch").succeed(t), "claimed"))
	requireSame(t, "the project", unbroken(t, ledgerClaims), readTree(t, project))
}

func TestKilledFetchLeaksNoClaimOfATargetThatThenGoes(t *testing.T) {
	t.Parallel()
	project := killedBeforeReply(t)
	files{"factmill.hcl": strings.Replace(ledgerClaims, `"b", `, "", 1)}.write(t, project)
	requireSame(t, "the result", "released b/n\n", startIn(t, project, "", "release").succeed(t))
	requireSame(t, "the source's state", "a/n\nreleased\n", readTree(t, project)["ledger.txt"])
}

func TestSecondFetchWaitsForTheFirst(t *testing.T) {
	t.Parallel()
	project := projectOf(t, ledgerClaims)
	first := startIn(t, project, "b/n", "fetch")
	awaitText(t, filepath.Join(project, "ledger.txt"), "b/n")
	second := startIn(t, project, "", "fetch")
	awaitText(t, second.stderr, "Waiting for another run")
	requireSame(t, "the source's state", "a/n\nb/n\n", readTree(t, project)["ledger.txt"])
	first.kill()
	second.succeed(t)
	requireSame(t, "the project", unbroken(t, ledgerClaims), readTree(t, project))
}

func TestFetchesAtOnceMakeEachClaimOnce(t *testing.T) {
	t.Parallel()
	project := projectOf(t, chainedClaims)
	first, second := startIn(t, project, "", "fetch"), startIn(t, project, "", "fetch")
	x, y := strings.Count(first.succeed(t), "claimed"), strings.Count(second.succeed(t), "claimed")
	requireSame(t, "the claims of each run", "0 and 300", fmt.Sprintf("%d and %d", min(x, y), max(x, y)))
	requireSame(t, "the project", unbroken(t, chainedClaims), readTree(t, project))
}
