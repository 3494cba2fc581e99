package recipe

import (
	"cmp"
	"fmt"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/activate"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/nn"
)

// embeddingWidth is that of the vectors that stand in for missing features.
const embeddingWidth = 64

// layer is one that takes its graph as a G.
type layer[T dense.Float, G any] interface {
	Forward(t *autograd.Tape, graph G, x *autograd.Var[T]) *autograd.Var[T]
	ForwardSparse(t *autograd.Tape, graph G, x *autograd.Sparse[T]) *autograd.Var[T]
}

// stage is a layer of any kind. It takes the given block of a batch that has them.
type stage[T dense.Float] struct {
	forward func(t *autograd.Tape, b *Batch[T], block int, x *autograd.Var[T]) *autograd.Var[T]
	width   int // of its result
}

// place is what differs between the layers of a stack.
type place struct {
	name           string
	in, out, heads int
	finish         nn.Finish
}

func layerName(i int) string { return fmt.Sprint("layer", i+1) }

// stack gives n layers that follow one another, with an activation between them and
// dropout before each. The last has one head, and gives the logits.
func stack[T dense.Float, G any](n *Network[T], s Settings, sizes Sizes, graphOf func(b *Batch[T], t *autograd.Tape, block int) G, newLayer func(place) layer[T, G]) {
	p := place{in: sizes.Features, out: s.Hidden, heads: cmp.Or(s.Heads, 1), finish: nn.Finish{Activation: activation.ReLU(), Dropout: s.Dropout}}
	if s.Heads > 0 {
		p.finish.Activation = activation.ELU()
	}
	switch {
	case sizes.Features > 0:
	case s.Model == "rgcn": // Its first layer has a vector for each node and relation.
		p.in = sizes.Nodes
	default: // Small at first, or the nodes without labels would stay noise.
		p.in, n.embedding = embeddingWidth, n.Model.NewParam("embedding", nn.Glorot[T], sizes.Nodes, embeddingWidth)
	}
	layers := make([]layer[T, G], s.Layers)
	for i := range layers {
		if p.name = layerName(i); i == len(layers)-1 {
			p.out, p.heads, p.finish = sizes.Classes, 1, nn.Finish{}
		}
		if layers[i] = newLayer(p); i == 0 {
			n.firstOfSparse = ofSparse(n.Model, layers[0], p.finish, graphOf)
		}
		p.in = p.out * p.heads
		n.layers = append(n.layers, stage[T]{func(t *autograd.Tape, b *Batch[T], block int, x *autograd.Var[T]) *autograd.Var[T] {
			return layers[i].Forward(t, graphOf(b, t, block), x)
		}, p.in})
	}
	drop := nn.NewDropout(n.Model, s.Dropout)

	first := func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] {
		var x *autograd.Var[T]
		switch {
		case b.SparseFeatures != nil:
			return n.firstOfSparse(t, b, drop.ForwardSparse(t, autograd.ConstSparse(t, b.SparseFeatures)))
		case b.sampled != nil && b.sampled.SparseFeatures != nil:
			if values := b.sampled.SparseFeatures.Values(); values != nil {
				dropInPlace(t, values.Reshape(values.Len(), 1), b.sampled.FeatureEntries, n.Model.Random(), s.Dropout)
			}
			return n.firstOfSparse(t, b, autograd.ConstSparse(t, b.sampled.SparseFeatures))
		case n.embedding != nil && b.sampled != nil:
			rows := autograd.Gather(t, n.embedding.Var(t), 0, b.sampled.Nodes)
			defer rows.Close()
			x = drop.Forward(t, rows)
		case n.embedding != nil:
			x = drop.Forward(t, n.embedding.Var(t))
		case sizes.Features == 0:
			return any(layers[0]).(*nn.RGCN[T]).ForwardFeatureless(t, b.Relations)
		case b.sampled != nil:
			dropInPlace(t, b.sampled.Features, b.sampled.Nodes, n.Model.Random(), s.Dropout)
			x = autograd.Const(t, b.sampled.Features)
		default:
			x = drop.Forward(t, autograd.Const(t, b.Features))
		}
		defer x.Close()
		return n.layers[0].forward(t, b, 0, x)
	}
	n.Logits = func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] {
		x := first(t, b)
		for i := 1; i < len(n.layers); i++ {
			y := n.layers[i].forward(t, b, i, x)
			t.Fail(x.Close())
			x = y
		}
		return x
	}
}

// ofSparse returns the pass of a first layer over sparse features.
func ofSparse[T dense.Float, G any](m *nn.Model[T], l layer[T, G], finish nn.Finish, graphOf func(*Batch[T], *autograd.Tape, int) G) func(*autograd.Tape, *Batch[T], *autograd.Sparse[T]) *autograd.Var[T] {
	finisher := nn.NewFinisher(m, finish)
	return func(t *autograd.Tape, b *Batch[T], x *autograd.Sparse[T]) *autograd.Var[T] {
		if b.maximum.terms != nil {
			return b.maximum.forward(t, any(l).(*nn.SAGE[T]), finisher, x)
		}
		return l.ForwardSparse(t, graphOf(b, t, 0), x)
	}
}

// dropInPlace is the dropout of a batch's features, which can be too large to hold twice.
// Row i drops what row keys[i] of the whole graph's would.
func dropInPlace[T dense.Float](t *autograd.Tape, x *dense.Tensor[T], keys *dense.Tensor[int32], r *dense.Random, rate float64) {
	if rate == 0 || !t.Training() || t.Err() != nil {
		return
	}
	t.Fail(core.Do((*core.Stream)(t.Handle()), "dropout", func(c *core.Call) error {
		x, used := core.In(c, "the features", x), c.Scratch(num.Int32, philox.StateLen)
		activate.Pass{Rate: rate}.Forward(c, x, x, core.View{}, core.In(c, "r", r.State()), used, core.In(c, "the keys", keys))
		return nil
	}))
}
