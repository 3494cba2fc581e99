package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/cumsum"
	"github.com/edgewise-go/edgewise/internal/ops/reduce"
)

// fold applies a reduction, and also returns the result's shape with 1 in place
// of each folded axis.
func fold[T dense.Float](t *Tape, name string, op func(h *handle.Handle, y, x *dense.Tensor[T], axes ...int) error, x *Var[T], axes ...int) (y *Var[T], with []int) {
	var without []int
	var left []byte
	for axis, n := range x.Shape() {
		if len(axes) == 0 || slices.Contains(axes, axis) || slices.Contains(axes, axis-len(x.Shape())) {
			with = append(with, 1)
		} else {
			with, without, left = append(with, n), append(without, n), append(left, letters[axis])
		}
	}
	a := losesZeros.along(letters[:len(with)] + "=" + string(left))
	return applyAlong(t, name, a, without, func(h *handle.Handle, y *dense.Tensor[T]) error { return op(h, y, x.Value(), axes...) }, x), with
}

// Sum returns the sums of x along the given axes, or along all if none is given.
// The result lacks those axes.
func Sum[T dense.Float](t *Tape, x *Var[T], axes ...int) *Var[T] {
	y, with := fold(t, "autograd.Sum", dense.Sum[T], x, axes...)
	y.node().derive(x.node(), func(dy share) {
		x.n.take(dy.as(core.Unwrap(tensor[T](dy.Array).Reshape(with...).Broadcast(x.Shape()...))))
	})
	return y
}

// Mean is like [Sum], but returns the means.
func Mean[T dense.Float](t *Tape, x *Var[T], axes ...int) *Var[T] {
	if isPadded(x) && num.TypeOf[T]().Size() < 4 { // A mean over the capacity could be too small for half precision.
		return Scope(t, func() *Var[T] { return Convert[T](t, Mean(t, Convert[float32](t, x), axes...)) })
	}
	y, with := fold(t, "autograd.Mean", dense.Mean[T], x, axes...)
	DeriveAdding(y, x, nil, func(h *handle.Handle, dx, dy *dense.Tensor[T], beta float64) error {
		return dense.AddScaled(h, dx, float64(dy.Len())/float64(max(dx.Len(), 1)), dy.Reshape(with...), beta, dx)
	})
	y.node().shrinks(x.node(), float64(x.Value().Len()/max(y.Value().Len(), 1)))
	for axis := range with {
		if n := x.n.count(axis); n != nil && with[axis] == 1 {
			y = overTrueRows(t, y, n)
		}
	}
	return y
}

var perTrueRow = formula.MustParse(`func(mean, count, capacity) { return where(count == 0, 0, mean*(capacity/count)) }`)

// overTrueRows turns a mean over the capacity of n, which it closes, into one over the true rows.
func overTrueRows[T dense.Float](t *Tape, mean *Var[T], n *core.Count) *Var[T] {
	defer mean.Close()
	return Scope(t, func() *Var[T] {
		return inType[T](t, Map(t, perTrueRow, inType[float64](t, mean), countIn[float64](t, n), Full[float64](t, float64(n.Capacity))))
	})
}

// countIn returns a count as a scalar of the type T.
func countIn[T dense.Float](t *Tape, n *core.Count) *Var[T] {
	return Convert[T](t, Const(t, tensor[int32](n.Array)).Reshape())
}

// Max returns the largest elements of x along an axis, which the result lacks.
// In a tie the lowest index takes the whole gradient.
func Max[T dense.Float](t *Tape, x *Var[T], axis int) *Var[T] {
	const name = "autograd.Max"
	if n := x.node().count(axis); n != nil && t.accepts(name, x) {
		return Scope(t, func() *Var[T] { return Select(t, countIn[T](t, n), Max(t, x.hidden(name, axis), axis), Full[T](t, 0)) })
	}
	y, with := fold(t, name, dense.Max[T], x, axis)
	if y == nil || !wanted(x) || x.Value().Len() == 0 {
		return y
	}
	winners := Apply(t, name, with, func(h *handle.Handle, winners *dense.Tensor[int32]) error {
		return dense.ArgMax(h, winners, x.Value(), axis)
	})
	defer winners.Close()
	Derive(y, x, func(h *handle.Handle, dx, dy *dense.Tensor[T]) error {
		if err := dense.Fill(h, dx, 0); err != nil {
			return err
		}
		return dense.Scatter(h, dx, axis, winners.Value(), dy.Reshape(with...))
	}, winners)
	return y
}

// CumSum returns the running sums of x along an axis, as [dense.CumSum] computes them.
func CumSum[T dense.Float](t *Tape, x *Var[T], axis int) *Var[T] {
	y := applyAlong(t, "autograd.CumSum", losesZeros.along(eachElement), x.Shape(), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return dense.CumSum(h, y, x.Value(), axis)
	}, x)
	deriveCall(y, x, func(c *core.Call, dx, dy core.View) { cumsum.Run(c, dx, dy, axis, true) })
	return y
}

// Softmax returns the softmax of x along an axis, as [dense.Softmax]
// computes it. [RowSoftmax] is that of the rows of a sparse matrix.
func Softmax[T dense.Float](t *Tape, x *Var[T], axis int) *Var[T] {
	return softmaxOf(t, "autograd.Softmax", dense.Softmax[T], reduce.SoftmaxGrad, x, axis)
}

// LogSoftmax returns the logarithm of [Softmax], as [dense.LogSoftmax] computes it. An element
// that is −Inf counts as none: it takes no gradient, and passes none on.
func LogSoftmax[T dense.Float](t *Tape, x *Var[T], axis int) *Var[T] {
	return softmaxOf(t, "autograd.LogSoftmax", dense.LogSoftmax[T], reduce.LogSoftmaxGrad, x, axis)
}

// softmaxOf applies either softmax, whose gradient reads only its result.
func softmaxOf[T dense.Float](t *Tape, name string, op func(h *handle.Handle, y, x *dense.Tensor[T], axis int) error,
	gradient func(c *core.Call, dx, dy, y core.View, axis int), x *Var[T], axis int,
) *Var[T] {
	if n := x.node().count(axis); n != nil && t.accepts(name, x) {
		return Scope(t, func() *Var[T] {
			return softmaxOf(t, name, op, gradient, x.hidden(name, axis), axis).paddedAlong(name, axis, n)
		})
	}
	y := applyAlong(t, name, shiftsZeros.along(eachElement), x.Shape(), func(h *handle.Handle, y *dense.Tensor[T]) error { return op(h, y, x.Value(), axis) }, x)
	deriveCall(y, x, func(c *core.Call, dx, dy core.View) { gradient(c, dx, dy, core.In(c, "y", y.Value()), axis) }, y)
	return y
}
