package csr

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Pattern is the places of the entries of a sparse matrix, on a device.
type Pattern sparse.Pattern

func (p *Pattern) inner() sparse.Pattern {
	if p == nil {
		return sparse.Pattern{}
	}
	return sparse.Pattern(*p)
}

// makePattern runs a call that makes a pattern.
func makePattern(h *handle.Handle, name string, body func(c *core.Call) sparse.Pattern) (*Pattern, error) {
	var p sparse.Pattern
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		p = body(c)
		return nil
	})
	if err != nil {
		p.Close()
		return nil, err
	}
	return (*Pattern)(&p), nil
}

// Dims returns the numbers of rows and columns.
func (p *Pattern) Dims() (rows, cols int) { return p.inner().Dims() }

// Entries returns the number of entries, or the capacity of a padded pattern.
func (p *Pattern) Entries() int { return p.inner().Entries() }

// RowPtr returns a read-only view of the rows+1 row pointers: row i has the entries from
// RowPtr[i] up to RowPtr[i+1]. For a transposed view the tensor carries an error.
func (p *Pattern) RowPtr() *dense.Tensor[int32] {
	rowPtr, _ := p.inner().Arrays()
	return p.byRows("Pattern.RowPtr", rowPtr)
}

// ColIdx is like RowPtr, for the column of each entry. In the padding that is 0, and
// package autograd takes the tensor as padded. At a capacity of 1 it refuses it.
func (p *Pattern) ColIdx() *dense.Tensor[int32] {
	_, colIdx := p.inner().Arrays()
	if p.Padded() && p.Entries() > 0 {
		colIdx = colIdx.WithCounts(core.Counts{{Array: p.inner().Count(), Capacity: p.Entries()}})
	}
	return p.byRows("Pattern.ColIdx", colIdx)
}

func (p *Pattern) byRows(name string, a core.Array) *dense.Tensor[int32] {
	if p.inner().Transposed() {
		a = core.Array{Err: errs.Argument("%s: the pattern is a transposed view, and only the pattern itself has arrays", name)}
	}
	return (*dense.Tensor[int32])(core.Wrap[int32](a))
}

// Count returns a read-only view of a scalar that has the number of entries, without padding.
func (p *Pattern) Count() *dense.Tensor[int32] {
	return (*dense.Tensor[int32])(core.Wrap[int32](p.inner().Count()))
}

// T returns the transposed view.
func (p *Pattern) T() *Pattern { return new(Pattern(p.inner().T())) }

// Close drops p's count of the pattern. On a view it does nothing. It is safe
// twice, and on nil.
func (p *Pattern) Close() error {
	p.inner().Close()
	return nil
}
