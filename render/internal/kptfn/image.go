package kptfn

import (
	"cmp"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
	"github.com/factmill/factmill/render/internal/kube"
)

func setImage(c *call) error {
	keys := []string{"name", "newName", "newTag", "digest"}
	settings, typed := c.config("SetImage")
	var additional []fieldSpec
	if typed {
		c.warnOfUnknown(settings, "image", "additionalImageFields", "fieldSpecs")
		additional = c.fieldSpecs(settings, "additionalImageFields")
		settings = c.mapAt(settings, "image")
		c.warnOfUnknown(settings, keys...)
	} else {
		c.refuseUnknown(settings, keys...)
	}
	name := c.textAt(settings, "name")
	change := kube.Image{Name: c.textAt(settings, "newName"), Tag: c.textAt(settings, "newTag"), Digest: c.textAt(settings, "digest")}
	switch {
	case name == "":
		c.fail(c.configError(settings, "the configuration does not say which image to change").Hintf("set name"))
	case change == kube.Image{}:
		c.fail(c.configError(settings, "the configuration does not say what to change in the image").Hintf("set newName, newTag or digest"))
	case change.Digest != "":
		change.Tag = ""
	}
	if c.err != nil {
		return c.err
	}

	from := cmp.Or(krm.Child(settings, "digest"), krm.Child(settings, "newTag"), krm.Child(settings, "newName"))
	found := false
	edit := fieldEdit{yaml.ScalarNode, func(old *yaml.Node) *yaml.Node {
		image := kube.ParseImage(krm.Text(old))
		// A name may bring its own tag, and then means only that version.
		if image.Name != name && image.String() != name && image.Name+":"+image.Tag != name {
			return old
		}
		found = true
		return asString(old, image.With(change).String(), from)
	}}
	for _, r := range c.resources {
		c.fail(c.editFields(r, imageFields(r), edit))
		c.fail(c.editFields(r, additional, edit))
	}
	if !found {
		c.report(krmfn.Info, nil, "", fmt.Sprintf("no container uses the image %s", name))
	}
	return c.err
}

func imageFields(r *krm.Resource) []fieldSpec {
	pod, ok := kube.BuiltInPodPath(r)
	if !ok {
		return nil
	}
	spec := strings.TrimPrefix(strings.ReplaceAll(pod, ".", "/")+"/spec/", "/")
	return fields(spec+"containers/image", spec+"initContainers/image")
}
