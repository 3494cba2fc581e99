package nn

import (
	"cmp"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/spmm"
)

// GatedGCNOptions configure a GatedGCN layer. The zero value is the common case.
type GatedGCNOptions struct {
	NoBias bool
	// NoSelf leaves out the term Self(x[i]), as PyG's root_weight=False does.
	NoSelf bool
	// TargetFeatures is the width of [Extras.Targets], if that is not in.
	TargetFeatures int
	// EdgeFeatures is the width of [Extras.Edges], if the layer takes them.
	EdgeFeatures int
	Finish
}

// GatedGCN is the residual gated graph convolution of Bresson and Laurent:
//
//	y[i] = Self(x[i]) + Σ a[i,j]·sigmoid(Key(x[i]) + Query(x[j])) ⊙ Value(x[j]) + Bias
//
// With edge features, Key, Query and Value take e[i,j] after the node's own.
type GatedGCN[T dense.Float] struct {
	Key, Query, Value *Linear[T] // named NAME.key, NAME.query and NAME.value
	Self              *Linear[T] // without a bias, named NAME.self; nil with NoSelf
	Bias              *Param[T]  // out, named NAME.bias; nil if there is none

	widths   widths
	finisher *Finisher[T]
	extras   Extras[T]
}

var (
	gatedMessage     = formula.MustParse(`func(a, k, q, v) { return a * sigmoid(k+q) * v }`)
	gatedEdgeMessage = formula.MustParse(`func(a, k, q, v, gate, edge) { return a * sigmoid(k+q+gate) * (v+edge) }`)
)

// NewGatedGCN adds a layer from in to out features to m.
func NewGatedGCN[T dense.Float](m *Model[T], name string, in, out int, options GatedGCNOptions) *GatedGCN[T] {
	w := widths{source: in, target: cmp.Or(options.TargetFeatures, in), edge: options.EdgeFeatures}
	if !checkSizes(m, "nn.NewGatedGCN: "+name, size{"in", in, 1}, size{"out", out, 1}, size{"TargetFeatures", w.target, 1}, size{"EdgeFeatures", w.edge, 0}) {
		return nil
	}
	l := &GatedGCN[T]{
		Key:    NewLinear(m, name+".key", w.target+w.edge, out, LinearOptions{}),
		Query:  NewLinear(m, name+".query", in+w.edge, out, LinearOptions{}),
		Value:  NewLinear(m, name+".value", in+w.edge, out, LinearOptions{}),
		widths: w, finisher: NewFinisher(m, options.Finish),
	}
	if !options.NoSelf {
		l.Self = NewLinear(m, name+".self", w.target, out, LinearOptions{NoBias: true})
	}
	if !options.NoBias {
		l.Bias = m.NewParam(name+".bias", nil, out)
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of ResGatedGraphConv.
func (l *GatedGCN[T]) pygNames(d *StateDict) {
	d.BindLayer("lin_key", l.Key)
	d.BindLayer("lin_query", l.Query)
	d.BindLayer("lin_value", l.Value)
	d.BindLayer("lin_skip", l.Self)
	l.Bias.Bind(d, "bias")
}

// With returns a copy of l that uses extras. It takes Targets and Edges.
func (l *GatedGCN[T]) With(extras Extras[T]) *GatedGCN[T] {
	return changed(l, func(l *GatedGCN[T]) { l.extras = extras })
}

// Forward applies l to x, which has a row for each column of a.
func (l *GatedGCN[T]) Forward(t *autograd.Tape, a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	if !present(t, "nn.GatedGCN", l, a) || !l.extras.fit(t, "nn.GatedGCN", shapeOf(a.Value()), nodeFeatures[T]{dense: x}, l.widths) {
		return nil
	}
	return l.finisher.after(t, l.Bias, func() *autograd.Var[T] {
		targets := firstRows(cmp.Or(l.extras.Targets, x), shapeOf(a.Value()).rows)
		f, operands := gatedMessage, []autograd.Operand[T]{
			weightsOf(a), autograd.OnTargets(l.Key.term(t, targets, 0)),
			autograd.OnSources(l.Query.term(t, x, 0)), autograd.OnSources(l.Value.term(t, x, 0)),
		}
		if e, w := l.extras.Edges, l.widths; e != nil {
			gate := autograd.MatMul(t, e, autograd.Add(t, l.Key.rows(t, w.target, w.edge), l.Query.rows(t, w.source, w.edge)))
			f, operands = gatedEdgeMessage, append(operands, autograd.OnEdges(gate), autograd.OnEdges(l.Value.term(t, e, w.source)))
		}
		y := autograd.Message(t, spmm.Sum, a.Pattern(), f, operands...)
		if l.Self == nil {
			return y
		}
		return autograd.Add(t, y, l.Self.Forward(t, targets))
	})
}
