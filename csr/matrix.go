package csr

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Matrix is a pattern, with or without values on its entries.
type Matrix[T dense.Float] sparse.Matrix[T]

func wrap[T dense.Float](p sparse.Pattern, values core.Array) *Matrix[T] {
	return (*Matrix[T])(sparse.Wrap[T](sparse.Parts{Pattern: p, Values: values}))
}

// New puts values, [heads…, entries], on a pattern. With nil values every entry
// is 1. The matrix counts p, so the caller closes it, and it is a view of values.
func New[T dense.Float](p *Pattern, values *dense.Tensor[T]) (*Matrix[T], error) {
	const name = "csr.New"
	shared, err := p.inner().Share("p")
	if err != nil {
		return nil, errs.In(name, err)
	}
	if values == nil {
		return wrap[T](shared, core.Array{}), nil
	}
	v := core.Unwrap(values)
	if err = errs.In("values", v.Err); err == nil && (v.Rank == 0 || v.Size(-1) != p.Entries()) {
		err = errs.Shape("values is %v, p has %d entries", v.Layout, p.Entries())
	}
	if err != nil {
		shared.Close()
		return nil, errs.In(name, err)
	}
	return wrap[T](shared, v.Borrow(v.Layout)), nil
}

// Zeros makes a matrix on p with values of its own, [heads…, entries], all zero.
// The caller closes it.
func Zeros[T dense.Float](h *handle.Handle, p *Pattern, heads ...int) (*Matrix[T], error) {
	return create[T](h, "csr.Zeros", func(c *core.Call) (parts sparse.Parts) {
		a := sparse.InPattern(c, "p", (*sparse.Pattern)(p))
		var values core.View
		parts.Values, values = c.Alloc(num.TypeOf[T](), append(slices.Clip(heads), a.Entries)...)
		c.Clear(values)
		var err error
		parts.Pattern, err = p.inner().Share("p")
		c.Fail(err)
		return parts
	})
}

// create runs a call that makes a matrix.
func create[T dense.Float](h *handle.Handle, name string, body func(c *core.Call) sparse.Parts) (*Matrix[T], error) {
	var parts sparse.Parts
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		parts = body(c)
		return nil
	})
	if err != nil {
		parts.Pattern.Close()
		return nil, err
	}
	return wrap[T](parts.Pattern, parts.Values), nil
}

// Dims returns the numbers of rows and columns.
func (m *Matrix[T]) Dims() (rows, cols int) { return sparse.Unwrap(m).Pattern.Dims() }

// Entries returns the number of entries, or the capacity of a padded pattern.
func (m *Matrix[T]) Entries() int { return sparse.Unwrap(m).Pattern.Entries() }

// Pattern returns a view of m's pattern.
func (m *Matrix[T]) Pattern() *Pattern { return new(Pattern(sparse.Unwrap(m).Pattern.Borrow())) }

// Values returns a view of m's values, or nil if it has none.
func (m *Matrix[T]) Values() *dense.Tensor[T] {
	v := sparse.Unwrap(m).Values
	if !v.Present() {
		return nil
	}
	return (*dense.Tensor[T])(core.Wrap[T](v.Borrow(v.Layout)))
}

// T returns the transposed view.
func (m *Matrix[T]) T() *Matrix[T] {
	parts := sparse.Unwrap(m).Borrow()
	parts.Pattern = parts.Pattern.T()
	return (*Matrix[T])(sparse.Wrap[T](parts))
}

// Close drops m's count of its pattern, and frees the values if they are its
// own. On a view it does nothing. It is safe twice, and on nil.
func (m *Matrix[T]) Close() error {
	parts := sparse.Unwrap(m)
	parts.Freeze.Release()
	parts.Pattern.Close()
	parts.Values.Close()
	parts.ByColumns.Close()
	return nil
}
