package nn

import (
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
)

// GCNOptions configure a GCN layer. The zero value is the common case.
type GCNOptions struct {
	NoBias bool
	Finish
}

// GCN is the graph convolution of Kipf and Welling: a·x·Weight + Bias.
//
// It uses a as it is. The usual one is the adjacency matrix after
// AddSelfLoops and NormalizeSymmetric of package hostcsr. Training on it is
// fastest once it is frozen: see Freeze in package csr.
type GCN[T dense.Float] struct {
	Weight *Param[T] // in×out, named NAME.weight, drawn by [Glorot]
	Bias   *Param[T] // out, named NAME.bias, zero at first; nil if there is none

	finisher *Finisher[T]
}

// NewGCN adds a layer from in to out features to m.
func NewGCN[T dense.Float](m *Model[T], name string, in, out int, options GCNOptions) *GCN[T] {
	l := &GCN[T]{Weight: m.NewParam(name+".weight", Glorot[T], in, out), finisher: NewFinisher(m, options.Finish)}
	if !options.NoBias {
		l.Bias = m.NewParam(name+".bias", nil, out)
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of GCNConv.
func (l *GCN[T]) pygNames(d *StateDict) {
	l.Weight.BindTransposed(d, "lin.weight")
	l.Bias.Bind(d, "bias")
}

// Forward applies l to x, which has a row for each column of a.
func (l *GCN[T]) Forward(t *autograd.Tape, a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	if !usable(t, "nn.GCN", l) {
		return nil
	}
	w := l.Weight.Var(t)
	if savedByProjectingFirst(a, w) >= 0 {
		return l.finisher.after(t, l.Bias, func() *autograd.Var[T] { return autograd.SpMM(t, a, autograd.MatMul(t, x, w)) })
	}
	return autograd.Scope(t, func() *autograd.Var[T] { return l.finisher.afterProduct(t, autograd.SpMM(t, a, x), w, l.Bias) })
}

// ForwardSparse is Forward for sparse features.
func (l *GCN[T]) ForwardSparse(t *autograd.Tape, a, x *autograd.Sparse[T]) *autograd.Var[T] {
	if !usable(t, "nn.GCN", l) {
		return nil
	}
	return l.finisher.after(t, l.Bias, func() *autograd.Var[T] {
		return autograd.SpMM(t, a, autograd.SpMM(t, x, l.Weight.Var(t)))
	})
}
