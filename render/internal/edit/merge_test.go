package edit

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const pod = "pod.yaml"

func sample() variant {
	return variant{pod: `apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  priority: 1 # low
  containers:
    - name: web
      image: web:1
      args: [a, b, c]
      ports:
        - containerPort: 80
          protocol: TCP
      envFrom:
        - configMapRef:
            name: settings-2456789bcd
    - name: side
      image: side:1
  tolerations:
    - operator: Exists
      effect: NoSchedule
  script: |
    one
    two
    three
`, "configmap.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings-2456789bcd\ndata:\n  a: b\n", "notes": "1\n2\n3\n"}
}

// swap is a replacement in the pod's text.
type swap [2]string

func (s swap) in(v variant) variant { return v.with(pod, s[0], s[1]) }

func TestEditsSurviveOtherChanges(t *testing.T) {
	for name, c := range map[string]struct{ edit, upgrade swap }{
		"another field":          {swap{"priority: 1", "priority: 2"}, swap{"web:1", "web:2"}},
		"a new first item":       {swap{"side:1", "side:2"}, swap{"  containers:\n", "  containers:\n    - name: first\n"}},
		"an added item":          {swap{"    - name: side\n", "    - name: new\n    - name: side\n"}, swap{"side:1", "side:2"}},
		"a removed item":         {swap{"    - name: side\n      image: side:1\n", ""}, swap{"web:1", "web:2"}},
		"another argument":       {swap{"c]", "c, d]"}, swap{"[a,", "[x,"}},
		"the next line":          {swap{"    one\n", "    1\n"}, swap{"    two\n", "    2\n"}},
		"inside an unkeyed item": {swap{"Exists", "Equal"}, swap{"NoSchedule", "NoExecute"}},
		"in a nested list":       {swap{"Exists", "Equal\n      values: [1]"}, swap{"  tolerations:\n", "  tolerations:\n    - operator: Lt\n"}},
		"beside a changed key":   {swap{"containerPort: 80", "containerPort: 81"}, swap{"TCP", "UDP"}},
		"another namespace":      {swap{"priority: 1", "priority: 2"}, swap{"namespace: shop", "namespace: store"}},
		"a new name":             {swap{"  name: web\n  namespace", "  name: www\n  namespace"}, swap{"web:1", "web:2"}},
		"a comment":              {swap{"  tolerations:", "  # why\n  tolerations:"}, swap{"NoSchedule", "NoExecute"}},
		"a removed comment":      {swap{" # low", ""}, swap{"priority: 1", "priority: 3"}},
	} {
		t.Run(name, func(t *testing.T) {
			kept := keep(t, nil, sample(), sample(), c.edit.in(sample()), "why")
			upgraded := c.upgrade.in(sample())
			want := c.upgrade.in(c.edit.in(sample()))
			// It makes no difference whether the upgrade came before keep was run.
			for _, set := range []Set{kept, keep(t, nil, upgraded, sample(), c.edit.in(sample()), "why")} {
				got, conflicts := replay(t, set, upgraded)
				if d := cmp.Diff(want, got); d != "" || conflicts != "" {
					t.Errorf("%s\n%s\n%s", conflicts, d, set.Format())
				}
			}
		})
	}
}

func TestConflictsShowThreeValues(t *testing.T) {
	const side = "    - name: side\n      image: side:1\n"
	for name, c := range map[string]struct {
		edit, upgrade swap
		want          string
		// rebased is what the result holds once the edit has won, or "" if it cannot.
		rebased string
	}{
		"a value": {swap{"priority: 1", "priority: 2"}, swap{"priority: 1", "priority: 3"},
			"spec.priority conflicts with what is generated now | it replaced: 1 | the edit: 2 | generated now: 3", "priority: 2"},
		"a type": {swap{"priority: 1", "priority: 2"}, swap{"priority: 1", `priority: "1"`}, `generated now: "1"`, "priority: 2"},
		"a removed field": {swap{"priority: 1", "priority: 2"}, swap{"  priority: 1 # low\n", ""},
			"it replaced: 1 | the edit: 2 | generated now: (absent)", "priority: 2"},
		"two additions": {swap{"spec:\n", "spec:\n  x: 1\n"}, swap{"spec:\n", "spec:\n  x: 2\n"},
			"it replaced: (absent) | the edit: 1 | generated now: 2", "x: 1"},
		"a change in what was removed": {swap{side, ""}, swap{"side:1", "side:2"},
			`containers[name=side].image conflicts with what is generated now | it replaced: "side:1" | the edit: (absent) | generated now: "side:2"`,
			"2456789bcd\n  tolerations"},
		"a line": {swap{"two", "2"}, swap{"two", "II"},
			`spec.script, line 2, conflicts with what is generated now | it replaced: "two" | the edit: "2" | generated now: "II"`, "one\n    2\n"},
		"the end of a list": {swap{"c]", "c, d]"}, swap{"c]", "c, e]"}, `generated now: ["a", "b", "c", "e"]`, "c, d]"},
		"an item's key":     {swap{"containerPort: 80", "containerPort: 81"}, swap{"containerPort: 80", "containerPort: 82"}, "[containerPort=80]", "containerPort: 81"},
		"a lost item":       {swap{"side:1", "side:2"}, swap{side, ""}, "(spec.containers[name=side] is no longer generated)", ""},
		"a doubled item":    {swap{"side:1", "side:2"}, swap{side, side + side}, "is no longer the only such item", ""},
		"a lost resource":   {swap{"side:1", "side:2"}, swap{"  name: web\n  namespace", "  name: www\n  namespace"}, "(Pod/web is no longer generated)", ""},
	} {
		t.Run(name, func(t *testing.T) {
			kept, upgraded := keep(t, nil, sample(), sample(), c.edit.in(sample()), "why"), c.upgrade.in(sample())
			if _, conflicts := replay(t, kept, upgraded); !strings.Contains(conflicts, c.want) {
				t.Errorf("got %q, want %q", conflicts, c.want)
			}
			rebased, err := kept.Rebase(upgraded.bundle(t), func(*Change) bool { return true }, "")
			if (err != nil) != (c.rebased == "") {
				t.Fatalf("rebase: %v", err)
			}
			if err != nil {
				return
			}
			got, conflicts := replay(t, reread(t, rebased), upgraded)
			if conflicts != "" || !strings.Contains(got[pod], c.rebased) || rebased[0].Reason != "why" {
				t.Errorf("after the rebase: %s\n%s\n%s", conflicts, got[pod], rebased.Format())
			}
		})
	}
}

func TestAnAdditionToAMapThatIsGone(t *testing.T) {
	with := func(name, entries string) variant {
		return sample().with(pod, "  namespace: shop\n", "  namespace: shop\n  "+name+":\n"+entries)
	}
	for name, conflict := range map[string]string{"labels": "", "annotations": "", "other": "(absent, as is all of metadata.other)"} {
		before := with(name, "    a: b\n")
		got, conflicts := replay(t, keep(t, nil, before, before, with(name, "    a: b\n    c: d\n"), "why"), sample())
		if conflict == "" && (conflicts != "" || got[pod] != with(name, "    c: d\n")[pod]) || !strings.Contains(conflicts, conflict) {
			t.Errorf("%s: %s\n%s", name, conflicts, got[pod])
		}
	}
}

func TestEachChangeKeepsItsReason(t *testing.T) {
	for name, generated := range map[string]variant{"same facts": sample(), "new facts": swap{"side:1", "side:2"}.in(sample())} {
		t.Run(name, func(t *testing.T) {
			first := sample().with(pod, "priority: 1", "priority: 2").with(pod, "web:1", "web:2").with(pod, "c]", "c, d]").
				with(pod, "  namespace: shop\n", "  namespace: shop\n  labels:\n    a: b\n").with(pod, "TCP", "UDP")
			second := first.with(pod, "priority: 2", "priority: 1").with(pod, "web:2", "web:3").with(pod, "d]", "d, e]").
				with(pod, "    a: b\n", "    a: b\n    c: d\n")
			kept := keep(t, keep(t, nil, sample(), sample(), first, "first"), generated, first, second, "second")
			got := map[string]string{}
			for _, c := range kept {
				got[c.Field.String()] = c.Action() + " " + c.Reason
			}
			want := map[string]string{
				"metadata.labels":                                            "added first",
				"metadata.labels.c":                                          "added second",
				"spec.containers[name=web].args":                             "changed first; second",
				"spec.containers[name=web].image":                            `"web:1" -> "web:3" second`,
				"spec.containers[name=web].ports[containerPort=80].protocol": `"TCP" -> "UDP" first`,
			}
			if d := cmp.Diff(want, got); d != "" {
				t.Error(d)
			}
		})
	}
}

func TestHashedNamesFollowTheirContent(t *testing.T) {
	const configMap, old, next = "configmap.yaml", "settings-2456789bcd", "settings-fghkmt2456"
	edited := sample().with(pod, "spec:\n", "spec:\n  also: "+old+"\n")
	kept := keep(t, nil, sample(), sample(), edited, "why")
	got, conflicts := replay(t, kept, sample().with(pod, old, next).with(configMap, old, next))
	if conflicts != "" || strings.Count(got[pod], next) != 2 {
		t.Errorf("an added reference does not follow the hash: %s\n%s", conflicts, got[pod])
	}

	got, _ = replay(t, keep(t, kept, sample(), edited, edited.with(configMap, "a: b", "a: c"), "why"), sample())
	name := got.bundle(t).Resources[0].Name()
	if name == old || !strings.HasPrefix(name, "settings-") || strings.Count(got[pod], name) != 2 {
		t.Errorf("new content has the name %s in:\n%s", name, got[pod])
	}

	without := sample()
	delete(without, configMap)
	if _, problem := replay(t, kept, without); !strings.Contains(problem, "refers to settings-<hash>, which is no longer generated") {
		t.Errorf("a dangling reference gives %q", problem)
	}
}

func TestSecretValuesStayOutOfMessages(t *testing.T) {
	generated := variant{"secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\nstringData:\n  key: CANARY1\n"}
	kept := keep(t, nil, generated, generated, generated.with("secret.yaml", "CANARY1", "CANARY2"), "why")
	_, conflicts := replay(t, kept, generated.with("secret.yaml", "CANARY1", "CANARY3"))
	if text := conflicts + kept[0].Action(); conflicts == "" || strings.Contains(text, "CANARY") {
		t.Errorf("got %q", text)
	}
}
