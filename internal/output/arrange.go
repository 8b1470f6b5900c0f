package output

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/factmill/factmill/internal/diag"
)

const kustomizationFile = "kustomization.yaml"

// Arrange names the resources' files, checks the other files' paths and, where there are resources, adds
// kustomization.yaml. The result is in path order and does not depend on the order of the arguments.
func Arrange(resources, others []File) ([]File, error) {
	taken, problems := checkOthers(others, len(resources) > 0)
	problems = append(problems, checkResources(resources)...)
	if len(problems) > 0 {
		return nil, problems
	}
	files := append(make([]File, 0, len(resources)+len(others)+1), resources...)
	if err := nameResources(files, taken); err != nil {
		return nil, err
	}
	if len(files) > 0 {
		names := make([]string, len(files))
		for i, file := range files {
			names[i] = file.Path
		}
		files = append(files, kustomization(names))
	}
	files = append(files, others...)
	slices.SortFunc(files, byPath)
	return files, nil
}

// checkOthers also returns the folded paths of the files and of their directories.
func checkOthers(others []File, besideResources bool) (map[string]*File, diag.List) {
	if len(others) == 0 {
		return nil, nil
	}
	var problems diag.List
	taken := make(map[string]*File, len(others))
	for i := range others {
		file := &others[i]
		if err := CheckPath(file.Path); err != nil {
			problems.Add(diag.Locate(err, file.At))
			continue
		}
		path := fold(file.Path)
		if top, _, _ := strings.Cut(path, "/"); besideResources && isKustomizationName(top) {
			problems.Add(diag.Errorf(file.At, "%s clashes with the kustomization.yaml that lists this app's resources", file.Path).
				Hintf("give the file another path, or write it from an app without resources"))
			continue
		}
		if problem := claimPath(taken, path, file); problem != nil {
			problems.Add(problem)
		}
	}
	return taken, problems
}

// isKustomizationName knows the names that kustomize reads; it refuses a directory that has two of them.
func isKustomizationName(folded string) bool {
	return folded == kustomizationFile || folded == "kustomization.yml" || folded == "kustomization"
}

func claimPath(taken map[string]*File, path string, file *File) *diag.Diagnostic {
	first := taken[path]
	if first != nil && fold(first.Path) == path {
		return diag.Errorf(file.At, "two files have the path %s", file.Path).
			Notef(first.At, "%s is also made here", first.Path).
			Hintf("give one of them another path; paths that differ only in case are the same on macOS and Windows")
	}
	for dir := range parents(path) {
		if other := taken[dir]; other != nil && fold(other.Path) == dir {
			first = other
		}
	}
	if first != nil {
		return diag.Errorf(file.At, "%s and %s need one path as both a file and a directory", first.Path, file.Path).
			Notef(first.At, "%s is made here", first.Path).
			Hintf("give one of them another path")
	}
	taken[path] = file
	for dir := range parents(path) {
		taken[dir] = file
	}
	return nil
}

func checkResources(resources []File) diag.List {
	var problems diag.List
	seen := make(map[ID]int, len(resources))
	for i, file := range resources {
		first, repeated := seen[file.Resource]
		switch {
		case file.Resource.Kind == "":
			problems.Add(diag.Errorf(file.At, "a resource has no kind").Hintf("set its kind"))
		case repeated:
			problems.Add(diag.Errorf(file.At, "resource %s is made twice", file.Resource).
				Notef(resources[first].At, "it is also made here").
				Hintf("remove or rename one of them; to change a resource, use a set or patch step"))
		default:
			seen[file.Resource] = i
		}
	}
	return problems
}

// detail is how much of a resource's identity its file name shows.
type detail uint8

const (
	kindAndName detail = iota
	withNamespace
	withGroup
	withShortHash
	withLongHash
)

// nameResources gives more detail to every name that clashes, all at once, so that no resource wins by coming first.
func nameResources(files []File, taken map[string]*File) error {
	details := make([]detail, len(files))
	uses := make(map[string]int, len(files))
	for i := range files {
		files[i].Path = fileName(files[i].Resource, kindAndName)
	}
	for clashed := true; clashed; {
		clashed = false
		clear(uses)
		for i := range files {
			uses[files[i].Path]++
		}
		for i := range files {
			file := &files[i]
			if uses[file.Path] == 1 && taken[file.Path] == nil {
				continue
			}
			if details[i] == withLongHash {
				return diag.Errorf(file.At, "every file name for resource %s is taken", file.Resource).
					Hintf("give the file %s another path", file.Path)
			}
			clashed = true
			details[i]++
			file.Path = fileName(file.Resource, details[i])
		}
	}
	return nil
}

func fileName(id ID, level detail) string {
	const maxPart = 63
	var suffix string
	if level >= withNamespace && id.Namespace != "" {
		suffix += "_" + clip(portable(id.Namespace), maxPart)
	}
	if level >= withGroup && id.Group != "" {
		suffix += "_" + clip(portable(id.Group), maxPart)
	}
	if level >= withShortHash {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s\x00%s", id.Group, id.Kind, id.Namespace, id.Name))
		size := 4
		if level == withLongHash {
			size = 16
		}
		suffix += "_" + hex.EncodeToString(sum[:size])
	}
	suffix += ".yaml"
	// A dot in the kind could make a hidden file, or a Windows device such as "nul.x_a.yaml".
	kind := strings.ReplaceAll(portable(id.Kind), ".", "-")
	return clip(kind+"_"+portable(id.Name), maxName-len(suffix)) + suffix
}

func clip(text string, size int) string { return text[:min(len(text), size)] }

func portable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9', r == '.', r == '_':
			return r
		case 'A' <= r && r <= 'Z':
			return r + 'a' - 'A'
		}
		return '-'
	}, text)
}

// kustomization sorts names and returns the file that lists them.
func kustomization(names []string) File {
	const head = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n"
	slices.Sort(names)
	data := append(make([]byte, 0, len(head)+40*len(names)), head...)
	for _, name := range names {
		if portable(name) != name { // a held file's name comes from the index
			name = strconv.Quote(name)
		}
		data = append(append(append(data, "- "...), name...), '\n')
	}
	return File{Path: kustomizationFile, Data: data}
}
