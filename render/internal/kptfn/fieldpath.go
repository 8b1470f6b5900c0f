package kptfn

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/render/internal/krm"
)

// segment is one step of a replacement's path.
type segment struct {
	// key is a map's key, a list's index or "*". In a segment that picks, it is the item's field, or "" for the item.
	key   string
	picks bool
	text  string
}

// splitFieldPath reads a path such as spec.containers.[name=web].args.0 or metadata.labels.[example.com/team].
func splitFieldPath(written string) []segment {
	var path []segment
	parts := splitEscaped(written, ".")
	for i := 0; i < len(parts); i++ {
		part := strings.TrimSpace(parts[i])
		inner, bracketed := strings.CutPrefix(part, "[")
		for bracketed && !strings.HasSuffix(inner, "]") && i+1 < len(parts) {
			i++
			inner += "." + parts[i]
		}
		if bracketed {
			key, text, picks := strings.Cut(strings.TrimSuffix(inner, "]"), "=")
			path = append(path, segment{key, picks, text})
		} else if part != "" {
			path = append(path, segment{key: part})
		}
	}
	return path
}

func (s segment) index() (int, bool) {
	i, err := strconv.Atoi(s.key)
	return i, err == nil && i >= 0 && !s.picks
}

// compared returns the text of a list's item that a picking segment looks at.
func (s segment) compared(item *yaml.Node) (string, bool) {
	if s.key != "" {
		item = krm.Child(item, s.key)
	}
	return krm.Text(item), item != nil && item.Kind == yaml.ScalarNode
}

func (s segment) equals(item *yaml.Node) bool {
	text, ok := s.compared(item)
	return ok && text == s.text
}

// lookup returns the node at a source's path, or nil.
func lookup(n *yaml.Node, path []segment) *yaml.Node {
	for _, s := range path {
		items := krm.Items(n)
		i, isIndex := s.index()
		switch {
		case s.picks:
			i = slices.IndexFunc(items, s.equals)
		case items == nil:
			n = krm.Child(n, s.key)
			continue
		case s.key == "-":
			i = len(items) - 1
		case !isIndex:
			return nil
		}
		if i < 0 || i >= len(items) {
			return nil
		}
		n = items[i]
	}
	return n
}

// writer copies a source to the fields at a target's path.
type writer struct {
	options
	source  *yaml.Node
	compile func(string) *regexp.Regexp // nil after a mistake
	written int
}

// below returns n, which is nil if it is missing, with the source at path. parent is the key that n has.
func (w *writer) below(n *yaml.Node, path []segment, parent string) (*yaml.Node, error) {
	s := path[0]
	_, isIndex := s.index()
	wantsList := s.picks || s.key == "*" || isIndex
	switch {
	case krm.IsNull(n) && wantsList:
		empty := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq"}
		if list, err := w.inList(empty, path); list != empty {
			return list, err
		}
		return n, nil
	case krm.IsNull(n) || n.Kind == yaml.MappingNode && !s.picks && s.key != "*":
		child := krm.Child(n, s.key)
		if child == nil && !w.create {
			return n, nil
		}
		changed, err := w.at(child, path[1:], s.key)
		if err != nil || changed == child {
			return n, err
		}
		if len(path) == 1 && changed.Kind == yaml.ScalarNode && (parent == "labels" || parent == "annotations") {
			changed = asString(changed, changed.Value, nil) // whatever the text looks like
		}
		return krm.With(n, s.key, changed), nil
	case n.Kind == yaml.SequenceNode && wantsList:
		return w.inList(n, path)
	case n.Kind == yaml.ScalarNode:
		return w.inText(n, path)
	}
	return nil, fmt.Errorf("the path does not fit %s at %s", krm.Describe(n), parent)
}

// at is below for a path that may have come to its end.
func (w *writer) at(n *yaml.Node, path []segment, key string) (*yaml.Node, error) {
	if len(path) > 0 {
		return w.below(n, path, key)
	}
	w.written++
	if n != nil && n.Kind != yaml.ScalarNode || krm.IsNull(n) && w.source.Kind != yaml.ScalarNode {
		if w.delimiter != "" {
			return nil, fmt.Errorf("a delimiter cannot split %s", krm.Describe(n))
		}
		if krm.Equal(n, w.source) {
			return n, nil
		}
		return w.source, nil
	}
	if w.source.Kind != yaml.ScalarNode {
		return nil, fmt.Errorf("it is %s, and the source is %s", krm.Describe(n), krm.Describe(w.source))
	}
	text := w.spliced(krm.Text(n))
	if n != nil && n.Tag == stringTag {
		return asString(n, text, w.source), nil
	}
	changed := asWritten(n, text, w.source)
	if !krm.IsNull(n) && krm.Describe(changed) != krm.Describe(n) {
		return nil, fmt.Errorf("it is %s, and the source's text reads as %s", krm.Describe(n), krm.Describe(changed))
	}
	return changed, nil
}

// spliced returns old with the source's text in the place of one piece, or of all if there is no delimiter.
func (w *writer) spliced(old string) string {
	if w.delimiter == "" {
		return w.source.Value
	}
	pieces := strings.Split(old, w.delimiter)
	switch {
	case w.index < 0:
		pieces = slices.Insert(pieces, 0, w.source.Value)
	case w.index >= len(pieces):
		pieces = append(pieces, w.source.Value)
	default:
		pieces[w.index] = w.source.Value
	}
	return strings.Join(pieces, w.delimiter)
}

func (w *writer) inList(list *yaml.Node, path []segment) (*yaml.Node, error) {
	s, found := path[0], false
	takes := w.chooser(list, s)
	changed, err := editContent(list, func(i int, item *yaml.Node) (*yaml.Node, error) {
		if !takes(i, item) {
			return item, nil
		}
		found = true
		return w.at(item, path[1:], s.key)
	})
	index, isIndex := s.index()
	if err != nil || found || !w.create || !s.picks && (!isIndex || index != len(list.Content)) {
		return changed, err
	}
	var item *yaml.Node
	if s.picks {
		if item = asWritten(nil, s.text, nil); s.key != "" {
			item = krm.With(nil, s.key, item)
		}
	}
	if item, err = w.at(item, path[1:], s.key); err != nil || item == nil {
		return list, err
	}
	return krm.WithContent(list, append(slices.Clip(list.Content), item)), nil
}

// chooser returns the test for the items of list that s means.
func (w *writer) chooser(list *yaml.Node, s segment) func(int, *yaml.Node) bool {
	if !s.picks {
		index, isIndex := s.index()
		return func(i int, _ *yaml.Node) bool { return !isIndex || i == index }
	}
	// kustomize always takes the text for an expression, so that [name=web] also changes web-sidecar.
	if slices.ContainsFunc(list.Content, s.equals) || w.create && !strings.ContainsAny(s.text, `^$*+?|()[]{}\`) {
		return func(_ int, item *yaml.Node) bool { return s.equals(item) }
	}
	re := w.compile(s.text)
	return func(_ int, item *yaml.Node) bool {
		text, ok := s.compared(item)
		return ok && re != nil && re.MatchString(text)
	}
}

// inText follows a path into the JSON or YAML that a string holds.
func (w *writer) inText(n *yaml.Node, path []segment) (*yaml.Node, error) {
	documents, err := codec.ParseYAML("", []byte(n.Value))
	if err != nil || len(documents) != 1 || documents[0].Kind == yaml.ScalarNode {
		return nil, fmt.Errorf("the path goes on past %s that holds no JSON or YAML document", krm.Describe(n))
	}
	root, err := w.below(documents[0], path, "its start")
	if err != nil || root == documents[0] {
		return n, err
	}
	if first := strings.TrimSpace(n.Value)[0]; first != '{' && first != '[' {
		return asString(n, string(bytes.TrimSpace(codec.AppendYAML(nil, root))), w.source), nil
	}
	text, err := sortedJSON(root, strings.Contains(n.Value, "\n") && strings.Contains(n.Value, "  "))
	return asString(n, string(text), w.source), err
}

// sortedJSON writes root with its keys sorted, as kustomize does.
func sortedJSON(root *yaml.Node, indented bool) ([]byte, error) {
	text, err := codec.FromNode(root).MarshalJSON()
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var data any
	if err := decoder.Decode(&data); err != nil {
		return nil, err
	}
	if indented {
		return json.MarshalIndent(data, "", "  ")
	}
	return json.Marshal(data)
}
