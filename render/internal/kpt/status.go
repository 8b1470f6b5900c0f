package kpt

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
)

const renderedCondition = "Rendered"

// withStatus returns a Kptfile that records how a render went.
func withStatus(kptfile *yaml.Node, reports []Report, failure error) *yaml.Node {
	var status *yaml.Node
	for _, report := range reports {
		key := "mutationSteps"
		if report.step.validator {
			key = "validationSteps"
		}
		status = appended(status, key, stepStatus(report))
	}
	if failure == nil {
		kptfile = withCondition(kptfile, renderedCondition, true, "RenderSuccess", "")
	} else {
		kptfile = withCondition(kptfile, renderedCondition, false, "RenderFailed", summarise(failure))
		status = krm.With(status, "errorSummary", krm.String(summarise(failure)))
	}
	if status == nil {
		return krm.With(kptfile, "status", krm.Without(krm.Child(kptfile, "status"), "renderStatus"))
	}
	return krm.With(kptfile, "status", krm.With(krm.Child(kptfile, "status"), "renderStatus", status))
}

// summarise leaves out positions, which depend on where the command was run.
func summarise(err error) string {
	var lines []string
	for _, d := range diag.From(err) {
		lines = append(lines, d.Summary)
	}
	return strings.Join(lines, "\n")
}

func stepStatus(report Report) *yaml.Node {
	s, code := report.step, 0
	if report.Err != nil {
		code = 1
	}
	status := withTexts(nil, "name", s.name, "image", s.image, "exec", s.exec)
	status = krm.With(status, "exitCode", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(code)})
	status = withTexts(status, "executionError", summarise(report.Err))
	for _, result := range report.Results {
		status = appended(status, "results", resultStatus(result))
	}
	for _, result := range report.Results {
		if result.Severity == krmfn.Error {
			status = appended(status, "errorResults", resultStatus(result))
		}
	}
	return status
}

func resultStatus(result krmfn.Result) *yaml.Node {
	status, ref := withTexts(krm.With(nil, "message", krm.String(result.Message)), "severity", string(result.Severity)), result.Resource
	for _, about := range [...]struct {
		key  string
		node *yaml.Node
	}{
		{"resourceRef", withTexts(nil, "apiVersion", ref.APIVersion, "kind", ref.Kind, "name", ref.Name, "namespace", ref.Namespace)},
		{"field", withTexts(nil, "path", result.Field)},
		{"file", withTexts(nil, "path", result.File)},
	} {
		if about.node != nil {
			status = krm.With(status, about.key, about.node)
		}
	}
	return status
}

// withoutResults returns a Kptfile without what its functions said.
func withoutResults(kptfile *yaml.Node) *yaml.Node {
	status := krm.Dig(kptfile, "status", "renderStatus")
	if status == nil {
		return kptfile
	}
	for _, key := range krm.Keys(status) {
		if steps := slices.Clone(krm.Items(krm.Child(status, key))); steps != nil {
			for i := range steps {
				steps[i] = krm.Without(krm.Without(steps[i], "results"), "errorResults")
			}
			status = krm.With(status, key, newList(steps))
		}
	}
	return krm.With(kptfile, "status", krm.With(krm.Child(kptfile, "status"), "renderStatus", status))
}

// withCondition returns a Kptfile with a condition added, or put in the place of the one of its type.
func withCondition(kptfile *yaml.Node, name string, met bool, reason, message string) *yaml.Node {
	truth := "False"
	if met {
		truth = "True"
	}
	condition, status := withTexts(nil, "type", name, "status", truth, "reason", reason, "message", message), krm.Child(kptfile, "status")
	if status != nil && status.Kind != yaml.MappingNode {
		status = nil
	}
	conditions := krm.Child(status, "conditions")
	if i := conditionIndex(conditions, name); i >= 0 {
		status = krm.With(status, "conditions", krm.WithItem(conditions, i, restore(conditions.Content[i], condition)))
	} else {
		status = appended(status, "conditions", condition)
	}
	return krm.With(kptfile, "status", status)
}

func conditionIndex(conditions *yaml.Node, name string) int {
	return slices.IndexFunc(krm.Items(conditions), func(n *yaml.Node) bool { return krm.Text(n, "type") == name })
}

// withTexts sets each key of the pairs whose text is not empty.
func withTexts(n *yaml.Node, pairs ...string) *yaml.Node {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			n = krm.With(n, pair[0], krm.String(pair[1]))
		}
	}
	return n
}

// appended returns the map n with one more item in the list at key.
func appended(n *yaml.Node, key string, item *yaml.Node) *yaml.Node {
	return krm.With(n, key, newList(append(slices.Clip(krm.Items(krm.Child(n, key))), item)))
}

func newList(items []*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: items}
}
