package render

import (
	"crypto/sha256"

	"github.com/factmill/factmill/internal/expr"
)

// ChartSettings is an app's helm block.
type ChartSettings struct {
	// Digest changes with the text of the block.
	Digest [sha256.Size]byte
}

// ParseChartSettings reads a helm block. earlier is the one that the app has already, or nil.
func ParseChartSettings(b expr.Block, _ *ChartSettings) *ChartSettings {
	return &ChartSettings{Digest: sha256.Sum256(b.Text())}
}

func (c *ChartSettings) checkUsed(*pipeline) error { return nil }
