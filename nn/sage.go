package nn

import (
	"cmp"
	"math"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/spmm"
)

// Aggregator is how a [SAGE] or [PNA] layer joins the features of a node's neighbours.
type Aggregator int

// The aggregators.
const (
	MeanAggregator Aggregator = iota
	MaxAggregator
	SumAggregator
	MinAggregator
	// StdAggregator, which is for PNA alone, is the standard deviation. As in PyG it is 0
	// where the variance is at most 1e-5.
	StdAggregator
)

var reductions = map[Aggregator]spmm.Reduction{MeanAggregator: spmm.Mean, MaxAggregator: spmm.Max, SumAggregator: spmm.Sum, MinAggregator: spmm.Min}

// SAGEOptions configure a SAGE layer. The zero value is the common case.
type SAGEOptions struct {
	Aggregator Aggregator
	NoBias     bool
	// NoSelf leaves out the term x[i]·Self, as PyG's root_weight=False does.
	NoSelf bool
	// Normalize scales each y[i] to a Euclidean norm of 1, before the Finish. A row
	// of zeros stays so.
	Normalize bool
	// TargetFeatures is the width of [Extras.Targets], if that is not in.
	TargetFeatures int
	Finish
}

// SAGE is GraphSAGE, of Hamilton, Ying and Leskovec:
//
//	y[i] = mean(a[i,j]·x[j])·Neighbor + x[i]·Self + Bias
//
// The mean, or another [Aggregator], is over the entries of row i, and is 0 if it has none.
// The graph needs no self-loops and no normalising. All parameters start uniform in
// ±1/√in.
type SAGE[T dense.Float] struct {
	Neighbor *Param[T] // in×out, named NAME.neighbor
	Self     *Param[T] // in×out, named NAME.self; nil with NoSelf
	Bias     *Param[T] // out, named NAME.bias; nil if there is none

	widths    widths
	reduction spmm.Reduction
	normalize bool
	finisher  *Finisher[T]
	extras    Extras[T]
}

// NewSAGE adds a layer from in to out features to m.
func NewSAGE[T dense.Float](m *Model[T], name string, in, out int, options SAGEOptions) *SAGE[T] {
	reduction, ok := reductions[options.Aggregator]
	if !ok {
		m.Fail(errs.In("nn.NewSAGE: "+name, errs.Argument("Aggregator is %d, which is not the mean, the maximum, the sum or the minimum", options.Aggregator)))
	}
	w := widths{source: in, target: cmp.Or(options.TargetFeatures, in)}
	if !checkSizes(m, "nn.NewSAGE: "+name, size{"in", in, 1}, size{"out", out, 1}, size{"TargetFeatures", w.target, 1}) {
		return nil
	}
	l := &SAGE[T]{
		Neighbor:  m.NewParam(name+".neighbor", fanIn[T](in), in, out),
		widths:    w,
		finisher:  NewFinisher(m, options.Finish),
		reduction: reduction,
		normalize: options.Normalize,
	}
	if !options.NoSelf {
		l.Self = m.NewParam(name+".self", fanIn[T](w.target), w.target, out)
	}
	if !options.NoBias {
		l.Bias = m.NewParam(name+".bias", fanIn[T](in), out)
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of SAGEConv.
func (l *SAGE[T]) pygNames(d *StateDict) {
	l.Neighbor.BindTransposed(d, "lin_l.weight")
	l.Bias.Bind(d, "lin_l.bias")
	l.Self.BindTransposed(d, "lin_r.weight")
}

// With returns a copy of l that uses extras. It takes Targets.
func (l *SAGE[T]) With(extras Extras[T]) *SAGE[T] {
	return changed(l, func(l *SAGE[T]) { l.extras = extras })
}

// Forward applies l to x, which has a row for each column of a.
func (l *SAGE[T]) Forward(t *autograd.Tape, a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	return l.forward(t, a, nodeFeatures[T]{dense: x})
}

// ForwardSparse is Forward for sparse features. For the maximum and the minimum it
// makes them dense.
func (l *SAGE[T]) ForwardSparse(t *autograd.Tape, a, x *autograd.Sparse[T]) *autograd.Var[T] {
	return l.forward(t, a, nodeFeatures[T]{sparse: x})
}

func (l *SAGE[T]) forward(t *autograd.Tape, a *autograd.Sparse[T], x nodeFeatures[T]) *autograd.Var[T] {
	if !present(t, "nn.SAGE", l, a) || !l.extras.fit(t, "nn.SAGE", shapeOf(a.Value()), x, l.widths) {
		return nil
	}
	rows, _ := a.Value().Dims()
	sum := func() *autograd.Var[T] {
		if l.Self == nil {
			return l.neighbors(t, a, x)
		}
		return autograd.Add(t, l.extras.targets(x).times(t, rows, l.Self.Var(t)), l.neighbors(t, a, x))
	}
	if l.normalize {
		return l.finisher.after(t, nil, func() *autograd.Var[T] { return unitRows(t, autograd.Scope(t, sum), optional(t, l.Bias)) })
	}
	return l.finisher.after(t, l.Bias, sum)
}

// neighbors returns the aggregate of each target's neighbours, times its weight.
func (l *SAGE[T]) neighbors(t *autograd.Tape, a *autograd.Sparse[T], x nodeFeatures[T]) *autograd.Var[T] {
	return autograd.Scope(t, func() *autograd.Var[T] {
		w, reduce := l.Neighbor.Var(t), autograd.ReduceOptions[T]{Reduction: l.reduction}
		linear := l.reduction == spmm.Mean || l.reduction == spmm.Sum
		if linear && (x.sparse != nil || savedByProjectingFirst(a, w) > 0) {
			return autograd.Reduce(t, a, x.times(t, x.shape()[0], w), reduce)
		}
		return autograd.MatMul(t, autograd.Reduce(t, a, x.toDense(t), reduce), w)
	})
}

// unitRows scales each row of y + bias to a norm of 1. The bias may be nil.
func unitRows[T dense.Float](t *autograd.Tape, y, bias *autograd.Var[T]) *autograd.Var[T] {
	const leastNorm = 1e-12 // as in PyTorch
	width := float64(y.Size(-1))
	biased := autograd.Activate(t, y, activation.Func{}, autograd.ActivateOptions[T]{Bias: bias})
	scaled := autograd.RMSNorm(t, biased, autograd.NormOptions[T]{Epsilon: leastNorm * leastNorm / width})
	unit := autograd.Scale(t, 1/math.Sqrt(width), scaled)
	if !is[half.Float16, T]() {
		return unit
	}
	// The gradient of a row of zeros is 1/leastNorm, which overflows, so such rows skip the scaling.
	norms := autograd.Norm(t, biased)
	return autograd.Select(t, norms.Reshape(append(norms.Shape(), 1)...), unit, biased)
}
