package patch

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

// pointer is a JSON pointer (RFC 6901), split and unescaped.
type pointer []string

func readPointer(operation *yaml.Node, key string) (pointer, error) {
	const hint = `write it like /spec/ports/0/port, with ~1 for "/" and ~0 for "~" inside a key`
	n := krm.Child(operation, key)
	if krm.IsNull(n) || n.Kind != yaml.ScalarNode {
		return nil, diag.Errorf(diag.Pos{}, "%s must be a string, but is %s", key, krm.Describe(n)).Hintf(hint)
	}
	tokens := strings.Split(n.Value, "/")
	if tokens[0] != "" || strings.Count(n.Value, "~") != strings.Count(n.Value, "~0")+strings.Count(n.Value, "~1") {
		return nil, diag.Errorf(diag.Pos{}, "%q is not a JSON pointer", n.Value).Hintf(hint)
	}
	for i, token := range tokens {
		tokens[i] = strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")
	}
	return tokens[1:], nil
}

func (p pointer) String() string {
	if len(p) == 0 {
		return "the resource"
	}
	var text strings.Builder
	for _, token := range p {
		text.WriteString("/" + strings.ReplaceAll(strings.ReplaceAll(token, "~", "~0"), "/", "~1"))
	}
	return text.String()
}

func (p pointer) get(root *yaml.Node) (found *yaml.Node, err error) {
	_, err = p.update(root, len(p), func(n *yaml.Node) (*yaml.Node, error) {
		found = n
		return n, nil
	})
	return found, err
}

// update returns root with change applied to the node that the first depth tokens lead to.
func (p pointer) update(root *yaml.Node, depth int, change func(*yaml.Node) (*yaml.Node, error)) (*yaml.Node, error) {
	var descend func(n *yaml.Node, at int) (*yaml.Node, error)
	descend = func(n *yaml.Node, at int) (*yaml.Node, error) {
		if at == depth {
			return change(n)
		}
		i := position(n, p[at])
		if i < 0 {
			return nil, p.missing(n, at)
		}
		child, err := descend(n.Content[i], at+1)
		if err != nil {
			return nil, err
		}
		return krm.WithItem(n, i, child), nil
	}
	return descend(root, 0)
}

// missing explains that parent has nothing under the token at depth.
func (p pointer) missing(parent *yaml.Node, depth int) error {
	d := diag.Errorf(diag.Pos{}, "there is no %s", p[:depth+1])
	switch nearest, near := diag.Nearest(p[depth], krm.Keys(parent)); {
	case near:
		return d.Hintf("did you mean %s?", append(p[:depth:depth], nearest))
	case parent.Kind == yaml.MappingNode:
		return d.Hintf(`create it first with op "add"; a "/" inside a key is written ~1`)
	case parent.Kind == yaml.SequenceNode:
		return d.Hintf(`the list has %s, counted from 0; op "add" takes "-" for its end`, diag.Count(len(parent.Content), "item"))
	default:
		return d.Hintf("%s is %s: replace it as a whole", p[:depth], krm.Describe(parent))
	}
}

// position returns the index in n.Content of the node that token picks, or -1.
func position(n *yaml.Node, token string) int {
	if n.Kind == yaml.MappingNode {
		for i := 0; i < len(n.Content); i += 2 {
			if n.Content[i].Value == token {
				return i + 1
			}
		}
	}
	if i := listIndex(token); i < len(krm.Items(n)) {
		return i
	}
	return -1
}

// listIndex returns -1 unless token is a number with no sign or leading zero.
func listIndex(token string) int {
	if i, err := strconv.Atoi(token); err == nil && i >= 0 && strconv.Itoa(i) == token {
		return i
	}
	return -1
}
