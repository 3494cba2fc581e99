package csr_test

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// work describes the operands of the calls on a pattern: a is the first matrix,
// and b the second, or the dense operand.
type work struct {
	graph     sparsetest.Graph
	dst, a, b sparsetest.Operand
	noValues  bool // of a
	inPlace   bool // a is the destination, where the call allows that
	mode      sparsetest.Mode
}

// fixture is a work on a back end.
type fixture[T dense.Float] struct {
	work
	c       *gputest.Case
	pattern *csr.Pattern
}

func newFixture[T dense.Float](c *gputest.Case, w work) fixture[T] {
	return fixture[T]{w, c, sparsetest.Pattern(c, w.graph)}
}

// entries yields the place of each value of the result, and of its row.
func (w work) entries(yield func(at, row int) bool) {
	for item := range sparsetest.Count(w.dst.Items...) {
		for e, row := range w.graph.Row {
			if !yield(item*w.graph.Entries()+e, item*w.graph.Rows+int(row)) {
				return
			}
		}
	}
}

// count returns the elements of a result that has n for each item.
func (w work) count(n int) int { return sparsetest.Count(w.dst.Items...) * n }

func (f fixture[T]) output(start []float64, inner ...int) *dense.Tensor[T] {
	return gputest.Output[T](f.c, f.dst.Layout, start, sparsetest.Shape(f.dst.Items, inner...)...)
}

// input returns an operand, and its values repeated over the items.
func (f fixture[T]) input(o sparsetest.Operand, inner ...int) (*dense.Tensor[T], []float64) {
	t := gputest.Input[T](f.c, o.Layout, nil, sparsetest.Shape(o.Items, inner...)...)
	return t, sparsetest.Repeated(f.c, t, f.dst.Items, len(inner))
}

func (f fixture[T]) operand() (*csr.Matrix[T], []float64) {
	if f.noValues {
		return sparsetest.On[T](f.c, f.pattern, nil), slices.Repeat([]float64{1}, f.count(f.graph.Entries()))
	}
	t, values := f.input(f.a, f.graph.Entries())
	return sparsetest.On(f.c, f.pattern, t), values
}

// operandAndResult is like operand, and also makes the destination.
func (f fixture[T]) operandAndResult() (a *csr.Matrix[T], values []float64, dst *csr.Matrix[T], result *dense.Tensor[T]) {
	if f.inPlace {
		values = sparsetest.Coarse(f.c, f.count(f.graph.Entries()))
	}
	result = f.output(values, f.graph.Entries())
	dst = sparsetest.On(f.c, f.pattern, result)
	if a = dst; !f.inPlace {
		a, values = f.operand()
	}
	return a, values, dst, result
}

func checkRowSums[T dense.Float](c *gputest.Case, w work) {
	f := newFixture[T](c, w)
	a, values := f.operand()
	y := f.output(nil, w.graph.Rows)
	w.mode.Call(c, func(h *handle.Handle) error { return csr.RowSum(h, y, a) })
	want := sparsetest.NewSums(y.Len(), w.graph.Longest())
	for at, row := range w.entries {
		want.Add(row, values[at])
	}
	gputest.Expect(c, y, want.Want)
}

// largest returns each row's largest value, and the number of its first entry.
func (w work) largest(values []float64) (best, winners []float64) {
	best, winners = make([]float64, w.count(w.graph.Rows)), slices.Repeat([]float64{-1}, w.count(w.graph.Rows))
	for at, row := range w.entries {
		if winners[row] < 0 || sparsetest.Beats(values[at], best[row]) {
			best[row], winners[row] = values[at], float64(at%w.graph.Entries())
		}
	}
	return best, winners
}

func checkRowMax[T dense.Float](c *gputest.Case, w work) {
	f := newFixture[T](c, w)
	a, values := f.operand()
	y := f.output(nil, w.graph.Rows)
	winners := gputest.Output[int32](c, w.b.Layout, nil, y.Shape()...)
	dy, grads := f.input(w.b, w.graph.Rows)
	result := f.output(nil, w.graph.Entries())
	da := sparsetest.On(c, f.pattern, result)
	w.mode.Call(c, func(h *handle.Handle) error {
		if err := csr.RowMax(h, y, winners, a); err != nil {
			return err
		}
		return csr.RowMaxGrad(h, da, winners, dy)
	})
	best, numbers := w.largest(values)
	gputest.Equal(c, y, best)
	gputest.Equal(c, winners, numbers)
	want := make([]float64, len(values))
	for at, row := range w.entries {
		if numbers[row] == float64(at%w.graph.Entries()) {
			want[at] = grads[row]
		}
	}
	gputest.Equal(c, result, want)
}

func checkScaleRows[T dense.Float](c *gputest.Case, w work) {
	f := newFixture[T](c, w)
	a, values, dst, result := f.operandAndResult()
	v, scales := f.input(w.b, w.graph.Rows)
	w.mode.Call(c, func(h *handle.Handle) error { return csr.ScaleRows(h, dst, a, v) })
	for at, row := range w.entries {
		values[at] *= scales[row]
	}
	gputest.Expect(c, result, gputest.Want{Values: values})
}

func checkSoftmax[T dense.Float](c *gputest.Case, w work) {
	s, values, p, result := newFixture[T](c, w).operandAndResult()
	w.mode.Call(c, func(h *handle.Handle) error { return csr.Softmax(h, p, s) })
	best, _ := w.largest(values)
	sums, want := make([]float64, len(best)), sparsetest.NewSums(len(values), w.graph.Longest())
	for at, row := range w.entries {
		sums[row] += math.Exp(values[at] - best[row])
	}
	for at, row := range w.entries {
		want.Add(at, math.Exp(values[at]-best[row])/sums[row])
		want.Magnitudes[at] *= 1 + best[row] - values[at] // The exponential magnifies the rounding of its argument.
	}
	gputest.Expect(c, result, want.Want)
}

func checkSoftmaxGrad[T dense.Float](c *gputest.Case, w work) {
	f := newFixture[T](c, w)
	p, values, ds, result := f.operandAndResult()
	t, grads := f.input(w.b, w.graph.Entries())
	dp := sparsetest.On(c, f.pattern, t)
	if w.inPlace && w.graph.Rows%2 == 1 { // The destination may be either operand.
		p, values, dp, grads = dp, grads, p, values
	}
	w.mode.Call(c, func(h *handle.Handle) error { return csr.SoftmaxGrad(h, ds, p, dp) })
	dots, want := sparsetest.NewSums(w.count(w.graph.Rows), 0), sparsetest.NewSums(len(values), w.graph.Longest())
	for at, row := range w.entries {
		dots.Add(row, values[at]*grads[at])
	}
	for at, row := range w.entries {
		want.Values[at] = values[at] * (grads[at] - dots.Values[row])
		want.Magnitudes[at] = math.Abs(values[at]) * (math.Abs(grads[at]) + dots.Magnitudes[row])
	}
	gputest.Expect(c, result, want.Want)
}

// checkRows checks every call on rows.
func checkRows[T dense.Float](c *gputest.Case, w work) {
	c.Run("RowSum", func(c *gputest.Case) { checkRowSums[T](c, w) })
	c.Run("RowMax", func(c *gputest.Case) { checkRowMax[T](c, w) })
	c.Run("ScaleRows", func(c *gputest.Case) { checkScaleRows[T](c, w) })
	c.Run("Softmax", func(c *gputest.Case) { checkSoftmax[T](c, w) })
	c.Run("SoftmaxGrad", func(c *gputest.Case) { checkSoftmaxGrad[T](c, w) })
}

// checkAll adds the calls to and from a dense matrix.
func checkAll[T dense.Float](c *gputest.Case, w work) {
	checkRows[T](c, w)
	c.Run("ToDense", func(c *gputest.Case) { checkToDense[T](c, w) })
	c.Run("Sample", func(c *gputest.Case) { checkSample[T](c, w) })
}

// places yields the place of each value of the result, and of its dense element.
func (w work) places(yield func(at, element int) bool) {
	for at, row := range w.entries {
		if !yield(at, row*w.graph.Cols+int(w.graph.Col[at%w.graph.Entries()])) {
			return
		}
	}
}

func checkToDense[T dense.Float](c *gputest.Case, w work) {
	f := newFixture[T](c, w)
	a, values := f.operand()
	dst := f.output(nil, w.graph.Rows, w.graph.Cols)
	w.mode.Call(c, func(h *handle.Handle) error { return csr.ToDense(h, dst, a) })
	want := make([]float64, dst.Len())
	for at, element := range w.places {
		want[element] = values[at]
	}
	gputest.Equal(c, dst, want)
}

func checkSample[T dense.Float](c *gputest.Case, w work) {
	f := newFixture[T](c, w)
	x, elements := f.input(w.b, w.graph.Rows, w.graph.Cols)
	result := f.output(nil, w.graph.Entries())
	s := sparsetest.On(c, f.pattern, result)
	w.mode.Call(c, func(h *handle.Handle) error { return csr.Sample(h, s, x) })
	want := make([]float64, result.Len())
	for at, element := range w.places {
		want[at] = elements[element]
	}
	gputest.Equal(c, result, want)
}
