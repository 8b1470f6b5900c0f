package steps

import "slices"

// Meant returns the step's own word for an argument that other steps or tools call name, or "". Spelling would
// mislead here: it leads from path to jsonnet's jpath, and from file to the files that cue writes.
func (s Spec) Meant(name string) string {
	for _, synonyms := range [][]string{
		{"file", "files", "path", "paths", "dir", "script", "main", "chart", "crds", "command"},
		{"vars", "params", "values", "inputs", "config", "variables", "ext_vars"},
		{"field", "expression"},
	} {
		if !slices.Contains(synonyms, name) {
			continue
		}
		for _, own := range slices.Concat(s.Required, s.Optional) {
			if slices.Contains(synonyms, own) {
				return own
			}
		}
	}
	return ""
}
