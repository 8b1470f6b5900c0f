package validate

import (
	"maps"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/render/internal/krm"
)

// The types that OpenAPI lacks.
const (
	intOrString = "int-or-string"
	quantity    = "quantity"
)

// schema is one level of an OpenAPI schema. It is read-only, and safe for concurrent use.
type schema struct {
	// catalog is set for a built-in type. The server decodes those into Go structs, where null and "" mean "not set".
	catalog *catalog

	kind, format           string
	nullable, keepsUnknown bool
	isResource             bool // it has apiVersion, kind and metadata, whether or not it lists them
	dropsStatus            bool // see version.hasStatus
	fallback               *yaml.Node
	enum                   []*yaml.Node

	fields      map[string]*lazy
	otherFields *lazy
	required    []string

	items            *lazy
	keys             []string
	isSet            bool
	repeatsTolerated bool

	pattern             *regexp.Regexp
	size                bounds // of a string, list or map
	number              bounds
	multipleOf          *float64
	allOf, anyOf, oneOf []*lazy
	not                 *lazy
}

type bounds struct {
	min, max                   *float64
	exclusiveMin, exclusiveMax bool
}

// lazy is a schema that is compiled when a resource first reaches it. Most of a large CRD never is.
type lazy struct {
	node    *yaml.Node
	catalog *catalog
	once    sync.Once
	schema  *schema
}

// get returns nil for a nil l.
func (l *lazy) get() *schema {
	if l == nil {
		return nil
	}
	l.once.Do(func() { l.schema = compile(l.node, l.catalog) })
	return l.schema
}

// compile reads one level of a schema. It passes over what is malformed: that is the fault of the CRD, not of its resources.
func compile(n *yaml.Node, c *catalog) *schema {
	if n.Kind != yaml.MappingNode {
		if c != nil {
			return c.named(n.Value)
		}
		return &schema{keepsUnknown: true, nullable: true}
	}
	s := &schema{catalog: c}
	for i := 0; i < len(n.Content); i += 2 {
		if v := n.Content[i+1]; !krm.IsNull(v) {
			s.set(n.Content[i].Value, v)
		}
	}
	if s.keepsUnknown && s.items != nil { // a list passes that on to its items
		s.items.get().keepsUnknown = true
	}
	return s
}

func (s *schema) set(keyword string, v *yaml.Node) {
	switch keyword {
	case "type":
		if s.kind == "" {
			s.kind = v.Value
		}
	case "x-kubernetes-int-or-string":
		if scalar(v).Bool() {
			s.kind = intOrString
		}
	case "format":
		s.format = v.Value
	case "nullable":
		s.nullable = scalar(v).Bool()
	case "x-kubernetes-preserve-unknown-fields":
		s.keepsUnknown = scalar(v).Bool()
	case "x-kubernetes-embedded-resource":
		s.isResource = scalar(v).Bool()
	case "default":
		s.fallback = v
	case "enum":
		s.enum = krm.Items(v)
	case "properties":
		s.fields = make(map[string]*lazy, len(v.Content)/2)
		for i, name := range krm.Keys(v) {
			s.fields[name] = s.later(v.Content[2*i+1])
		}
	case "additionalProperties":
		if v.Kind == yaml.MappingNode || s.catalog != nil || scalar(v).Bool() {
			s.otherFields = s.later(v)
		}
	case "required":
		s.required = texts(v)
	case "items":
		s.items = s.later(v)
	case "x-kubernetes-list-map-keys":
		s.keys = texts(v)
	case "x-kubernetes-list-type":
		s.isSet = v.Value == "set"
	case "repeatsTolerated":
		s.repeatsTolerated = s.catalog != nil
	default:
		s.setRule(keyword, v)
	}
}

func (s *schema) setRule(keyword string, v *yaml.Node) {
	switch keyword {
	case "pattern":
		s.pattern, _ = regexp.Compile(v.Value)
	case "minLength", "minItems", "minProperties":
		s.size.min = number(v)
	case "maxLength", "maxItems", "maxProperties":
		s.size.max = number(v)
	case "minimum":
		s.number.min = number(v)
	case "maximum":
		s.number.max = number(v)
	case "exclusiveMinimum":
		s.number.exclusiveMin = scalar(v).Bool()
	case "exclusiveMaximum":
		s.number.exclusiveMax = scalar(v).Bool()
	case "multipleOf":
		s.multipleOf = number(v)
	case "allOf":
		s.allOf = s.branches(v)
	case "anyOf":
		s.anyOf = s.branches(v)
	case "oneOf":
		s.oneOf = s.branches(v)
	case "not":
		s.not = s.later(v)
	}
}

func (s *schema) later(n *yaml.Node) *lazy { return &lazy{node: n, catalog: s.catalog} }

func (s *schema) branches(list *yaml.Node) []*lazy {
	var branches []*lazy
	for _, item := range krm.Items(list) {
		branches = append(branches, s.later(item))
	}
	return branches
}

// field returns the schema of a map's key, or nil if it has none.
func (s *schema) field(name string) *schema {
	if known, ok := s.fields[name]; ok {
		return known.get()
	}
	return s.otherFields.get()
}

func (s *schema) fieldNames() []string { return slices.Sorted(maps.Keys(s.fields)) }

func texts(list *yaml.Node) []string {
	var all []string
	for _, item := range krm.Items(list) {
		all = append(all, item.Value)
	}
	return all
}

func number(n *yaml.Node) *float64 {
	if v := scalar(n); v.IsNumber() {
		return new(v.Float64())
	}
	return nil
}
