package nn

import (
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// GCNOptions configure a GCN layer. The zero value is the common case.
type GCNOptions struct {
	NoBias bool
}

// GCN is the graph convolution of Kipf and Welling: a·x·Weight + Bias.
//
// It uses a as it is. The usual one is the adjacency matrix after
// AddSelfLoops and NormalizeSymmetric of package hostcsr.
type GCN[T dense.Float] struct {
	Weight *Param[T] // in×out, named NAME.weight, drawn by [Glorot]
	Bias   *Param[T] // out, named NAME.bias, zero at first; nil if there is none
}

// NewGCN adds a layer from in to out features to m.
func NewGCN[T dense.Float](m *Model[T], name string, in, out int, options GCNOptions) *GCN[T] {
	l := &GCN[T]{Weight: m.NewParam(name+".weight", Glorot[T], in, out)}
	if !options.NoBias {
		l.Bias = m.NewParam(name+".bias", nil, out)
	}
	if m.Err() != nil {
		return nil
	}
	return l
}

// Forward applies l to x, which has a row for each column of a.
func (l *GCN[T]) Forward(t *autograd.Tape, a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	w := l.weight(t)
	// The sparse product is the dear one, so it takes the narrower side of w.
	if w.Size(0) < w.Size(1) {
		ax := autograd.SpMM(t, a, x)
		defer ax.Close()
		return l.addBias(t, autograd.MatMul(t, ax, w))
	}
	xw := autograd.MatMul(t, x, w)
	defer xw.Close()
	return l.addBias(t, autograd.SpMM(t, a, xw))
}

// ForwardSparse is Forward for sparse features.
func (l *GCN[T]) ForwardSparse(t *autograd.Tape, a, x *autograd.Sparse[T]) *autograd.Var[T] {
	xw := autograd.SpMM(t, x, l.weight(t))
	defer xw.Close()
	return l.addBias(t, autograd.SpMM(t, a, xw))
}

func (l *GCN[T]) weight(t *autograd.Tape) *autograd.Var[T] {
	if l == nil {
		t.Fail(errs.In("nn.GCN", errs.Argument("the layer is nil: see the error of its model")))
		return nil
	}
	return l.Weight.Var(t)
}

// addBias takes y over.
func (l *GCN[T]) addBias(t *autograd.Tape, y *autograd.Var[T]) *autograd.Var[T] {
	if y == nil || l.Bias == nil {
		return y
	}
	defer y.Close()
	return autograd.Add(t, y, l.Bias.Var(t))
}
