package edit

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/render/internal/krm"
)

// version is the format that is written. Every earlier one must stay readable: see testdata.
const version = 1

const heading = `# Hand edits that factmill replays on every render. Change them with "factmill keep".`

// Format returns the text of an edit file. Each entry stands alone, so that git can merge two versions of the file.
func (s Set) Format() []byte {
	text := []byte(heading + "\nformat: " + strconv.Itoa(version) + "\nedits:\n")
	for i, c := range s.sorted() {
		if i > 0 {
			text = append(text, '\n')
		}
		text = codec.AppendYAML(text, &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{c.entry()}})
	}
	return text
}

func (c *Change) entry() *yaml.Node {
	entry := &yaml.Node{Kind: yaml.MappingNode, HeadComment: c.remarks}
	add := func(key string, n *yaml.Node) {
		if n != nil {
			entry.Content = append(entry.Content, krm.String(key), n)
		}
	}
	add("file", optionalText(c.Subject.File))
	add("resource", optionalText(c.Subject.Resource))
	add("namespace", optionalText(c.Subject.Namespace))
	if c.Subject.Pinned {
		add("pinned", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: "true"})
	}
	add("field", optionalText(c.Field.String()))
	add("comment", optionalText(string(c.Comment)))
	add("before", optionalText(c.Before))
	add("was", bare(c.Was))
	add("now", bare(c.Now))
	// Last, since a text that ends in empty lines would take in the one between two entries.
	add("reason", krm.String(c.Reason))
	return entry
}

func optionalText(text string) *yaml.Node {
	if text == "" {
		return nil
	}
	return krm.String(text)
}
