package kptfn

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
)

const (
	dependsOn = "config.kubernetes.io/depends-on"
	stringTag = "!!str"
)

func annotation(item *yaml.Node, key string) string {
	return krm.Text(item, "metadata", "annotations", key)
}

func pathOf(item *yaml.Node) string {
	return cmp.Or(annotation(item, krmfn.PathKey), annotation(item, krmfn.OldPathKey))
}

func isLocalConfig(r *krm.Resource) bool { return krmfn.IsLocalConfig(r.Root) }

// versionOf returns the part of r's apiVersion that follows the group.
func versionOf(r *krm.Resource) string {
	apiVersion := r.APIVersion()
	return apiVersion[strings.LastIndexByte(apiVersion, '/')+1:]
}

// followDependencies rewrites the entries of the depends-on annotations. follow returns an entry's new identity.
func followDependencies(resources []*krm.Resource, follow func(krm.ID) krm.ID) {
	for _, r := range resources {
		old := krm.Dig(r.Root, "metadata", "annotations", dependsOn)
		if krm.Text(old) == "" {
			continue
		}
		entries := strings.Split(old.Value, ",")
		for i, entry := range entries {
			written := strings.TrimSpace(entry)
			parts := strings.Split(written, "/")
			switch {
			case len(parts) == 3:
				parts[2] = follow(krm.ID{Group: parts[0], Kind: parts[1], Name: parts[2]}).Name
			case len(parts) == 5 && parts[1] == "namespaces":
				id := follow(krm.ID{Group: parts[0], Namespace: parts[2], Kind: parts[3], Name: parts[4]})
				parts[2], parts[4] = id.Namespace, id.Name
			}
			entries[i] = strings.Replace(entry, written, strings.Join(parts, "/"), 1)
		}
		metadata := krm.Child(r.Root, "metadata")
		annotations := krm.With(krm.Child(metadata, "annotations"), dependsOn, asString(old, strings.Join(entries, ","), nil))
		r.Root = krm.With(r.Root, "metadata", krm.With(metadata, "annotations", annotations))
	}
}

// withText returns a scalar with the place, quotes and comments of old, which may be nil.
// from, if set, is the node that the text came from.
func withText(old *yaml.Node, text string, from *yaml.Node) *yaml.Node {
	n := yaml.Node{Kind: yaml.ScalarNode, Tag: stringTag}
	if old != nil {
		n = *old
	}
	n.Value = text
	if from != nil && from.Column < 0 {
		n.Column = from.Column // the mark by which explain knows the input behind a node
	}
	return &n
}

// asString is withText for text that must read back as a string. It returns old if that is the string already.
func asString(old *yaml.Node, text string, from *yaml.Node) *yaml.Node {
	if old != nil && old.Kind != yaml.ScalarNode {
		old = nil
	}
	made := krm.String(text)
	if krm.Equal(old, made) {
		return old
	}
	n := withText(old, text, from)
	n.Tag, n.Style = stringTag, n.Style&^yaml.TaggedStyle
	if !krm.Equal(n, made) || strings.IndexFunc(text, unicode.IsLetter) != 0 {
		n.Line = 0 // a plain scalar with a line is written as it is, even if YAML 1.1 takes it for another type
	}
	return n
}

// asWritten is withText for text that is read as if it had been typed there: without quotes, 3 is a number.
func asWritten(old *yaml.Node, text string, from *yaml.Node) *yaml.Node {
	n := withText(old, text, from)
	n.Tag, n.Style = stringTag, n.Style&^yaml.TaggedStyle
	switch {
	case n.Style != 0:
	case text == "":
		n.Style = yaml.DoubleQuotedStyle
	case text != "<<":
		n.Tag = (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).ShortTag()
	}
	if old != nil && old.Value == text && old.Tag == n.Tag {
		return old
	}
	return n
}

// editContent applies change to the nodes of n.Content, and copies n at most once.
func editContent(n *yaml.Node, change func(i int, child *yaml.Node) (*yaml.Node, error)) (*yaml.Node, error) {
	result := n
	for i, child := range n.Content {
		changed, err := change(i, child)
		if err != nil {
			return nil, err
		}
		if changed != child {
			if result == n {
				result = krm.WithContent(n, slices.Clone(n.Content))
			}
			result.Content[i] = changed
		}
	}
	return result, nil
}
