package csr

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// FromPaddedEdges is like [FromEdges], but makes a padded pattern, whose capacity is the
// length of i and j. An edge of (−1, −1) is padding, and may stand anywhere. In entries it gets a
// place of its own in the pattern's padding.
//
// It waits for nothing, and can be captured. Any other edge outside the matrix is left out,
// and is reported by the next call that waits for a result of the pattern.
func FromPaddedEdges(h *handle.Handle, entries *dense.Tensor[int32], rows, cols int, i, j *dense.Tensor[int32]) (*Pattern, error) {
	return makePattern(h, "csr.FromPaddedEdges", func(c *core.Call) sparse.Pattern {
		return fromEdges(c, entries, rows, cols, i, j, sparse.Edges.Padded)
	})
}

// Padded tells whether p is padded, so that Entries is only its capacity.
func (p *Pattern) Padded() bool { return p.inner().Padded() }

// Exact returns a new pattern with the entries of p, in their order, and no padding. It
// waits for the device, so it cannot be captured. The caller closes the pattern.
func (p *Pattern) Exact(h *handle.Handle) (*Pattern, error) {
	return makePattern(h, "Pattern.Exact", func(c *core.Call) sparse.Pattern {
		return sparse.InPattern(c, "the pattern", (*sparse.Pattern)(p)).Exact(c)
	})
}
