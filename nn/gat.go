package nn

import (
	"cmp"
	"math"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// GATOptions configure a GAT or a GATv2 layer. The zero value is one head.
type GATOptions struct {
	// Heads is the number of heads, each of out features; 0 stands for 1. Their
	// results are concatenated, or with Average averaged.
	Heads   int
	Average bool
	// AttentionDropout is the rate at which attention weights are dropped in training.
	AttentionDropout float64
	// Slope is that of the LeakyReLU below zero; 0 stands for 0.2.
	Slope  float64
	NoBias bool
	// TargetFeatures, if it is not 0, is the width of the targets, and gives them a
	// weight of their own in a GAT layer.
	TargetFeatures int
	// EdgeFeatures, if it is not 0, is the width of [Extras.Edges], which the layer
	// then needs.
	EdgeFeatures int
	Finish
}

func (o GATOptions) widths(in int) widths {
	return widths{source: in, target: cmp.Or(o.TargetFeatures, in), edge: o.EdgeFeatures, attends: true}
}

func slopeOf[T dense.Float](m *Model[T], call string, slope float64) float64 {
	if valid := slope >= 0 && slope <= math.MaxFloat32; !valid {
		m.Fail(errs.In(call, errs.Argument("Slope is %v, which is negative or not finite", slope)))
	}
	return cmp.Or(slope, 0.2)
}

// GAT is the graph attention of Veličković and others. In each head, with z = x·Weight,
//
//	score[i,j] = LeakyReLU(z[j]·Attention[0] + z[i]·Attention[1] + e[i,j]·EdgeWeight·EdgeAttention)
//	y[i]       = Σ softmax(score[i])[j]·z[j]
//
// and Bias is added after the heads are joined. A head is at most 256 wide.
//
// It uses the mask as it is. The usual one has self-loops, which PyG's layer adds
// itself; with edge features, hostcsr.EdgeOptions.MeanLoops adds the same. Bias starts
// at zero, and the rest is drawn by [Glorot].
type GAT[T dense.Float] struct {
	Weight    *Param[T] // in×(heads·out), named NAME.weight
	Attention *Param[T] // 2×heads×out, for the source and the target, named NAME.attention
	Bias      *Param[T] // named NAME.bias; nil if there is none

	// These are nil unless the options ask for them.
	TargetWeight  *Param[T] // takes the place of Weight in z[i], named NAME.target_weight
	EdgeWeight    *Param[T] // edge features×(heads·out), named NAME.edge_weight
	EdgeAttention *Param[T] // 1×heads×out, named NAME.edge_attention

	widths   widths
	heads    heads[T]
	slope    float64
	finisher *Finisher[T]
	extras   Extras[T]
}

// NewGAT adds a layer from in features to out in each head to m.
func NewGAT[T dense.Float](m *Model[T], name string, in, out int, options GATOptions) *GAT[T] {
	call, w := "nn.NewGAT: "+name, options.widths(in)
	h := newHeads(m, call, w, cmp.Or(options.Heads, 1), out, options.Average, options.AttentionDropout)
	l := &GAT[T]{
		Weight:    m.NewParam(name+".weight", Glorot[T], in, h.inner()),
		Attention: m.NewParam(name+".attention", Glorot[T], 2, h.count, out),
		widths:    w,
		finisher:  NewFinisher(m, options.Finish),
		heads:     h,
		slope:     slopeOf(m, call, options.Slope),
	}
	if !options.NoBias {
		l.Bias = m.NewParam(name+".bias", nil, h.outer())
	}
	if options.TargetFeatures > 0 {
		l.TargetWeight = m.NewParam(name+".target_weight", Glorot[T], w.target, h.inner())
	}
	if w.edge > 0 {
		l.EdgeWeight = m.NewParam(name+".edge_weight", Glorot[T], w.edge, h.inner())
		l.EdgeAttention = m.NewParam(name+".edge_attention", Glorot[T], 1, h.count, out)
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of GATConv.
func (l *GAT[T]) pygNames(d *StateDict) {
	l.Attention.BindView(d, "att_src", func(both *dense.Tensor[T]) *dense.Tensor[T] { return both.Slice(0, 0, 1) })
	l.Attention.BindView(d, "att_dst", func(both *dense.Tensor[T]) *dense.Tensor[T] { return both.Slice(0, 1, 2) })
	l.Bias.Bind(d, "bias")
	l.EdgeWeight.BindTransposed(d, "lin_edge.weight")
	l.EdgeAttention.Bind(d, "att_edge")

	const source, target = "lin_src.weight", "lin_dst.weight"
	switch weight := d.Values(source); {
	case l.TargetWeight != nil:
		l.Weight.BindTransposed(d, source)
		l.TargetWeight.BindTransposed(d, target)
	case weight != nil: // Early releases of PyG 2 list a shared weight under both names.
		l.Weight.BindTransposed(d, source)
		d.Expect(target, weight, source+", so the layer needs TargetFeatures")
	default:
		l.Weight.BindTransposed(d, "lin.weight")
	}
}

// With returns a copy of l that uses extras.
func (l *GAT[T]) With(extras Extras[T]) *GAT[T] {
	return changed(l, func(l *GAT[T]) { l.extras = extras })
}

// Forward applies l to x, which has a row for each column of mask.
func (l *GAT[T]) Forward(t *autograd.Tape, mask *attention.Mask, x *autograd.Var[T]) *autograd.Var[T] {
	return l.forward(t, mask, nodeFeatures[T]{dense: x})
}

// ForwardSparse is Forward for sparse features.
func (l *GAT[T]) ForwardSparse(t *autograd.Tape, mask *attention.Mask, x *autograd.Sparse[T]) *autograd.Var[T] {
	return l.forward(t, mask, nodeFeatures[T]{sparse: x})
}

func (l *GAT[T]) forward(t *autograd.Tape, mask *attention.Mask, x nodeFeatures[T]) *autograd.Var[T] {
	if !present(t, "nn.GAT", l, mask) || !l.extras.fit(t, "nn.GAT", shapeOf(mask), x, l.widths) {
		return nil
	}
	return l.finisher.after(t, l.Bias, func() *autograd.Var[T] {
		return l.heads.join(t, func() *autograd.Var[T] { return l.attend(t, mask, x) })
	})
}

// attend returns y for each head.
func (l *GAT[T]) attend(t *autograd.Tape, mask *attention.Mask, x nodeFeatures[T]) *autograd.Var[T] {
	rows, cols := mask.Dims()
	z, vectors := x.times(t, cols, l.Weight.Var(t)), l.Attention.Var(t)
	source, target := autograd.GATTerms(t, z, vectors)
	// For targets and edges only the term of the score is needed, so their weights are
	// multiplied by the attention vectors first.
	if l.TargetWeight == nil && l.extras.Targets == nil {
		target = firstRows(target, rows)
	} else {
		target = l.extras.targets(x).times(t, rows, l.heads.dot(t, cmp.Or(l.TargetWeight, l.Weight).Var(t), vectors.Index(0, 1)))
	}
	options := autograd.AttentionOptions[T]{Score: attention.GAT(l.slope), Probabilities: l.extras.Attention}
	if l.EdgeWeight != nil {
		options.Bias = autograd.MatMul(t, l.extras.Edges, l.heads.dot(t, l.EdgeWeight.Var(t), l.EdgeAttention.Var(t))).T()
	}
	return l.heads.attend(t, mask, splitHeads(target, 1), splitHeads(source, 1), l.heads.split(z), options)
}
