package cuelang

import (
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"
)

// anything keeps hidden fields from making a struct of a package that is a list.
func anything() ast.Decl { return &ast.EmbedDecl{Expr: ast.NewIdent("_")} }

func labelOf(f *ast.Field) ast.Node {
	if alias, ok := f.Label.(*ast.Alias); ok {
		return alias.Expr
	}
	return f.Label
}

// nameOf returns "" for a pattern or a computed name.
func nameOf(f *ast.Field) string {
	if text, ok := stringOf(labelOf(f)); ok {
		return text
	}
	return identifierOf(f)
}

// identifierOf returns "" unless the field's name is bare.
func identifierOf(f *ast.Field) string {
	if ident, ok := labelOf(f).(*ast.Ident); ok {
		return ident.Name
	}
	return ""
}

// isRegular is false for a hidden field and a definition.
func isRegular(f *ast.Field) bool {
	return !strings.HasPrefix(identifierOf(f), "_") && !strings.HasPrefix(identifierOf(f), "#")
}

func stringOf(n ast.Node) (string, bool) {
	basic, ok := n.(*ast.BasicLit)
	if !ok || basic.Kind != token.STRING {
		return "", false
	}
	text, err := literal.Unquote(basic.Value)
	return text, err == nil
}

func encloses(n ast.Node, at token.Pos) bool {
	return at.IsValid() && n.Pos().Filename() == at.Filename() && n.Pos().Offset() <= at.Offset() && at.Offset() < n.End().Offset()
}
