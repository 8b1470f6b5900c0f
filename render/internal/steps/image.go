package steps

import (
	"cmp"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/kube"
)

// imageStep changes the name, tag or digest of an image wherever it is used.
type imageStep struct{}

func (imageStep) Spec() Spec {
	return Spec{Required: []string{"name"}, Optional: []string{"new_name", "tag", "new_tag", "digest"}, Selects: true}
}

func (imageStep) Run(call *Call) error {
	a := call.args()
	name := a.needText("name")
	a.check("name", kube.CheckImageName(name))
	a.needAny("new_name", "tag", "new_tag", "digest")
	if a.given("tag") && a.given("new_tag") {
		a.fail(diag.Errorf(call.pos("new_tag"), "tag and new_tag are two names for one argument").Hintf("keep only tag"))
	}
	change := kube.Image{
		Name:   a.checkedText("new_name", kube.CheckImageName),
		Tag:    cmp.Or(a.checkedText("tag", kube.CheckTag), a.checkedText("new_tag", kube.CheckTag)),
		Digest: a.checkedText("digest", kube.CheckDigest),
	}
	if a.err != nil {
		return a.err
	}
	if kube.SetImage(call.Selected, name, change, call.derivedFrom("tag", "new_tag", "digest", "new_name")) || call.Lenient {
		return nil
	}
	return imageNotFound(call.pos("name"), name, kube.ImageNames(call.Selected))
}

func imageNotFound(at diag.Pos, name string, present []string) error {
	const few = 12
	d := diag.Errorf(at, "no container uses the image %q", name)
	if len(present) == 0 {
		return d.Hintf("the selected resources have no images: move this step below the one that makes them, or set optional = true")
	}
	d = d.Notef(diag.Pos{}, "the images are: %s", diag.Enumerate(present, few))
	if nearest, ok := diag.Nearest(name, present); ok {
		return d.Hintf("did you mean %q?", nearest)
	}
	return d.Hintf("name one of them in full, or set optional = true if the image may be absent")
}
