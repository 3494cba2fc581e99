package nn

import (
	"cmp"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/spmm"
)

// GINOptions configure a GIN layer. The zero value is the common case, GIN-0.
type GINOptions struct {
	// Epsilon is ε, and with LearnEpsilon its first value.
	Epsilon      float64
	LearnEpsilon bool
}

// GIN is the graph isomorphism network of Xu and others:
//
//	y[i] = network((1+ε)·x[i] + Σ a[i,j]·x[j])
//
// The graph needs no self-loops. Given [Extras.Edges] it is GINE, and sums
// a[i,j]·ReLU(x[j] + e[i,j]). They have the width of x, as a [Linear] can give them.
type GIN[T dense.Float] struct {
	Epsilon *Param[T] // one number, named NAME.epsilon; nil unless it is learned

	epsilon float64
	network func(*autograd.Tape, *autograd.Var[T]) *autograd.Var[T]
	extras  Extras[T]
}

var gineMessage = formula.MustParse(`func(a, x, e) { return a * relu(x+e) }`)

// NewGIN adds a layer to m. The network is any function of a row for each target,
// commonly two [Linear] layers.
func NewGIN[T dense.Float](m *Model[T], name string, network func(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T], options GINOptions) *GIN[T] {
	if network == nil {
		m.Fail(errs.In("nn.NewGIN: "+name, errs.Argument("the network is nil")))
	}
	checkFinite(m, "nn.NewGIN: "+name, "Epsilon", options.Epsilon)
	l := &GIN[T]{epsilon: options.Epsilon, network: network}
	if options.LearnEpsilon {
		l.Epsilon = m.NewParam(name+".epsilon", func(h *handle.Handle, value *dense.Tensor[T], _ *dense.Random) error {
			return dense.Fill(h, value, options.Epsilon)
		}, 1)
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of GINConv.
func (l *GIN[T]) pygNames(d *StateDict) {
	l.Epsilon.Bind(d, "eps")
	if l.Epsilon == nil {
		d.Expect("eps", []float32{float32(l.epsilon)}, "the layer's Epsilon")
	}
}

// With returns a copy of l that uses extras. It takes Targets and Edges, both of
// the width of x.
func (l *GIN[T]) With(extras Extras[T]) *GIN[T] {
	return changed(l, func(l *GIN[T]) { l.extras = extras })
}

// Forward applies l to x, which has a row for each column of a.
func (l *GIN[T]) Forward(t *autograd.Tape, a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	return l.forward(t, a, nodeFeatures[T]{dense: x}, x.Size(-1))
}

// ForwardSparse is Forward for sparse features, which it makes dense.
func (l *GIN[T]) ForwardSparse(t *autograd.Tape, a, x *autograd.Sparse[T]) *autograd.Var[T] {
	_, width := x.Value().Dims()
	return l.forward(t, a, nodeFeatures[T]{sparse: x}, width)
}

func (l *GIN[T]) forward(t *autograd.Tape, a *autograd.Sparse[T], x nodeFeatures[T], width int) *autograd.Var[T] {
	if l != nil && l.network == nil {
		t.Fail(errs.In("nn.GIN", errs.Argument("the layer was not made by NewGIN")))
	}
	if !present(t, "nn.GIN", l, a) {
		return nil
	}
	w := widths{source: width, target: width}
	if l.extras.Edges != nil {
		w.edge = width
	}
	if !l.extras.fit(t, "nn.GIN", shapeOf(a.Value()), x, w) {
		return nil
	}
	// The network is in no scope, since its author may want its steps, as for a second loss.
	sum := autograd.Scope(t, func() *autograd.Var[T] { return l.sum(t, a, x.toDense(t)) })
	y := l.network(t, sum)
	if y != sum {
		t.Fail(sum.Close())
	}
	return y
}

// sum returns what the network takes.
func (l *GIN[T]) sum(t *autograd.Tape, a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	rows, _ := a.Value().Dims()
	self := firstRows(cmp.Or(l.extras.Targets, x), rows)
	switch {
	case l.Epsilon != nil:
		return autograd.Add(t, self, autograd.Scope(t, func() *autograd.Var[T] {
			return autograd.Add(t, l.neighbors(t, a, x), autograd.Mul(t, self, l.Epsilon.Var(t)))
		}))
	case l.epsilon != 0:
		return autograd.AddScaled(t, 1+l.epsilon, self, 1, l.neighbors(t, a, x))
	default:
		return autograd.Add(t, self, l.neighbors(t, a, x))
	}
}

func (l *GIN[T]) neighbors(t *autograd.Tape, a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	if l.extras.Edges == nil {
		return autograd.SpMM(t, a, x)
	}
	return autograd.Scope(t, func() *autograd.Var[T] {
		return autograd.Message(t, spmm.Sum, a.Pattern(), gineMessage, weightsOf(a), autograd.OnSources(x), autograd.OnEdges(l.extras.Edges))
	})
}
