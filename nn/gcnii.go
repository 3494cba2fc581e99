package nn

import (
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// GCNIIOptions configure a GCNII layer. The zero value is the common case.
type GCNIIOptions struct {
	// SeparateWeights gives x0 a weight of its own, as the paper's GCNII* and PyG's
	// shared_weights=False do.
	SeparateWeights bool
	Finish
}

// GCNII is the graph convolution of Chen and others, for networks of many layers:
//
//	y = ((1−α)·a·x + α·x0)·((1−β)·I + β·Weight)
//
// x0 is the input of the network's first such layer. It uses a as it is, and the usual
// one is that of [GCN].
type GCNII[T dense.Float] struct {
	Weight  *Param[T] // width×width, named NAME.weight, drawn by [Glorot]
	Initial *Param[T] // the same for x0, named NAME.initial; nil without SeparateWeights

	alpha, beta float64
	finisher    *Finisher[T]
}

// NewGCNII adds a layer that keeps the width to m. The paper takes an alpha of 0.1, and
// for layer n, from 1 on, a beta of log(1 + θ/n) with θ = 0.5.
func NewGCNII[T dense.Float](m *Model[T], name string, width int, alpha, beta float64, options GCNIIOptions) *GCNII[T] {
	call := "nn.NewGCNII: " + name
	checkSizes(m, call, size{"width", width, 1})
	checkRate(m, call, "alpha", alpha)
	checkFinite(m, call, "beta", beta)
	l := &GCNII[T]{Weight: m.NewParam(name+".weight", Glorot[T], width, width), alpha: alpha, beta: beta, finisher: NewFinisher(m, options.Finish)}
	if options.SeparateWeights {
		l.Initial = m.NewParam(name+".initial", Glorot[T], width, width)
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of GCN2Conv.
func (l *GCNII[T]) pygNames(d *StateDict) {
	l.Weight.Bind(d, "weight1")
	l.Initial.Bind(d, "weight2")
}

// Forward applies l to x, which has a row for each column of a. The first rows of x0 are
// those of the targets, so one x0 serves all the blocks of a sampled batch.
func (l *GCNII[T]) Forward(t *autograd.Tape, a *autograd.Sparse[T], x, x0 *autograd.Var[T]) *autograd.Var[T] {
	if !present(t, "nn.GCNII", l, a) {
		return nil
	}
	g, width := shapeOf(a.Value()), l.Weight.Var(t).Size(0)
	if len(x0.Shape()) != 2 || x0.Size(0) < g.rows || x0.Size(1) != width {
		t.Fail(errs.In("nn.GCNII", errs.Shape("x0 is %v, and must be [%d %d] or have more rows", x0.Shape(), g.rows, width)))
	}
	return l.finisher.after(t, nil, func() *autograd.Var[T] {
		initial := Extras[T]{Targets: firstRows(x0, g.rows)}
		if !initial.fit(t, "nn.GCNII", g, nodeFeatures[T]{dense: x}, widths{source: width, target: width}) {
			return nil
		}
		if l.Initial != nil {
			return autograd.AddScaled(t, 1-l.alpha, l.nearIdentity(t, autograd.SpMM(t, a, x), l.Weight), l.alpha, l.nearIdentity(t, initial.Targets, l.Initial))
		}
		return l.nearIdentity(t, autograd.Scope(t, func() *autograd.Var[T] {
			return autograd.AddScaled(t, 1-l.alpha, autograd.SpMM(t, a, x), l.alpha, initial.Targets)
		}), l.Weight)
	})
}

// nearIdentity returns x·((1−β)·I + β·w). It does not form that matrix, whose diagonal would
// lose β·w in half precision.
func (l *GCNII[T]) nearIdentity(t *autograd.Tape, x *autograd.Var[T], w *Param[T]) *autograd.Var[T] {
	return autograd.Scope(t, func() *autograd.Var[T] {
		return autograd.AddScaled(t, 1-l.beta, x, l.beta, autograd.MatMul(t, x, w.Var(t)))
	})
}
