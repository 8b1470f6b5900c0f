package main

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// definition is the part of an OpenAPI schema that Kubernetes' own types use.
type definition struct {
	Ref                  string `json:"$ref"`
	AllOf                []*definition
	Type, Format         string
	Default              any
	Properties           map[string]*definition
	AdditionalProperties *definition
	Items                *definition
	Required             []string
	Keys                 []string                                `json:"x-kubernetes-list-map-keys"`
	Kinds                []struct{ Group, Version, Kind string } `json:"x-kubernetes-group-version-kind"`
}

func readDefinitions(dir string) (map[string]*definition, error) {
	files, err := filepath.Glob(filepath.Join(dir, "api/openapi-spec/v3/*.json"))
	if err != nil || len(files) == 0 {
		return nil, errors.Join(err, errors.New("the release has no OpenAPI documents"))
	}
	all := map[string]*definition{}
	for _, file := range files {
		var document struct {
			Components struct{ Schemas map[string]*definition }
		}
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &document)
		}
		if err != nil {
			return nil, err
		}
		maps.Copy(all, document.Components.Schemas)
	}
	return all, nil
}

// readEnums returns the choices of fields such as "core.v1.Container.imagePullPolicy". The published documents leave
// them out, so they come from the Go source that the server builds its own documents from.
func readEnums(dir string) (map[string][]string, error) {
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, "pkg/generated/openapi/zz_generated.openapi.go"), nil, 0)
	if err != nil {
		return nil, err
	}
	enums := map[string][]string{}
	for _, declaration := range file.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok {
			continue
		}
		name := strings.NewReplacer("schema_k8sio_api_", "", "schema_pkg_apis_", "", "_", ".").Replace(function.Name.Name)
		var field string
		for node := range ast.Preorder(function) {
			pair, ok := node.(*ast.KeyValueExpr)
			if !ok {
				continue
			}
			if text := stringOf(pair.Key); text != "" && !strings.HasPrefix(text, "x-") {
				field = text
			} else if key, ok := pair.Key.(*ast.Ident); ok && key.Name == "Enum" {
				for _, choice := range pair.Value.(*ast.CompositeLit).Elts {
					enums[name+"."+field] = append(enums[name+"."+field], stringOf(choice))
				}
			}
		}
	}
	if len(enums) == 0 {
		return nil, errors.New("found no enums in the release")
	}
	return enums, nil
}

func stringOf(e ast.Expr) string {
	literal, ok := e.(*ast.BasicLit)
	if !ok {
		return ""
	}
	text, _ := strconv.Unquote(literal.Value)
	return text
}
