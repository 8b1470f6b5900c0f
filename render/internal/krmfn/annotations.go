package krmfn

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/render/internal/krm"
)

// The annotations by which a function knows an item. Each has an older spelling.
const (
	internalPrefix = "internal.config.kubernetes.io/"
	oldPathKey     = "config.kubernetes.io/path"
	oldIndexKey    = "config.kubernetes.io/index"
	oldIDKey       = "config.k8s.io/id"
)

// Annotate returns a resource as an item that is alone in a file named after it. id counts from 1.
func Annotate(r *krm.Resource, id int) *yaml.Node {
	file := path.Join(r.Namespace(), strings.ToLower(r.Kind())+"_"+r.Name()+".yaml")
	metadata := krm.Child(r.Root, "metadata")
	annotations := krm.Child(metadata, "annotations")
	if metadata == nil || metadata.Kind != yaml.MappingNode || !krm.IsNull(annotations) && annotations.Kind != yaml.MappingNode {
		return r.Root
	}
	for _, pair := range [...][2]string{
		{internalPrefix + "path", file}, {internalPrefix + "index", "0"}, {internalPrefix + "id", strconv.Itoa(id)},
		{oldPathKey, file}, {oldIndexKey, "0"}, {oldIDKey, strconv.Itoa(id)},
	} {
		annotations = krm.With(annotations, pair[0], krm.String(pair[1]))
	}
	return krm.With(r.Root, "metadata", krm.With(metadata, "annotations", annotations))
}

// ID returns the id that an item was sent with, or 0.
func ID(item *yaml.Node) int {
	annotations := krm.Dig(item, "metadata", "annotations")
	id, _ := strconv.Atoi(cmp.Or(krm.Text(annotations, internalPrefix+"id"), krm.Text(annotations, oldIDKey)))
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
		if strings.HasPrefix(key, internalPrefix) || key == oldPathKey || key == oldIndexKey || key == oldIDKey {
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
