package steps

import (
	"path"
	"strings"

	"github.com/factmill/factmill/internal/diag"
)

// filesStep reads resources from manifest files.
type filesStep struct{}

func (filesStep) Spec() Spec { return Spec{Required: []string{"paths"}} }

func (filesStep) Run(call *Call) error {
	a := call.args()
	patterns := a.texts("paths")
	if a.err != nil {
		return a.err
	}
	var problems diag.List
	read := map[string]bool{}
	for _, pattern := range patterns {
		files, err := manifestFiles(call, pattern)
		problems.Add(err)
		for _, file := range files {
			if !read[file] {
				read[file] = true
				problems.Add(addManifests(call, file))
			}
		}
	}
	return diag.Locate(problems.Err(), call.pos("paths"))
}

func addManifests(call *Call, file string) error {
	documents, err := call.Host.Manifests(file)
	for _, d := range documents {
		if !isMarkedLocal(d.Root) {
			call.Bundle.Resources = append(call.Bundle.Resources, d.Resource())
		}
	}
	return err
}

func manifestFiles(call *Call, pattern string) ([]string, error) {
	files, err := call.Host.Glob(pattern)
	if err != nil {
		return nil, err
	}
	manifests := make([]string, 0, len(files))
	for _, file := range files {
		switch {
		case isManifestFile(file):
			manifests = append(manifests, file)
		case !sweepsTree(pattern, files):
			return nil, diag.Errorf(call.pos("paths"), "%s is not a .yaml, .yml or .json file", file).
				Hintf(`leave it out of paths; to copy it to the output, use step "file" with text = file(…)`)
		}
	}
	if len(manifests) == 0 {
		return nil, diag.Errorf(call.pos("paths"), "%q holds no .yaml, .yml or .json file", pattern).
			Hintf(`name a directory of manifests; other files are written by step "file"`)
	}
	return manifests, nil
}

func isManifestFile(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

// sweepsTree reports whether pattern takes whatever lies in a directory, rather than naming files.
func sweepsTree(pattern string, files []string) bool {
	last := path.Base(pattern)
	switch {
	case strings.Contains(pattern, "**") || strings.HasSuffix(pattern, "/"):
		return true
	case strings.ContainsAny(last, "*?[{"):
		return false
	default:
		return last != path.Base(files[0])
	}
}
