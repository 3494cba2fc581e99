package nn

import (
	"cmp"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/sddmm"
)

// GATv2 is the graph attention of Brody, Alon and Yahav. In each head,
//
//	score[i,j] = LeakyReLU(Source(x[j]) + Target(x[i]) + Edge(e[i,j]))·Attention
//	y[i]       = Σ softmax(score[i])[j]·Source(x[j])
//
// and Bias is added after the heads are joined. A head is at most 256 wide. Only
// with edge features does it store anything for each edge.
//
// Like [GAT] it adds no self-loops. The weights are drawn by [Glorot].
type GATv2[T dense.Float] struct {
	Source    *Linear[T] // to heads·out features, named NAME.source
	Target    *Linear[T] // the same, named NAME.target
	Edge      *Linear[T] // the same without a bias, named NAME.edge; nil without EdgeFeatures
	Attention *Param[T]  // heads×out, named NAME.attention
	Bias      *Param[T]  // named NAME.bias, zero at first; nil if there is none

	widths   widths
	heads    heads[T]
	slope    float64
	finisher *Finisher[T]
	extras   Extras[T]
}

// NewGATv2 adds a layer from in features to out in each head to m.
func NewGATv2[T dense.Float](m *Model[T], name string, in, out int, options GATOptions) *GATv2[T] {
	call, w := "nn.NewGATv2: "+name, options.widths(in)
	h := newHeads(m, call, w, cmp.Or(options.Heads, 1), out, options.Average, options.AttentionDropout)
	l := &GATv2[T]{
		Source:    glorotLinear(m, name+".source", in, h.inner(), options.NoBias),
		Target:    glorotLinear(m, name+".target", w.target, h.inner(), options.NoBias),
		Attention: m.NewParam(name+".attention", Glorot[T], h.count, out),
		widths:    w,
		finisher:  NewFinisher(m, options.Finish),
		heads:     h,
		slope:     slopeOf(m, call, options.Slope),
	}
	if !options.NoBias {
		l.Bias = m.NewParam(name+".bias", nil, h.outer())
	}
	if w.edge > 0 {
		l.Edge = glorotLinear(m, name+".edge", w.edge, h.inner(), true)
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of GATv2Conv.
func (l *GATv2[T]) pygNames(d *StateDict) {
	d.BindLayer("lin_l", l.Source)
	d.BindLayer("lin_r", l.Target)
	d.BindLayer("lin_edge", l.Edge)
	l.Attention.BindView(d, "att", func(v *dense.Tensor[T]) *dense.Tensor[T] { return v.Reshape(1, l.heads.count, l.heads.width) })
	l.Bias.Bind(d, "bias")
}

func glorotLinear[T dense.Float](m *Model[T], name string, in, out int, noBias bool) *Linear[T] {
	l := NewLinear(m, name, in, out, LinearOptions{NoBias: noBias})
	if l != nil {
		m.Fail(Glorot(m.Handle(), l.Weight.Value, m.Random()))
	}
	return l
}

// With returns a copy of l that uses extras.
func (l *GATv2[T]) With(extras Extras[T]) *GATv2[T] {
	return changed(l, func(l *GATv2[T]) { l.extras = extras })
}

// Forward applies l to x, which has a row for each column of mask.
func (l *GATv2[T]) Forward(t *autograd.Tape, mask *attention.Mask, x *autograd.Var[T]) *autograd.Var[T] {
	return l.forward(t, mask, nodeFeatures[T]{dense: x})
}

// ForwardSparse is Forward for sparse features.
func (l *GATv2[T]) ForwardSparse(t *autograd.Tape, mask *attention.Mask, x *autograd.Sparse[T]) *autograd.Var[T] {
	return l.forward(t, mask, nodeFeatures[T]{sparse: x})
}

func (l *GATv2[T]) forward(t *autograd.Tape, mask *attention.Mask, x nodeFeatures[T]) *autograd.Var[T] {
	if !present(t, "nn.GATv2", l, mask) || !l.extras.fit(t, "nn.GATv2", shapeOf(mask), x, l.widths) {
		return nil
	}
	return l.finisher.after(t, l.Bias, func() *autograd.Var[T] {
		return l.heads.join(t, func() *autograd.Var[T] { return l.attend(t, mask, x) })
	})
}

// attend returns y for each head.
func (l *GATv2[T]) attend(t *autograd.Tape, mask *attention.Mask, x nodeFeatures[T]) *autograd.Var[T] {
	rows, cols := mask.Dims()
	source, target := x.through(t, cols, l.Source), l.extras.targets(x).through(t, rows, l.Target)
	options := autograd.AttentionOptions[T]{Score: attention.GATv2(l.slope), Weights: l.Attention.Var(t), Probabilities: l.extras.Attention}
	if l.Edge != nil { // The fused score has no edge term, so the scores are the bias, and q·k is 0.
		options.Score, options.Weights, options.Bias = attention.Dot(1), nil, l.scores(t, mask, target, source)
		return l.heads.attend(t, mask, filled[T](t, 0, rows, 1), filled[T](t, 0, cols, 1), l.heads.split(source), options)
	}
	values := l.heads.split(source)
	return l.heads.attend(t, mask, l.heads.split(target), values, values, options)
}

// scores returns the scores with their edge term, [heads, entries].
func (l *GATv2[T]) scores(t *autograd.Tape, mask *attention.Mask, target, source *autograd.Var[T]) *autograd.Var[T] {
	return autograd.Scope(t, func() *autograd.Var[T] {
		sum := autograd.Scope(t, func() *autograd.Var[T] {
			ends := autograd.Edgewise(t, sddmm.Add, entriesOf[T](t, mask).Pattern(), target, source)
			return autograd.Add(t, ends, l.Edge.Forward(t, l.extras.Edges))
		})
		activated := autograd.Activate(t, sum, activation.LeakyReLU(l.slope), autograd.ActivateOptions[T]{})
		return l.heads.dot(t, activated, l.Attention.Var(t)).T()
	})
}
