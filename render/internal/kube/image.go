package kube

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

// Image is a reference to a container image. Any part may be empty.
type Image struct {
	Name, Tag, Digest string
}

// ParseImage splits "registry:5000/web:1.2@sha256:…". A colon before the last slash belongs to a port.
func ParseImage(text string) Image {
	name, digest, _ := strings.Cut(text, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		return Image{Name: name[:colon], Tag: name[colon+1:], Digest: digest}
	}
	return Image{Name: name, Digest: digest}
}

func (i Image) String() string {
	text := i.Name
	if i.Tag != "" {
		text += ":" + i.Tag
	}
	if i.Digest != "" {
		text += "@" + i.Digest
	}
	return text
}

// With returns the image with the parts that change has.
// It replaces the tag and digest together, since an old digest would override a new tag.
func (i Image) With(change Image) Image {
	if change.Tag != "" || change.Digest != "" {
		i.Tag, i.Digest = change.Tag, change.Digest
	}
	i.Name = cmp.Or(change.Name, i.Name)
	return i
}

// CheckImageName reports a name that has a tag or digest, or that no registry would take.
func CheckImageName(name string) error {
	switch parsed := ParseImage(name); {
	case parsed.Name != name:
		return diag.Errorf(diag.Pos{}, "the image name %q includes a tag or digest", name).
			Hintf("write only %q here, and give the rest as tag or digest", parsed.Name)
	case name == "" || strings.ContainsAny(name, " \t\r\n") || slices.Contains(strings.Split(name, "/"), ""):
		return diag.Errorf(diag.Pos{}, "%q is not a valid image name", name).
			Hintf(`write it like "nginx" or "registry.example.com:5000/team/web"`)
	}
	return nil
}

// CheckTag reports a tag that no image can have.
func CheckTag(tag string) error {
	const maxTag = 128
	if tag != "" && len(tag) <= maxTag && consistsOf(tag, "_.-") && tag[0] != '.' && tag[0] != '-' {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "%q is not a valid image tag", tag).
		Hintf("use at most 128 letters, digits, '_', '.' and '-', not starting with '.' or '-'; a digest has its own argument")
}

// CheckDigest reports a digest that is not an algorithm and a hash.
func CheckDigest(digest string) error {
	algorithm, hash, _ := strings.Cut(digest, ":")
	if hasPlainEnds(algorithm) && consistsOf(algorithm, "+._-") && hash != "" && consistsOf(hash, "=_-") {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "%q is not a valid image digest", digest).Hintf(`write "sha256:" and then the hash`)
}

// SetImage gives every image called name the parts that change has, and reports whether there was one.
func SetImage(resources []*krm.Resource, name string, change Image, derive Derive) (found bool) {
	editImages(resources, func(old *yaml.Node) *yaml.Node {
		image := ParseImage(old.Value)
		if image.Name != name {
			return old
		}
		found = true
		if changed := image.With(change); changed != image {
			return derive(changed.String())
		}
		return old
	})
	return found
}

// ImageNames returns the names of the images in use, sorted and without repeats.
func ImageNames(resources []*krm.Resource) []string {
	var names []string
	editImages(resources, func(image *yaml.Node) *yaml.Node {
		names = append(names, ParseImage(image.Value).Name)
		return image
	})
	slices.Sort(names)
	return slices.Compact(names)
}

func editImages(resources []*krm.Resource, change func(*yaml.Node) *yaml.Node) {
	for _, r := range resources {
		if !kindOf(r).isCRD() {
			r.Root = editImagesBelow(r.Root, change)
		}
	}
}

// editImagesBelow looks at any depth, which is how it finds the containers of custom kinds.
func editImagesBelow(n *yaml.Node, change func(*yaml.Node) *yaml.Node) *yaml.Node {
	lists := containerLists()
	return editContent(n, func(i int, child *yaml.Node) *yaml.Node {
		if len(child.Content) == 0 {
			return child
		}
		if n.Kind == yaml.MappingNode && i%2 == 1 && child.Kind == yaml.SequenceNode {
			switch key := n.Content[i-1].Value; {
			case slices.Contains(lists[:], key):
				return editText(child, "", "image", change)
			case key == "volumes":
				return editText(child, "image", "reference", change)
			}
		}
		return editImagesBelow(child, change)
	})
}

func editText(n *yaml.Node, path, key string, change func(*yaml.Node) *yaml.Node) *yaml.Node {
	return edit(n, path, func(holder *yaml.Node) *yaml.Node {
		if krm.Text(holder, key) == "" {
			return holder
		}
		return krm.With(holder, key, change(krm.Child(holder, key)))
	})
}
