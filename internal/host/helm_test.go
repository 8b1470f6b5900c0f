package host

import (
	"strings"
	"testing"

	"github.com/factmill/factmill/internal/diag"
)

func TestSaysHowToInstallHelm(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := New(Options{}).Build(Ref{Plugin: "helm"})
	if problems := diag.From(err); len(problems) != 1 || !strings.Contains(problems[0].Hint, "go install github.com/factmill/factmill/cmd/factmill-fn-helm") {
		t.Errorf("got %v", err)
	}
}
