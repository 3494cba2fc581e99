package nn

import (
	"cmp"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// TransformerOptions configure a graph transformer. The zero value is one head.
type TransformerOptions struct {
	// Heads is the number of heads, each of out features; 0 stands for 1. Their
	// results are concatenated, or with Average averaged.
	Heads   int
	Average bool
	// AttentionDropout is the rate at which attention weights are dropped in training.
	AttentionDropout float64
	NoBias           bool
	// NoSelf leaves out the term Self(x[i]), as PyG's root_weight=False does.
	NoSelf bool
	// TargetFeatures is the width of [Extras.Targets], if that is not in.
	TargetFeatures int
	// EdgeFeatures, if it is not 0, is the width of [Extras.Edges], which the layer
	// then needs.
	EdgeFeatures int
	Finish
}

// Transformer is the graph transformer of Shi and others, PyG's TransformerConv. In
// each head,
//
//	score[i,j] = Query(x[i])·(Key(x[j]) + Edge(e[i,j])) / √out
//	y[i]       = Σ softmax(score[i])[j]·(Value(x[j]) + Edge(e[i,j]))
//
// and Self(x[i]) is added after the heads are joined, so the mask needs no
// self-loops. A head is at most 256 wide. Only with edge features does it store
// anything for each edge.
type Transformer[T dense.Float] struct {
	Query, Key, Value *Linear[T] // to heads·out features, named NAME.query, .key and .value
	Self              *Linear[T] // named NAME.self; nil with NoSelf
	Edge              *Linear[T] // without a bias, named NAME.edge; nil without EdgeFeatures

	widths   widths
	heads    heads[T]
	finisher *Finisher[T]
	extras   Extras[T]
}

// NewTransformer adds a layer from in features to out in each head to m.
func NewTransformer[T dense.Float](m *Model[T], name string, in, out int, options TransformerOptions) *Transformer[T] {
	w := widths{source: in, target: cmp.Or(options.TargetFeatures, in), edge: options.EdgeFeatures, attends: true}
	h := newHeads(m, "nn.NewTransformer: "+name, w, cmp.Or(options.Heads, 1), out, options.Average, options.AttentionDropout)
	linear := LinearOptions{NoBias: options.NoBias}
	l := &Transformer[T]{
		Query:    NewLinear(m, name+".query", w.target, h.inner(), linear),
		Key:      NewLinear(m, name+".key", in, h.inner(), linear),
		Value:    NewLinear(m, name+".value", in, h.inner(), linear),
		widths:   w,
		finisher: NewFinisher(m, options.Finish),
		heads:    h,
	}
	if !options.NoSelf {
		l.Self = NewLinear(m, name+".self", w.target, h.outer(), linear)
	}
	if w.edge > 0 {
		l.Edge = NewLinear(m, name+".edge", w.edge, h.inner(), LinearOptions{NoBias: true})
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of TransformerConv.
func (l *Transformer[T]) pygNames(d *StateDict) {
	d.BindLayer("lin_query", l.Query)
	d.BindLayer("lin_key", l.Key)
	d.BindLayer("lin_value", l.Value)
	d.BindLayer("lin_skip", l.Self)
	d.BindLayer("lin_edge", l.Edge)
	if l.Self == nil { // PyG keeps the weights that it does not use.
		d.Ignore("lin_skip.weight", "lin_skip.bias")
	}
}

// With returns a copy of l that uses extras.
func (l *Transformer[T]) With(extras Extras[T]) *Transformer[T] {
	return changed(l, func(l *Transformer[T]) { l.extras = extras })
}

// Forward applies l to x, which has a row for each column of mask.
func (l *Transformer[T]) Forward(t *autograd.Tape, mask *attention.Mask, x *autograd.Var[T]) *autograd.Var[T] {
	return l.forward(t, mask, nodeFeatures[T]{dense: x})
}

// ForwardSparse is Forward for sparse features.
func (l *Transformer[T]) ForwardSparse(t *autograd.Tape, mask *attention.Mask, x *autograd.Sparse[T]) *autograd.Var[T] {
	return l.forward(t, mask, nodeFeatures[T]{sparse: x})
}

func (l *Transformer[T]) forward(t *autograd.Tape, mask *attention.Mask, x nodeFeatures[T]) *autograd.Var[T] {
	if !present(t, "nn.Transformer", l, mask) || !l.extras.fit(t, "nn.Transformer", shapeOf(mask), x, l.widths) {
		return nil
	}
	rows, cols := mask.Dims()
	h, targets := l.heads, l.extras.targets(x)
	return l.finisher.after(t, nil, func() *autograd.Var[T] {
		y := h.join(t, func() *autograd.Var[T] {
			q, k, v := h.split(targets.through(t, rows, l.Query)), h.split(x.through(t, cols, l.Key)), h.split(x.through(t, cols, l.Value))
			if l.Edge != nil {
				return l.attendWithEdges(t, entriesOf[T](t, mask), q, k, v)
			}
			return h.attend(t, mask, q, k, v, autograd.AttentionOptions[T]{Probabilities: l.extras.Attention})
		})
		if l.Self == nil {
			return y
		}
		return autograd.Add(t, y, targets.through(t, rows, l.Self))
	})
}

// attendWithEdges is attention in separate steps, as the fused one has no place for
// a vector on each edge.
func (l *Transformer[T]) attendWithEdges(t *autograd.Tape, a *autograd.Sparse[T], q, k, v *autograd.Var[T]) *autograd.Var[T] {
	edges := l.heads.split(l.Edge.Forward(t, l.extras.Edges))
	queries, keys := atRows(t, a, q), k.T()
	ofNodes, ofEdges := autograd.SDDMM(t, a.Pattern(), q, keys).Values(), autograd.Dot(t, queries, edges)
	scale := 1 / math.Sqrt(float64(l.heads.width))
	scores := autograd.AddScaled(t, scale, ofNodes, scale, ofEdges)
	weights := autograd.RowSoftmax(t, autograd.NewSparse(t, a.Pattern(), scores))
	if to := l.extras.Attention; to != nil && t.Err() == nil {
		t.Fail(copyAttention(t, to, weights.Values()))
	}
	return autograd.Reduce(t, l.heads.dropout.ForwardSparse(t, weights), v, autograd.ReduceOptions[T]{Edges: edges})
}

func copyAttention[T dense.Float](t *autograd.Tape, to *dense.Tensor[T], weights *autograd.Var[T]) error {
	if to.Err() == nil && !slices.Equal(to.Shape(), weights.Shape()) {
		return errs.In("nn.Transformer", errs.Shape("Attention is %v, and must be %v", to.Shape(), weights.Shape()))
	}
	return errs.In("nn.Transformer", dense.Copy(t.Handle(), to, weights.Value()))
}
