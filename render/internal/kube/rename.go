package kube

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

// Rename gives each selected resource the name that newName makes of its old one.
// References follow in all of the bundle. Kinds whose name has a meaning of its own keep it.
func Rename(bundle, selected []*krm.Resource, newName func(old string) string, derive Derive) error {
	names := make(map[*krm.Resource]*yaml.Node, len(selected))
	for _, r := range selected {
		kind, name := kindOf(r), newName(r.Name())
		if name == r.Name() || kind.isCRD() || kind.isNamespace() || kind == (groupKind{aggregation, "APIService"}) {
			continue
		}
		if err := checkNewName(r, name); err != nil {
			return err
		}
		names[r] = derive(name)
	}
	rename(bundle, names, derive)
	return nil
}

// checkNewName holds a name to the usual rules only if the old one kept to them, since some kinds have others.
func checkNewName(r *krm.Resource, name string) error {
	kind, limit, valid := kindOf(r), maxName, isSubdomain
	switch {
	case kind.group == rbac:
		valid = func(name string) bool { return !strings.ContainsAny(name, "/%") }
	case kind == groupKind{core, "Service"}:
		limit, valid = maxLabel, isDNSLabel
	case kind == groupKind{"batch", "CronJob"}:
		limit = maxCronJobName
	}
	switch {
	case len(name) > limit:
		return diag.Errorf(diag.Pos{}, "the name %q is too long for %s: it has %d characters", name, r.ID(), len(name)).
			Hintf("shorten it to %d or fewer", limit)
	case !valid(name) && valid(r.Name()):
		return diag.Errorf(diag.Pos{}, "%q is not a valid name for %s", name, r.ID()).
			Hintf("use lower-case letters, digits and '-', with a letter or digit at each end")
	}
	return nil
}

// renaming updates references while every resource still has its old name.
type renaming struct {
	index  index
	names  map[*krm.Resource]*yaml.Node
	derive Derive
}

func rename(bundle []*krm.Resource, names map[*krm.Resource]*yaml.Node, derive Derive) {
	if len(names) == 0 {
		return
	}
	n := renaming{index: newIndex(bundle), names: names, derive: derive}
	for _, r := range bundle {
		kind := kindOf(r)
		r.Root = n.follow(r.Root, kindReferences()[kind], r)
		if path, ok := podPath(kind, r.Root); ok {
			r.Root = edit(r.Root, path, func(pod *yaml.Node) *yaml.Node {
				return edit(pod, "spec", func(spec *yaml.Node) *yaml.Node { return n.follow(spec, podReferences(), r) })
			})
		}
		if kind.group == rbac {
			r.Root = edit(r.Root, "rules", func(rule *yaml.Node) *yaml.Node { return n.followRule(rule, r) })
		}
		if name := names[r]; name != nil {
			setName(r, name)
		}
	}
}

func (n renaming) follow(root *yaml.Node, references []reference, from *krm.Resource) *yaml.Node {
	for _, ref := range references {
		root = edit(root, ref.path, func(holder *yaml.Node) *yaml.Node {
			t, ok := ref.read(holder)
			if !ok {
				return holder
			}
			switch name := n.names[n.index.find(t, from)]; {
			case name == nil:
				return holder
			case ref.slashed && t.namespace != "":
				return krm.With(holder, ref.key, n.derive(t.namespace+"/"+name.Value))
			default:
				return krm.With(holder, ref.key, name)
			}
		})
	}
	return root
}

// followRule updates a role's resourceNames. One name may stand for several resources, which then each get an entry.
func (n renaming) followRule(rule *yaml.Node, role *krm.Resource) *yaml.Node {
	list := krm.Child(rule, "resourceNames")
	var items []*yaml.Node
	for _, item := range krm.Items(list) {
		start := len(items)
		for _, m := range n.index[item.Value] {
			if !grants(rule, role, m) {
				continue
			}
			name := item
			if renamed := n.names[m.resource]; renamed != nil {
				name = withCommentsOf(item, renamed)
			}
			if !slices.ContainsFunc(items[start:], func(added *yaml.Node) bool { return added.Value == name.Value }) {
				items = append(items, name)
			}
		}
		if len(items) == start {
			items = append(items, item)
		}
	}
	if slices.Equal(items, krm.Items(list)) {
		return rule
	}
	return krm.With(rule, "resourceNames", krm.WithContent(list, items))
}

// grants reports whether a rule is about m's kind, in a namespace that the role reaches.
func grants(rule *yaml.Node, role *krm.Resource, m member) bool {
	if role.Kind() == "Role" && !m.isKnownClusterScoped() && !sameNamespace(m.namespace, role.Namespace()) {
		return false
	}
	groups := krm.Items(krm.Child(rule, "apiGroups"))
	inGroup := func(group *yaml.Node) bool { return group.Value == m.group || group.Value == "*" }
	ofKind := func(resource *yaml.Node) bool { return m.hasPlural(resource.Value) }
	return (len(groups) == 0 || slices.ContainsFunc(groups, inGroup)) &&
		slices.ContainsFunc(krm.Items(krm.Child(rule, "resources")), ofKind)
}
