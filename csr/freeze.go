package csr

import (
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Freeze promises that m's values will not change again, which makes a product
// with m.T(), and so the gradient of one with m, as fast as one with m. If m turns
// out to be symmetric that takes no memory, not even for a transpose. Otherwise m
// keeps a second copy of its values. Without values there is nothing to do, and on a
// pattern that each replay makes again nothing gets faster.
//
// Until m is closed, calls and replays refuse to write its values, through any matrix
// or tensor. Freeze waits for the device, so it cannot be captured, and no other
// goroutine may use m meanwhile. m must not be a view.
func (m *Matrix[T]) Freeze(h *handle.Handle) error {
	parts := sparse.Unwrap(m)
	return core.Do((*core.Stream)(h), "Matrix.Freeze", func(c *core.Call) error {
		c.Immediate("freezing")
		a := sparse.In(c, "the matrix", m)
		switch {
		case c.Err() != nil || parts.Frozen || !a.Values.Present():
			return nil
		case !parts.Pattern.Owner():
			return errs.Argument("the matrix is a view")
		}
		if parts.Frozen = true; !a.Recorded() && !a.OwnTranspose(c) {
			parts.ByColumns = byColumns(c, a)
		}
		c.Wait()
		if c.Err() == nil {
			parts.Freeze = c.Freeze(a.Values)
			*m = Matrix[T](*sparse.Wrap[T](parts))
		}
		return nil
	})
}

// byColumns returns the values of a in the order of the stored transpose.
func byColumns(c *core.Call, a sparse.Operand) core.Array {
	number := a.Direct().T().Structure(c).Number
	values, ordered := c.Alloc(a.Values.Type, a.Values.Dims()...)
	if c.Err() == nil {
		number, _ = indexing.Spread(number, ordered.Dims(), ordered.Rank-1)
		indexing.Gather(c, ordered, a.Values, number, ordered.Rank-1)
	}
	return values
}
