package render

import (
	"crypto/sha256"

	"github.com/factmill/factmill/internal/expr"
)

// Function is a function block, which maps a kpt function's image to a program or plugin.
type Function struct {
	// Digest changes with the text of the block.
	Digest [sha256.Size]byte
}

// ParseFunction reads a function block. earlier holds those before it.
func ParseFunction(b expr.Block, _ []*Function) *Function {
	return &Function{Digest: sha256.Sum256(b.Text())}
}
