package attention

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Mask says which keys each query attends to, in every batch and head. It is
// immutable, and the handles of its device can share it.
type Mask masks.Mask

func (m *Mask) stored() *masks.Mask { return (*masks.Mask)(m) }

// NewMask makes the mask of a rule. The caller closes it.
//
// The mask is built and kept in tiles of 32×32, of which equal ones are stored
// once. It costs time, and 8 bytes, for each tile that the rule can reach. More
// than 2³¹−1 tiles are refused, and so is more than half of the machine's memory,
// or GOMEMLIMIT.
func NewMask(h *handle.Handle, queries, keys int, rule Rule) (*Mask, error) {
	const name = "attention.NewMask"
	if min(queries, keys) < 0 || max(queries, keys) > math.MaxInt32 {
		return nil, errs.In(name, errs.Shape("the mask is %dx%d, and each side must be from 0 to %d", queries, keys, math.MaxInt32))
	}
	f := frame{h: h, queries: queries, keys: keys, first: keys - queries, firsts: map[int]bool{}}
	set, err := rule.in(f)
	if err != nil {
		return nil, errs.In(name, err)
	}
	tiles, err := tiling.Build(queries, keys, set)
	if err != nil {
		return nil, errs.In(name, err)
	}
	if f.firsts[0] {
		f.first = 0
	}
	var m *masks.Mask
	err = core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		m = masks.FromTiles(c, tiles, f.first, len(f.firsts) > 1)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return (*Mask)(m), nil
}

// FromPattern makes the mask that has the entries of p. It shares p's memory,
// and stays valid after p is closed. The caller closes it.
//
// If p is a transposed view, Bias and Probabilities are in the order of the values
// of a matrix on p, which is that of the pattern that p is a view of.
func FromPattern(h *handle.Handle, p *csr.Pattern) (*Mask, error) {
	var m *masks.Mask
	err := core.Do((*core.Stream)(h), "attention.FromPattern", func(c *core.Call) (err error) {
		m, err = masks.FromPattern(c, (*sparse.Pattern)(p))
		return err
	})
	if err != nil {
		return nil, err
	}
	return (*Mask)(m), nil
}

// Dims returns the numbers of queries and keys.
func (m *Mask) Dims() (queries, keys int) {
	if m == nil {
		return 0, 0
	}
	return m.stored().Dims()
}

// Entries returns the number of pairs that m allows.
func (m *Mask) Entries() int {
	if m == nil {
		return 0
	}
	return m.stored().Entries()
}

// Density returns the share of all pairs that m allows, or 0 if there are none.
func (m *Mask) Density() float64 {
	if m.Entries() == 0 {
		return 0
	}
	queries, keys := m.Dims()
	return float64(m.Entries()) / (float64(queries) * float64(keys))
}

// Pattern returns the entries of m, which give Bias and Probabilities their order.
// For a mask of a rule that is row by row, and they are listed at first use, in 4
// bytes each; more than 2³¹−1 are refused. The caller closes the pattern, which
// stays valid after m is closed.
func (m *Mask) Pattern(h *handle.Handle) (*csr.Pattern, error) {
	var p sparse.Pattern
	err := core.Do((*core.Stream)(h), "attention.Mask.Pattern", func(c *core.Call) (err error) {
		p, err = m.stored().SharePattern(c)
		return err
	})
	if err != nil {
		return nil, err
	}
	return (*csr.Pattern)(&p), nil
}

// Close frees m. It is safe twice, and on nil.
func (m *Mask) Close() error {
	if m != nil {
		m.stored().Close()
	}
	return nil
}
