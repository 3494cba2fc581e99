package nn

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/sddmm"
)

// heads is what the layers that attend over a graph have in common.
type heads[T dense.Float] struct {
	count, width int
	average      bool
	dropout      *Dropout[T] // of the attention weights
}

// newHeads checks the sizes of a layer, for which m keeps the error.
func newHeads[T dense.Float](m *Model[T], call string, w widths, count, width int, average bool, dropout float64) heads[T] {
	checkSizes(m, call, size{"in", w.source, 1}, size{"out", width, 1}, size{"Heads", count, 1},
		size{"TargetFeatures", w.target, 1}, size{"EdgeFeatures", w.edge, 0})
	checkHeads(m, call, count, width)
	return heads[T]{count, width, average, attentionDropout(m, call, dropout)}
}

// checkHeads refuses heads that attention could not run, or whose widths would overflow.
func checkHeads[T dense.Float](m *Model[T], call string, count, width int) {
	const widest = 256
	if width > widest || count > math.MaxInt32/widest {
		m.Fail(errs.In(call, errs.Shape("%d heads of %d features are too many, or wider than %d", count, width, widest)))
	}
}

func attentionDropout[T dense.Float](m *Model[T], call string, rate float64) *Dropout[T] {
	checkRate(m, call, "AttentionDropout", rate)
	return NewDropout(m, rate)
}

// inner returns the width of all the heads side by side.
func (h heads[T]) inner() int { return h.count * h.width }

// outer returns the width of the layer's result.
func (h heads[T]) outer() int {
	if h.average {
		return h.width
	}
	return h.inner()
}

func (h heads[T]) split(x *autograd.Var[T]) *autograd.Var[T] { return splitHeads(x, h.width) }

// splitHeads views x, [batch…, rows, heads·width], as [batch…, heads, rows, width].
func splitHeads[T dense.Float](x *autograd.Var[T], width int) *autograd.Var[T] {
	if x == nil {
		return nil
	}
	shape := x.Shape()
	apart := x.Reshape(slices.Concat(shape[:len(shape)-1], []int{x.Size(-1) / width, width})...)
	return swapHeads(apart)
}

// joinHeads undoes splitHeads.
func joinHeads[T dense.Float](y *autograd.Var[T]) *autograd.Var[T] {
	if y == nil {
		return nil
	}
	shape := y.Shape()
	return swapHeads(y).Reshape(slices.Concat(shape[:len(shape)-3], []int{y.Size(-2), y.Size(-3) * y.Size(-1)})...)
}

// swapHeads exchanges the two axes before the last.
func swapHeads[T dense.Float](x *autograd.Var[T]) *autograd.Var[T] {
	var batch []int
	for axis := range len(x.Shape()) - 3 {
		batch = append(batch, axis)
	}
	return x.Permute(append(batch, -2, -3, -1)...)
}

// dot returns the product of each head of x, [rows, heads·width], with its own of
// the vectors, [heads, width], as [rows, heads].
func (h heads[T]) dot(t *autograd.Tape, x, vectors *autograd.Var[T]) *autograd.Var[T] {
	return autograd.Dot(t, x.Reshape(x.Size(0), h.count, h.width), vectors)
}

// join concatenates or averages the heads of formula's result, once its steps are freed.
func (h heads[T]) join(t *autograd.Tape, formula func() *autograd.Var[T]) *autograd.Var[T] {
	return autograd.Scope(t, func() *autograd.Var[T] {
		y := autograd.Scope(t, formula)
		if h.average && h.count > 1 {
			return autograd.Mean(t, y, 0)
		}
		return joinHeads(y)
	})
}

// attend is fused attention, with dropout in training.
func (h heads[T]) attend(t *autograd.Tape, mask *attention.Mask, q, k, v *autograd.Var[T], options autograd.AttentionOptions[T]) *autograd.Var[T] {
	if h.dropout.active(t) {
		options.Dropout, options.Random = h.dropout.rate, h.dropout.random
	}
	return autograd.Attention(t, mask, q, k, v, options)
}

// entriesOf returns a matrix of ones at the entries of mask, which t keeps open.
func entriesOf[T dense.Float](t *autograd.Tape, mask *attention.Mask) *autograd.Sparse[T] {
	p, err := mask.Pattern(t.Handle())
	t.Fail(err)
	defer p.Close()
	return autograd.NewSparse[T](t, p, nil)
}

// atRows returns, for each entry of a, the row of x that belongs to the entry's row.
func atRows[T dense.Float](t *autograd.Tape, a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	_, cols := a.Value().Dims()
	return autograd.Edgewise(t, sddmm.Add, a.Pattern(), x, filled[T](t, 0, cols, x.Size(-1)))
}
