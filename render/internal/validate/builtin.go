package validate

import (
	_ "embed" // for the table
	"slices"
	"strings"
	"sync"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/memo"
)

//go:generate go run ../../../internal/tools/mergekeys/schemas kubernetes.txt

// table has one "key<tab>value" line for each kind, removed kind and type. A type is one line of JSON.
//
//go:embed kubernetes.txt
var table string

// builtIn indexes the table when it is first needed.
var builtIn = sync.OnceValue(readCatalog)

// catalog is what Kubernetes itself serves.
type catalog struct {
	lines map[string]string
	kinds []typeName
	// schemas holds the types that have been decoded.
	schemas memo.Map[string, *schema]
}

// typeName is a resource's apiVersion and kind.
type typeName struct {
	apiVersion, kind string
}

func (t typeName) String() string { return t.apiVersion + " " + t.kind }

func (t typeName) group() string { return t.apiVersion[:max(0, strings.LastIndex(t.apiVersion, "/"))] }

func (t typeName) version() string { return t.apiVersion[strings.LastIndex(t.apiVersion, "/")+1:] }

func readCatalog() *catalog {
	c := &catalog{lines: make(map[string]string, strings.Count(table, "\n"))}
	for line := range strings.Lines(table) {
		key, text, _ := strings.Cut(strings.TrimSpace(line), "\t")
		c.lines[key] = text
		if name, ok := strings.CutPrefix(key, "kind "); ok {
			apiVersion, kind, _ := strings.Cut(name, " ")
			c.kinds = append(c.kinds, typeName{apiVersion, kind})
		}
	}
	return c
}

// schemaOf returns nil for a kind that is not built in.
func (c *catalog) schemaOf(t typeName) *schema {
	if name, ok := c.lines["kind "+t.String()]; ok {
		return c.named(name)
	}
	return nil
}

// named returns a type of the table, or a kind of scalar.
func (c *catalog) named(name string) *schema {
	s, _ := c.schemas.Get(name, func() (*schema, error) {
		switch name {
		case "any":
			return &schema{catalog: c, keepsUnknown: true}, nil
		case "string", "boolean":
			return &schema{catalog: c, kind: name}, nil
		case "double":
			return &schema{catalog: c, kind: "number"}, nil
		case "int32", "int64":
			return &schema{catalog: c, kind: "integer", format: name}, nil
		case "byte", "date-time":
			return &schema{catalog: c, kind: "string", format: name}, nil
		case intOrString:
			return &schema{catalog: c, kind: name, format: "int32"}, nil
		case quantity:
			return &schema{catalog: c, kind: name, format: name}, nil
		}
		root, err := codec.ParseJSON(name, []byte(c.lines[name]))
		if err != nil {
			panic(err) // the table is generated, and a test decodes all of it
		}
		return compile(root, c), nil
	})
	return s
}

// Release returns the version of Kubernetes that the built-in schemas are from, such as "1.37".
func Release() string { return builtIn().lines["release"] }

// Kinds lists the built-in kinds, sorted.
func Kinds() []string {
	var kinds []string
	for _, t := range builtIn().kinds {
		kinds = append(kinds, t.kind)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// TopFields lists the fields that built-in kinds have at their top, sorted.
func TopFields() []string {
	c := builtIn()
	var fields []string
	for _, t := range c.kinds {
		fields = append(fields, c.schemaOf(t).fieldNames()...)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}
