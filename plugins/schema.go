package plugins

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// Type is the kind of value that a Schema allows.
type Type string

// The types. A Map has keys of any name, and an Object only those of its fields.
const (
	Any     Type = "any"
	String  Type = "string"
	Integer Type = "integer"
	Number  Type = "number"
	Bool    Type = "bool"
	List    Type = "list"
	Map     Type = "map"
	Object  Type = "object"
)

// Schema describes a configuration, a query or a request.
type Schema struct {
	Type Type `json:"type"`
	// Choices, if there are any, are the only strings allowed.
	Choices []string `json:"choices,omitempty"`
	// Items describes the items of a List and the values of a Map.
	Items  *Schema `json:"items,omitempty"`
	Fields []Field `json:"fields,omitempty"`
}

// Field is one key of an Object. Null counts as leaving it out.
type Field struct {
	Name     string  `json:"name"`
	Doc      string  `json:"doc,omitempty"`
	Required bool    `json:"required,omitempty"`
	Secret   bool    `json:"secret,omitempty"` // its value is kept out of messages and logs
	Schema   *Schema `json:"schema"`
}

// SchemaOf describes a Go type as encoding/json reads it. A struct field may have these tags:
//
//	json:"name"  doc:"what it is for"  required:"true"  secret:"true"  choices:"a,b,c"
//
// A type that reads itself from text, such as netip.Prefix, is a string; one that reads itself from JSON is any value.
func SchemaOf[T any]() *Schema { return schemaOf(reflect.TypeFor[T](), nil) }

func schemaOf(t reflect.Type, enclosing []reflect.Type) *Schema {
	switch pointer := reflect.PointerTo(t); {
	case slices.Contains(enclosing, t):
		return &Schema{Type: Any}
	case pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) && !pointer.Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &Schema{Type: String}
	case pointer.Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &Schema{Type: Any}
	case t == reflect.TypeFor[json.Number]():
		return &Schema{Type: Number}
	}
	enclosing = append(enclosing, t)
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem(), enclosing)
	case t.Kind() == reflect.String || t == reflect.TypeFor[[]byte]():
		return &Schema{Type: String}
	case t.Kind() == reflect.Bool:
		return &Schema{Type: Bool}
	case zero.CanInt() || zero.CanUint():
		return &Schema{Type: Integer}
	case zero.CanFloat():
		return &Schema{Type: Number}
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return &Schema{Type: List, Items: schemaOf(t.Elem(), enclosing)}
	case t.Kind() == reflect.Map:
		return &Schema{Type: Map, Items: schemaOf(t.Elem(), enclosing)}
	case t.Kind() == reflect.Struct:
		return &Schema{Type: Object, Fields: fieldsOf(t, enclosing)}
	}
	return &Schema{Type: Any}
}

func fieldsOf(t reflect.Type, enclosing []reflect.Type) []Field {
	var fields []Field
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "-" || !f.IsExported() && !f.Anonymous {
			continue
		}
		schema := schemaOf(f.Type, enclosing)
		if f.Anonymous && name == "" {
			fields = append(fields, schema.Fields...)
			continue
		}
		if name == "" {
			name = strings.ToLower(f.Name)
		}
		if choices := f.Tag.Get("choices"); choices != "" {
			scalar := schema
			for scalar.Items != nil {
				scalar = scalar.Items
			}
			scalar.Choices = strings.Split(choices, ",")
		}
		fields = append(fields, Field{Name: name, Doc: f.Tag.Get("doc"), Required: f.Tag.Get("required") == "true",
			Secret: f.Tag.Get("secret") == "true", Schema: schema})
	}
	return fields
}
