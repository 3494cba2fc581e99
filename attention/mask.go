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

// Mask says which keys each query attends to. One that is made on the host is the same in every batch and
// head, and one that is made on the device can differ among them. Only a replay of its making, or of its
// pattern's, changes a mask, and the handles of its device can share it.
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
// and stays valid after p is closed. It does not wait. The caller closes it.
//
// If p is padded, Bias and Probabilities have its capacity, and Probabilities and the gradient
// of Bias get zeros in the padding. A replay that makes p again changes the mask with it.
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

// Source returns a view of the pattern that [FromPattern] made m of, and nil for any other mask.
func (m *Mask) Source() *csr.Pattern {
	if m == nil || m.stored().MadeAsTiles() {
		return nil
	}
	return new(csr.Pattern(m.stored().Source()))
}

// Entries returns the number of pairs that m allows. It is −1 for a mask that is made on the
// device, whose entries only [Mask.Pattern] can count. For one of a padded pattern it is the capacity.
func (m *Mask) Entries() int {
	if m == nil {
		return 0
	}
	if m.stored().OnDevice() {
		return -1
	}
	return m.stored().Entries()
}

// Density returns the share of all pairs that m allows, or 0 if there are none.
// It is −1 for a mask that is made on the device, or of a padded pattern.
func (m *Mask) Density() float64 {
	if m != nil && m.stored().Padded() {
		return -1
	}
	if m.Entries() <= 0 {
		return float64(m.Entries())
	}
	queries, keys := m.Dims()
	return float64(m.Entries()) / (float64(queries) * float64(keys))
}

// Pattern returns the entries of m, which give Bias and Probabilities their order.
// For a mask of a rule that is row by row, and they are listed at first use, in 4
// bytes each; more than 2³¹−1 are refused. The caller closes the pattern, which
// stays valid after m is closed.
//
// For a mask that is made on the device it waits, and lists the entries anew. The batches and heads
// of that mask lie one below another, so the pattern has a row for each query of each.
func (m *Mask) Pattern(h *handle.Handle) (*csr.Pattern, error) {
	var p sparse.Pattern
	err := core.Do((*core.Stream)(h), "attention.Mask.Pattern", func(c *core.Call) error {
		return m.onHost(c, func(known *masks.Mask) (err error) {
			p, err = known.SharePattern(c)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return (*csr.Pattern)(&p), nil
}

// onHost calls f with m or, if that is made on the device, with a snapshot of it.
func (m *Mask) onHost(c *core.Call, f func(*masks.Mask) error) error {
	known := m.stored()
	if known.Hold(c); c.Err() == nil && known.OnDevice() {
		known = known.Snapshot(c)
		defer (*Mask)(known).Close()
	}
	if c.Err() != nil {
		return c.Err()
	}
	return f(known)
}

// Close frees m. It is safe twice, and on nil.
func (m *Mask) Close() error {
	if m != nil {
		m.stored().Close()
	}
	return nil
}
