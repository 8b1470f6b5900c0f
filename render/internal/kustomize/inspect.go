package kustomize

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/tree"
)

// kustomize fetches and clones without asking its file system, so addresses must be found before it sees them.
var (
	webAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^https?:`) })
	anyAddress = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^(https?:|git::|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@.*[:/]|github\.com[:/])`)
	})
)

// inspect refuses a kustomization that would make kustomize go beyond the tree.
func (f *fileSystem) inspect(file string) error {
	data, err := f.files.Read(file)
	if err != nil {
		return diag.Locate(err, diag.Pos{File: file})
	}
	var k types.Kustomization
	if err := k.Unmarshal(data); err != nil {
		return diag.Errorf(diag.Pos{File: file}, "kustomize failed: %v", err).
			Hintf("check the file's indentation, and the names and types of its fields")
	}
	k.FixKustomization()
	f.setsSchema = f.setsSchema || len(k.OpenAPI) > 0
	if len(k.HelmCharts) > 0 {
		return diag.Errorf(diag.Pos{File: file}, "the Helm charts of a kustomization are not run").
			Hintf("save the output of `helm template` in a file, and list that under resources")
	}
	in := source{file, data}
	if err := in.refuse(webAddress(), filesOf(&k)); err != nil {
		return err
	}
	for _, entry := range slices.Concat(k.Resources, k.Components) {
		if _, _, err := f.locate(in, entry); err != nil {
			return err
		}
	}
	for _, entry := range slices.Concat(k.Generators, k.Transformers, k.Validators) {
		if err := f.inspectSettings(in, entry); err != nil {
			return err
		}
	}
	return nil
}

// locate finds an entry that may be a file or a directory, and so may also be a git address.
func (f *fileSystem) locate(in source, entry string) (string, tree.Kind, error) {
	if err := in.refuse(anyAddress(), []string{entry}); err != nil {
		return "", tree.Absent, err
	}
	name, err := tree.Join(path.Dir(in.file), entry)
	kind := tree.Absent
	if err == nil {
		kind, err = f.files.Kind(name)
	}
	if err == nil && kind == tree.Absent {
		err = f.files.Missing(name, tree.RelativeHint)
	}
	if err != nil {
		return "", kind, diag.Locate(err, in.find(entry))
	}
	return name, kind, nil
}

// inspectSettings checks a generator, transformer or validator: inline YAML, a file or a directory.
func (f *fileSystem) inspectSettings(in source, entry string) error {
	factory := provider.NewDefaultDepProvider().GetResourceFactory()
	if inline, err := factory.SliceFromBytes([]byte(entry)); err == nil {
		// kustomize takes text that repeats a resource for a path, so it must not look like an address either.
		if err := in.refuse(anyAddress(), []string{entry}); err != nil {
			return err
		}
		return in.refuseIn(inline)
	}
	name, kind, err := f.locate(in, entry)
	if err != nil {
		return err
	}
	if kind == tree.Dir {
		if !f.vetted[name] {
			f.unvetted = name
		}
		return nil
	}
	data, err := f.files.Read(name)
	if err != nil {
		return diag.Locate(err, in.find(entry))
	}
	settings, _ := factory.SliceFromBytes(data) // kustomize reports a malformed file
	return source{name, data}.refuseIn(settings)
}

// vet checks a directory of settings as built, since its patches may put addresses into them.
func (b *build) vet(dir string) error {
	b.vetted[dir] = true
	// The annotation keeps settings that are marked as local in the result.
	const wrapper = `{resources: [%q], commonAnnotations: {config.kubernetes.io/local-config: "false"}}`
	built, err := b.run(&fileSystem{build: b, wrapper: fmt.Appendf(nil, wrapper, ".."+mounted(dir))}, wrapperDir)
	if err != nil {
		return err
	}
	file, err := Find(b.files, dir)
	if err != nil {
		return err
	}
	return source{file: file}.refuseIn(built.Resources())
}

// filesOf lists the entries that kustomize reads as single files.
func filesOf(k *types.Kustomization) []string {
	names := slices.Concat(k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // deprecated, but still read
		names = append(names, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // deprecated, but still read
		names = append(names, string(patch))
	}
	for _, replacement := range k.Replacements {
		names = append(names, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		names = append(names, generatorFiles(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		names = append(names, generatorFiles(generator.KvPairSources)...)
	}
	return names
}

func generatorFiles(sources types.KvPairSources) []string {
	names := append(slices.Clone(sources.EnvSources), sources.EnvSource)
	for _, entry := range sources.FileSources {
		if _, name, hasKey := strings.Cut(entry, "="); hasKey {
			entry = name
		}
		names = append(names, entry)
	}
	return names
}

// source is a file that names others.
type source struct {
	file string
	data []byte
}

// refuseIn checks the fields through which kustomize's built-in generators and transformers read files.
func (s source) refuseIn(settings []*resource.Resource) error {
	for _, setting := range settings {
		var fields struct {
			types.KvPairSources
			Path, TargetFilePath string
			Paths                []string
			Replacements         []struct{ Path string }
		}
		// Fields of the wrong type are left for kustomize to report; the others are filled in all the same.
		data, _ := setting.MarshalJSON()
		_ = json.Unmarshal(data, &fields)
		names := slices.Concat(generatorFiles(fields.KvPairSources), fields.Paths, []string{fields.Path, fields.TargetFilePath})
		for _, replacement := range fields.Replacements {
			names = append(names, replacement.Path)
		}
		if err := s.refuse(webAddress(), names); err != nil {
			return err
		}
	}
	return nil
}

func (s source) refuse(address *regexp.Regexp, names []string) error {
	for _, name := range names {
		if address.MatchString(strings.ToLower(name)) {
			return diag.Errorf(s.find(name), "%s is remote, and a render never uses the network", name).
				Hintf("copy it into the project, for example with `kustomize localize`; if it is a local path, start it with ./")
		}
	}
	return nil
}

// find returns where text is written, or just the file.
func (s source) find(text string) diag.Pos {
	pending, _ := codec.ParseYAML(s.file, s.data)
	for len(pending) > 0 {
		n := pending[0]
		if n.Kind == yaml.ScalarNode && (n.Value == text || strings.HasSuffix(n.Value, "="+text)) {
			return codec.Pos(s.file, n)
		}
		pending = append(pending[1:], n.Content...)
	}
	return diag.Pos{File: s.file}
}
