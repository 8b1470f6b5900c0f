package expr

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/factmill/factmill/internal/diag"
)

// maxNesting bounds how deep brackets and operators nest. HCL's parser has no bound, and would overflow the stack.
const maxNesting = 1000

type lexer func(text []byte, file string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// checkNesting refuses text whose syntax tree would be too deep. Any other mistake is left to the parser.
func checkNesting(lex lexer, text []byte, file string, start hcl.Pos) error {
	if !mayNestDeeply(text) {
		return nil
	}
	tokens, _ := lex(text, file, start)
	// outside holds the depth at each open bracket. An operator adds a level until its expression ends.
	outside, depth, directives := []int{-1}, 0, 0
	var open []hclsyntax.TokenType
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			outside, depth, open = append(outside, depth), depth+1, append(open, token.Type)
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
			if last := len(outside) - 1; last > 0 {
				outside, depth, open = outside[:last], outside[last], open[:last-1]
			}
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
			if len(open) > 0 && open[len(open)-1] == hclsyntax.TokenOBrace {
				depth = outside[len(outside)-1] + 1
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			depth = outside[len(outside)-1] + 1
		case hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenPlus, hclsyntax.TokenMinus,
			hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent:
			depth++
		case hclsyntax.TokenIdent:
			if i > 0 && tokens[i-1].Type == hclsyntax.TokenTemplateControl {
				directives += directiveStep(string(token.Bytes))
			}
		}
		if depth+directives > maxNesting {
			return diag.Errorf(Pos(token.Range), "brackets and operators nest more than %d deep", maxNesting).
				Hintf("split the value into several facts")
		}
	}
	return nil
}

func directiveStep(word string) int {
	switch word {
	case "if", "for":
		return 1
	case "endif", "endfor":
		return -1
	}
	return 0
}

// mayNestDeeply spares nearly every file from being lexed twice.
func mayNestDeeply(text []byte) bool {
	count := 0
	for _, c := range []byte("([{!?&|+-*/%") {
		count += bytes.Count(text, []byte{c})
	}
	return count > maxNesting
}
