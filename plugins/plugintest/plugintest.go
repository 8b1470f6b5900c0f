// Package plugintest checks plugins against the contract that factmill relies on.
package plugintest

import (
	"context"
	"strings"
	"time"

	"github.com/factmill/factmill/plugins"
)

// Case is what a source is tried with. Config, Queries and Requests are JSON; where one is left out, {} is tried if
// the source's schema allows it.
type Case struct {
	Config  string
	Queries []string
	// Each request is claimed under up to six keys at once, which are all released again.
	Requests []string
	// Dir is where relative paths start from: by default the working directory.
	Dir string
	// Timeout bounds each call (30 s by default), and CancelWithin its return once cancelled (2 s).
	Timeout, CancelWithin time.Duration
}

const defaultTimeout = 30 * time.Second

// Outcome is how a check ended.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "ok"
	Failed  Outcome = "FAIL"
	Skipped Outcome = "skip"
)

// Finding is the result of one check.
type Finding struct {
	Check   string  `json:"check"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"` // why it failed or was skipped
}

// TB is the part of testing.TB that the kit uses. Naming it here keeps package testing out of factmill's binary.
type TB interface {
	Helper()
	Context() context.Context
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Source fails the test for each part of the contract that source breaks. It makes real claims, and releases them.
func Source(t TB, source plugins.Source, c Case) {
	t.Helper()
	for _, f := range Check(t.Context(), source, c) {
		switch f.Outcome {
		case Failed:
			t.Errorf("%s: %s", f.Check, f.Detail)
		case Skipped:
			t.Logf("skipped %q: %s", f.Check, f.Detail)
		}
	}
}

// Function runs a function on a YAML stream with a JSON configuration, and returns its resources as a YAML stream
// and its files. The target and the app are both "test". It fails the test if the function does, or if two runs
// differ, since factmill caches the result.
func Function(t TB, function plugins.Function, config, resources string) (string, []plugins.File) {
	t.Helper()
	output, findings := CheckFunction(t.Context(), function, config, resources)
	for _, f := range findings {
		if f.Outcome != Passed {
			t.Fatalf("%s: %s", f.Check, f.Detail)
		}
	}
	documents := make([]string, len(output.Resources))
	for i, text := range output.Resources {
		documents[i] = strings.TrimSuffix(string(text), "\n") + "\n"
	}
	return strings.Join(documents, "---\n"), output.Files
}
