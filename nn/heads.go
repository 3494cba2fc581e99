package nn

import (
	"math"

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
	m.checkSizes(call, size{"in", w.source, 1}, size{"out", width, 1}, size{"Heads", count, 1},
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
	if valid := rate >= 0 && rate <= 1; !valid {
		m.Fail(errs.In(call, errs.Argument("AttentionDropout is %v, which is not from 0 to 1", rate)))
	}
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

// split views x, [rows, heads·width], as [heads, rows, width]. It takes x over.
func (h heads[T]) split(x *autograd.Var[T]) *autograd.Var[T] {
	apart := x.Reshape(x.Size(0), h.count, h.width)
	defer x.Close()
	defer apart.Close()
	return apart.Permute(1, 0, 2)
}

// dot returns the product of each head of x, [rows, heads·width], with its own of
// the vectors, [heads, width], as [rows, heads].
func (h heads[T]) dot(t *autograd.Tape, x, vectors *autograd.Var[T]) *autograd.Var[T] {
	apart := x.Reshape(x.Size(0), h.count, h.width)
	defer apart.Close()
	return autograd.Dot(t, apart, vectors)
}

// join concatenates or averages the heads of y. It takes y over.
func (h heads[T]) join(t *autograd.Tape, y *autograd.Var[T]) *autograd.Var[T] {
	defer y.Close()
	if h.average && h.count > 1 {
		return autograd.Mean(t, y, 0)
	}
	together := y.Permute(1, 0, 2)
	defer together.Close()
	return together.Reshape(y.Size(1), h.inner())
}

// attend is fused attention with the heads joined. It takes q, k and v over.
func (h heads[T]) attend(t *autograd.Tape, mask *attention.Mask, q, k, v *autograd.Var[T], options autograd.AttentionOptions[T]) *autograd.Var[T] {
	defer q.Close()
	defer k.Close()
	defer v.Close()
	if h.dropout.active(t) {
		options.Dropout, options.Random = h.dropout.rate, h.dropout.random
	}
	return h.join(t, autograd.Attention(t, mask, q, k, v, options))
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
