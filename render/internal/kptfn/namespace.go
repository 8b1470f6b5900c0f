package kptfn

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/kube"
)

// move is a run of set-namespace.
type move struct {
	*call
	to         *yaml.Node
	matcher    string
	additional []fieldSpec
	// moved says, by old identity, whether each namespaced item has left its namespace.
	moved map[krm.ID]bool
}

func (c *call) newMove() *move {
	settings, typed := c.config("SetNamespace", "SetNamespaceConfig")
	m := &move{call: c, matcher: c.textAt(settings, "namespaceMatcher"), moved: make(map[krm.ID]bool, len(c.resources))}
	key := "namespace"
	switch {
	case typed:
		c.warnOfUnknown(settings, key, "namespaceMatcher", "additionalNamespaceFields", "fieldSpecs")
		m.additional = c.fieldSpecs(settings, "additionalNamespaceFields")
	case krm.Text(c.in.Config, "metadata", "name") == "kptfile.kpt.dev" && krm.Text(settings, key) == "":
		key = "name"
	}
	if m.to = krm.Child(settings, key); c.textAt(settings, key) == "" {
		d := c.configError(cmp.Or(m.to, settings), "the configuration names no namespace").Hintf("set %s", key)
		if typo, ok := diag.Nearest(key, krm.Keys(settings)); ok {
			d = d.Hintf("write %s in the place of %s", key, typo)
		}
		c.fail(d)
	}
	return m
}

func setNamespace(c *call) error {
	m := c.newMove()
	if c.err != nil {
		return c.err
	}
	applied := slices.DeleteFunc(slices.Clone(c.resources), isLocalConfig)
	if err := m.checkOrigins(applied); err != nil {
		return err
	}
	for _, r := range applied {
		m.moveItem(r)
	}
	for _, r := range applied {
		if r.Kind() == "RoleBinding" {
			c.fail(c.editFields(r, fields("subjects"), fieldEdit{yaml.MappingNode, m.followAccount}))
		}
	}
	followDependencies(applied, m.followDependency)
	return c.err
}

func (m *move) isNamespaced(r *krm.Resource) bool {
	switch cluster, known := kube.BuiltInScope(r); {
	case r.Kind() == "":
		return false
	case known:
		return !cluster
	}
	return r.Namespace() != "" || m.isEarly() && r.Group() != "kpt.dev" && r.Group() != "kustomize.config.k8s.io"
}

// isEarly reports whether the release is one built on kustomize, which takes an unknown kind for namespaced and knows
// nothing of origins.
func (m *move) isEarly() bool {
	return m.isRelease("v0.1", "v0.2")
}

// originOf returns the namespace that r had upstream or, for a Namespace, its name there. It is "" if none is recorded.
func originOf(r *krm.Resource) string {
	parts := strings.Split(annotation(r.Root, "internal.kpt.dev/upstream-identifier"), "|")
	switch {
	case len(parts) != 4:
		return ""
	case r.Kind() == "Namespace" && r.Group() == "":
		return parts[3]
	case parts[2] == "~C":
		return ""
	}
	return parts[2]
}

// checkOrigins refuses to merge namespaces that were apart upstream.
func (m *move) checkOrigins(resources []*krm.Resource) error {
	if m.matcher != "" || m.isEarly() {
		return nil
	}
	var first *krm.Resource
	for _, r := range resources {
		switch origin := originOf(r); {
		case origin == "" || !m.isNamespaced(r):
		case first == nil:
			first = r
		case origin != originOf(first):
			return diag.Errorf(m.place(r.Root, nil), "the resources come from more than one namespace: %s and %s", originOf(first), origin).
				Notef(m.place(first.Root, nil), "%s/%s comes from %s", first.Kind(), first.Name(), originOf(first)).
				Hintf("set namespaceMatcher to the one that is to change")
		}
	}
	return nil
}

func (m *move) moveItem(r *krm.Resource) {
	takes := func(namespace string) bool {
		return m.matcher == "" || cmp.Or(namespace, "default") == m.matcher || originOf(r) == m.matcher
	}
	edit := fieldEdit{yaml.ScalarNode, func(old *yaml.Node) *yaml.Node {
		if !takes(krm.Text(old)) {
			return old
		}
		return asString(old, m.to.Value, m.to)
	}}
	var paths []string
	switch r.Group() + "/" + r.Kind() {
	case "/Namespace":
		paths = append(paths, "metadata/name")
	case "rbac.authorization.k8s.io/ClusterRoleBinding":
		paths = append(paths, "subjects/namespace")
	case "apiregistration.k8s.io/APIService":
		paths = append(paths, "spec/service/+namespace")
	case "apiextensions.k8s.io/CustomResourceDefinition":
		paths = append(paths, "spec/conversion/webhook/clientConfig/service/+namespace")
	}
	if m.isNamespaced(r) {
		paths = append(paths, "metadata/+namespace")
		m.moved[inDefault(r.ID())] = takes(r.Namespace())
	}
	m.fail(m.editFields(r, append(fields(paths...), m.additional...), edit))
}

// followAccount keeps a RoleBinding's subject pointing at a ServiceAccount that has moved.
func (m *move) followAccount(subject *yaml.Node) *yaml.Node {
	account := krm.ID{Kind: krm.Text(subject, "kind"), Namespace: krm.Text(subject, "namespace"), Name: krm.Text(subject, "name")}
	if !m.moved[account] {
		return subject
	}
	return krm.With(subject, "namespace", asString(krm.Child(subject, "namespace"), m.to.Value, m.to))
}

func (m *move) followDependency(id krm.ID) krm.ID {
	follows, known := m.moved[id]
	if !known && (m.matcher == "" || id.Namespace == m.matcher) {
		// A blueprint often leaves the namespace out of an item, and writes a placeholder in the annotation.
		for item, moved := range m.moved {
			item.Namespace = id.Namespace
			follows = follows || moved && item == id
		}
	}
	if follows {
		id.Namespace = m.to.Value
	}
	return id
}
