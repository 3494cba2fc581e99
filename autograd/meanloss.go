package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/autograd/internal/loss"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
)

// The terms of the losses that are formulas. c is a loss's own parameter.
var (
	absoluteTerm = weightedTerm(`abs(x - y)`)
	squaredTerm  = weightedTerm(`(x - y)*(x - y)`)
	huberTerm    = weightedTerm(`where(abs(x - y) < c, (x - y)*(x - y)/2, c*(abs(x - y) - c/2))`)
	pairTerm     = weightedTerm(`softplus(y - x)`)
	// The side that a target rules out may be infinite.
	binaryTerm = weightedTerm(`where(c*y == 0, 0, c*y*softplus(-x)) + where(y == 1, 0, (1 - y)*softplus(x))`)

	weightProduct = formula.MustParse(`func(a, b) { return where(a == 0 || b == 0, 0, a*b) }`)
	weightIfKnown = formula.MustParse(`func(w, y) { return where(y == y, w, 0) }`)
)

func weightedTerm(term string) *formula.Formula {
	return formula.MustParse(`func(x, y, c, w, mass) { return where(w == 0, 0, w/mass*(` + term + `)) }`)
}

// meanLoss is a loss that has no kernel: the weighted mean of a term for each element of x and y.
type meanLoss[T dense.Float] struct {
	scored[T]
	name      string
	term      *formula.Formula
	parameter float64
	y         *Var[T]       // nil for the targets
	times     *Var[float32] // how often each row counts, if there is padding
}

func (l meanLoss[T]) apply(t *Tape) *Var[T] {
	if !t.accepts(l.name, l.x) || !t.check(l.name, l.check()) {
		return nil
	}
	return Scope(t, func() *Var[T] {
		if l.times = l.unpad(t, l.name); l.y == nil {
			l.y = Const(t, l.targets)
		} else if isPadded(l.y) {
			l.y = l.y.unpadded(l.name)
		}
		if num.TypeOf[T]() == num.Float64 {
			return inType[T](t, meanIn[float64](t, l))
		}
		return inType[T](t, meanIn[float32](t, l))
	})
}

// meanIn computes l in the type F.
func meanIn[F, T dense.Float](t *Tape, l meanLoss[T]) *Var[F] {
	x, y, c := inType[F](t, l.x), inType[F](t, l.y), Full[F](t, l.parameter)
	shape := x.Shape()
	rows := rowShape(l.x.Shape())
	column := rows // the shape in which a number for each row broadcasts to x
	if len(shape) > 1 {
		column = append(slices.Clone(rows), 1)
	}

	one := Full[F](t, 1)
	counts := one // how often each element counts
	if l.times != nil {
		counts = inType[F](t, l.times).Reshape(column...)
	} else if l.Rows != nil {
		none := Full[F](t, 0, column...)
		counts = ScatterAdd(t, none.Reshape(none.Value().Len()), 0, l.Rows, one).Reshape(column...)
	}
	if l.IgnoreNaN {
		counts = Map(t, weightIfKnown, counts, y.Detach())
	}
	weights, classWeights := counts, one
	if l.Weights != nil {
		weights = Map(t, weightProduct, weights, inType[F](t, Const(t, l.Weights)).Reshape(column...))
	}
	if l.ClassWeights != nil {
		classWeights = inType[F](t, Const(t, l.ClassWeights))
	}
	masses := weights
	if l.score == loss.BinaryCrossEntropy {
		c, masses = classWeights, counts
	} else if l.ClassWeights != nil {
		weights = Map(t, weightProduct, weights, classWeights)
		masses = weights
	}

	// This is MapSum, but for the loss scale, which need not guess what the mass is.
	mass := Sum(t, masses.Broadcast(shape...))
	mean := Apply(t, l.name, nil, func(h *handle.Handle, mean *dense.Tensor[F]) error {
		return dense.MapSum(h, mean, l.term, x.Value(), y.Value(), c.Value(), weights.Value(), mass.Value())
	}, x, y)
	deriveFunction(mean, (*expr.Function)(l.term), []*Var[F]{x, y, c, weights, mass})
	mean.node().shrinks(x.node(), float64(x.Value().Len()))
	mean.node().shrinks(y.node(), float64(x.Value().Len()))
	return mean
}

// inType is [Convert], but copies nothing if x has the type already.
func inType[To, From dense.Float](t *Tape, x *Var[From]) *Var[To] {
	if same, ok := any(x).(*Var[To]); ok {
		return same
	}
	return Convert[To](t, x)
}
