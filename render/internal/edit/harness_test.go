package edit

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/factmill/factmill/render/internal/krm"
)

// variant holds files by name. Those that end in .yaml are resources.
type variant map[string]string

func (v variant) with(name, old, replacement string) variant {
	if !strings.Contains(v[name], old) {
		panic(name + " does not hold " + old)
	}
	changed := maps.Clone(v)
	changed[name] = strings.Replace(v[name], old, replacement, 1)
	return changed
}

func (v variant) bundle(t *testing.T) krm.Bundle {
	t.Helper()
	var bundle krm.Bundle
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if !strings.HasSuffix(name, ".yaml") {
			bundle.Files = append(bundle.Files, krm.File{Path: name, Data: []byte(v[name])})
			continue
		}
		documents, err := krm.Parse(name, []byte(v[name]))
		if err != nil {
			t.Fatalf("%v in:\n%s", err, v[name])
		}
		bundle.Resources = append(bundle.Resources, documents[0].Resource())
	}
	return bundle
}

// keep records the difference between written and edited, and returns the set as it reads back from its file.
func keep(t *testing.T, old Set, generated, written, edited variant, reason string) Set {
	t.Helper()
	var hands []HandEdit
	var ids []krm.ID
	all := maps.Clone(written)
	maps.Copy(all, edited)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		base, wasThere := written[name]
		data, isThere := edited[name]
		hand := HandEdit{Path: name, Shown: name, Base: []byte(base), Data: []byte(data), Added: !wasThere, Deleted: !isThere}
		if wasThere && strings.HasSuffix(name, ".yaml") {
			hand.Resource = variant{name: base}.bundle(t).Resources[0].ID()
			ids = append(ids, hand.Resource)
		}
		if base != data || wasThere != isThere {
			hands = append(hands, hand)
		}
	}
	kept, _, err := old.Keep(generated.bundle(t), ids, hands, reason)
	if err != nil {
		t.Fatalf("%v\nwritten: %v\nedited: %v\nold:\n%s", err, written, edited, old.Format())
	}
	return reread(t, kept)
}

func reread(t *testing.T, s Set) Set {
	t.Helper()
	parsed, err := Parse("edits.yaml", s.Format())
	if err != nil {
		t.Fatalf("%v in:\n%s", err, s.Format())
	}
	return parsed
}

// replay returns the variant with its edits, and the text of their conflicts. A resource's file is named after its kind.
func replay(t *testing.T, s Set, generated variant) (variant, string) {
	t.Helper()
	bundle := generated.bundle(t)
	replayed, err := s.Replay(&bundle, false)
	if err != nil {
		return nil, err.Error()
	}
	var conflicts string
	for _, outcome := range replayed.Outcomes {
		for _, clash := range outcome.Conflicts() {
			d := outcome.Describe(clash, "")
			conflicts += d.Summary
			for _, note := range d.Notes[1:] {
				conflicts += " | " + strings.Join(strings.Fields(note.Text), " ")
			}
		}
	}
	result := variant{}
	for _, r := range bundle.Resources {
		result[strings.ToLower(r.Kind())+".yaml"] = string(r.YAML())
	}
	for _, file := range bundle.Files {
		result[file.Path] = string(file.Data)
	}
	return result, conflicts
}
