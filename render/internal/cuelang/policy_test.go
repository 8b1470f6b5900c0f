package cuelang

import (
	"fmt"
	"strings"
	"testing"
)

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {env: dev, a.test/tier: web}}
spec:
  replicas: 1
  min: 2
  containers:
  - {name: a, image: "reg/a:1", env: [{name: X}]}
  - {name: b, image: "b:latest"}
`

func judge(t *testing.T, source, resource string) string {
	t.Helper()
	policies, err := LoadPolicies(filesOf(t, source), []string{"main.cue"})
	if err != nil {
		return describeAll(err)
	}
	check, err := policies[0].For(newEnv(t, variables))
	if err != nil {
		t.Fatal(err)
	}
	violations, err := check(data(t, resource))
	if err != nil {
		return describeAll(err)
	}
	var lines []string
	for _, v := range violations {
		lines = append(lines, fmt.Sprintf("%d: %s %s", v.Rule.Line, v.Path, v.Message))
	}
	return strings.Join(lines, "\n")
}

func TestPolicy(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{`spec: {replicas: <2, paused?: false}, status?: x: 1`, ""},
		{`if kind == "Service" {spec: type: "ClusterIP"}`, ""},
		{`if spec.paused != _|_ {spec: replicas: 0}`, ""},
		{`if kind == "Route" {host?: string}`, ""},
		{`spec: matchN(>=1, [{replicas!: 1}, {paused!: true}])`, ""},
		{"_unrelated: spec.no\nif kind == \"Job\" {spec: a: _unrelated}", ""},

		{"\nspec: replicas: >=2", "2: spec.replicas cannot be 1: it must be >=2"},
		{"spec: replicas: >=inputs.replicas", "1: spec.replicas cannot be 1: it must be >=3"},
		{"spec: replicas: >=spec.min", "1: spec.replicas cannot be 1: it must be >=2"},
		{"spec: {min: _, replicas: >=min}", "1: spec.replicas cannot be 1: it must be >=2"},
		{"S=spec: replicas: >=S.min", "1: spec.replicas cannot be 1: it must be >=2"},
		{"metadata: labels: env: target.labels.env", `1: metadata.labels.env cannot be "dev": it must be "prod"`},
		{`metadata: labels: env: "prod" | "test"`, `1: metadata.labels.env cannot be "dev": it must be "prod" or "test"`},
		{`metadata: labels: [=~"/"]: "db"`, `1: metadata.labels["a.test/tier"] cannot be "web": it must be "db"`},
		{`spec: containers: [...{image: !~":latest$"}]`, `1: spec.containers[1].image cannot be "b:latest": it must be !~":latest$"`},
		{"#C: {name: \"a\", ...}\nif kind == \"Deployment\" {spec: containers: [...#C]}", `1: spec.containers[1].name cannot be "b": it must be "a"`},
		{"#D: {spec: {replicas: 2, ...}, ...}\nif target.name == \"lab\" {#D}", "1: spec.replicas cannot be 1: it must be 2"},
		{`spec: replicas: >=2 @message("two, for failover")`, "1: spec.replicas cannot be 1: two, for failover"},
		{`spec: replicas: >=2 | error("two in \(target.name)")`, "1: spec.replicas cannot be 1: two in lab"},
		{`spec: min?: _|_`, "1: spec.min is not allowed by the policy"},
		{"spec: containers: [...{\nenv?: _|_\nimage: =~\"^b\"}]",
			`3: spec.containers[0].image cannot be "reg/a:1": it must be =~"^b"` + "\n2: spec.containers[0].env is not allowed by the policy"},
		{`metadata: labels: close({env: _})`, `1: metadata.labels["a.test/tier"] is not allowed by the policy`},
		{"import \"list\"\nspec: containers: list.MaxItems(1)", "2: spec.containers breaks the policy: it does not satisfy list.MaxItems(1)"},
		{"for c in spec.containers if c.name == \"b\" {\n_b: error(\"no b\")}", "2:  breaks the policy: no b"},

		// Nothing is filled in.
		{`spec: paused: false`, "1: spec.paused is missing"},
		{`spec: paused: *false | bool`, "1: spec.paused is missing"},
		{`spec: paused!: bool`, "1: spec.paused is missing"},
		{`spec: volumes: [...{name: string}]`, "1: spec.volumes is missing"},
		{`spec: containers: [...{env: _}]`, "1: spec.containers[1].env is missing"},
		{`spec: {replicas: 5} | {paused: true}`, "1: spec.paused is missing"},
		{"#S: {paused: true, ...}\nspec: #S", "1: spec.paused is missing"},
		{"metadata: annotations: {\nowner: string @message(\"say who\")}", "2: metadata.annotations is missing, and with it metadata.annotations.owner: say who"},
		{`sepc: replicas?: <5`, "1: sepc is missing"},
		{"\nif spec.paused {spec: replicas: 0}", "2:  cannot be checked against the policy: undefined field: paused"},
		{"\n_ok: true & spec.no > 1", "2:  cannot be checked against the policy: undefined field: no"},
	} {
		if got := judge(t, c.source, deployment); got != c.want {
			t.Errorf("%s\ngot  %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestPolicyMistakes(t *testing.T) {
	for source, want := range map[string]string{
		"// nothing":                          "main.cue: the policy constrains nothing",
		"inputs: replicas: int":               "the policy constrains nothing",
		"#Policy: spec: replicas: 2":          "main.cue:1: #Policy is never used",
		"kind: _\n_rules: spec: replicas: 2":  "main.cue:2: _rules is never used",
		"sepc?: replicas: 2":                  `main.cue:1: resources have no field sepc, so this constrains nothing / did you mean "spec"?`,
		"resource?: spec: replicas: 2":        "resources have no field resource",
		`if kind == "X" {metdata?: name: _}`:  `did you mean "metadata"?`,
		"Deployment: spec: replicas: 2":       `write if kind == "Deployment"`,
		`if kind == "Deploymnet" {spec: _}`:   `main.cue:1: there is no kind "Deploymnet" / did you mean "Deployment"?`,
		`if knid == "Deployment" {spec: _}`:   "main.cue:1: knid is not defined",
		`if target.labels.evn == "" {a: 1}`:   `main.cue:1: target.labels has no key "evn"`,
		"spec: replicas: <=facts.dns.missing": `main.cue:1: facts.dns has no key "missing"`,
	} {
		if got := judge(t, source, deployment); !strings.Contains(got, want) {
			t.Errorf("%s\ngot  %s\nwant %s", source, got, want)
		}
	}
}

func TestPolicyKeepsSecretsOutOfMessages(t *testing.T) {
	for _, source := range []string{`stringData: [_]: =~"^x"`, `stringData: string`, `_x: stringData.a & "b"`} {
		if got := judge(t, source, "kind: Secret\nstringData: {a: CANARY}"); got == "" || strings.Contains(got, "CANARY") {
			t.Errorf("%s gives %q", source, got)
		}
	}
}

func TestPolicyJudgesWhatItSeesOnce(t *testing.T) {
	policies, err := LoadPolicies(filesOf(t, "spec: replicas: <2"), []string{"main.cue"})
	if err != nil {
		t.Fatal(err)
	}
	check, _ := policies[0].For(newEnv(t, variables))
	for i := range 6 {
		violations, err := check(data(t, fmt.Sprintf("metadata: {name: n%d}\nspec: {replicas: %d, other: %[1]d}", i, 1+i%2)))
		if err != nil || len(violations) != i%2 {
			t.Errorf("resource %d: %v, %v", i, violations, err)
		}
	}
	if got := len(policies[0].verdicts.results); got != 2 {
		t.Errorf("%d evaluations, want 2", got)
	}
}
