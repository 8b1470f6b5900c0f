package krmfn

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/render/internal/krm"
)

// The annotations by which a function knows an item. The first three have an older spelling.
const (
	internalPrefix = "internal.config.kubernetes.io/"

	PathKey     = internalPrefix + "path"
	IndexKey    = internalPrefix + "index"
	IDKey       = internalPrefix + "id"
	PackageKey  = internalPrefix + "package-path"
	IndentKey   = internalPrefix + "seqindent"
	OldPathKey  = "config.kubernetes.io/path"
	OldIndexKey = "config.kubernetes.io/index"
	OldIDKey    = "config.k8s.io/id"
)

// LocalConfigKey is the annotation that IsLocalConfig reads.
const LocalConfigKey = "config.kubernetes.io/local-config"

// IsRunnerKey reports whether an annotation is the bookkeeping of whatever runs a function.
func IsRunnerKey(key string) bool {
	return strings.HasPrefix(key, internalPrefix) || key == OldPathKey || key == OldIndexKey || key == OldIDKey
}

// IsLocalConfig reports whether a resource is marked as being for tools only. As in kpt and kustomize, any text but
// "false" marks it.
func IsLocalConfig(root *yaml.Node) bool {
	text := krm.Text(root, "metadata", "annotations", LocalConfigKey)
	return text != "" && text != "false"
}

// Annotate returns a resource as an item that is alone in a file named after it. id counts from 1.
func Annotate(r *krm.Resource, id int) *yaml.Node {
	file := path.Join(r.Namespace(), strings.ToLower(r.Kind())+"_"+r.Name()+".yaml")
	metadata := krm.Child(r.Root, "metadata")
	annotations := krm.Child(metadata, "annotations")
	if metadata == nil || metadata.Kind != yaml.MappingNode || !krm.IsNull(annotations) && annotations.Kind != yaml.MappingNode {
		return r.Root
	}
	for _, pair := range [...][2]string{
		{PathKey, file}, {IndexKey, "0"}, {IDKey, strconv.Itoa(id)},
		{OldPathKey, file}, {OldIndexKey, "0"}, {OldIDKey, strconv.Itoa(id)},
	} {
		annotations = krm.With(annotations, pair[0], krm.String(pair[1]))
	}
	return krm.With(r.Root, "metadata", krm.With(metadata, "annotations", annotations))
}

// ID returns the id that an item was sent with, or 0.
func ID(item *yaml.Node) int {
	annotations := krm.Dig(item, "metadata", "annotations")
	id, _ := strconv.Atoi(cmp.Or(krm.Text(annotations, IDKey), krm.Text(annotations, OldIDKey)))
	return id
}

// Strip undoes Annotate. original is the resource before that, or nil for one that the function made.
func Strip(item, original *yaml.Node) *yaml.Node {
	metadata := krm.Child(item, "metadata")
	annotations := krm.Child(metadata, "annotations")
	if annotations == nil || annotations.Kind != yaml.MappingNode {
		return item
	}
	for _, key := range krm.Keys(annotations) {
		if IsRunnerKey(key) {
			annotations = krm.Without(annotations, key)
		}
	}
	if len(annotations.Content) == 0 {
		if annotations = krm.Dig(original, "metadata", "annotations"); annotations == nil || len(annotations.Content) > 0 {
			return krm.With(item, "metadata", krm.Without(metadata, "annotations"))
		}
	}
	return krm.With(item, "metadata", krm.With(metadata, "annotations", annotations))
}
