package recipe

import (
	"cmp"
	"fmt"
	"math"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/activate"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/nn"
)

// layerSpec is what differs between the layers of a stack.
type layerSpec struct {
	name           string
	in, out, heads int
	finish         nn.Finish
}

func layerName(i int) string { return fmt.Sprint("layer", i+1) }

const embeddingWidth = 64

// inputWidth returns the number of features. If there are none it gives n an embedding in
// their place, which starts small, or the nodes without labels would stay noise. The nodes of a
// collection then have one feature, which the batch sets to 1.
func (n *Network[T]) inputWidth(sizes Sizes) int {
	if sizes.Features > 0 || n.settings.Target() == Graphs {
		return max(sizes.Features, 1)
	}
	if n.settings.Fanout != "" { // A step then costs by its batch.
		glorot := nn.EmbeddingOptions{Bound: math.Sqrt(6 / float64(sizes.Nodes+embeddingWidth)), Sparse: true, ShardOver: n.shardOver}
		if table := nn.NewEmbedding(n.Model, "embedding", sizes.Nodes, embeddingWidth, glorot); table != nil {
			n.embedding, table.Weight.Name = table.Weight, "embedding" // as checkpoints have it
		}
	} else {
		n.embedding = n.Model.NewParam("embedding", nn.Glorot[T], sizes.Nodes, embeddingWidth)
	}
	return embeddingWidth
}

// connect gives n the layers that newLayer makes, in the arrangement of its settings, and sets its Logits.
func (n *Network[T]) connect(sizes Sizes, between activation.Func, newLayer func(layerSpec) layer[T]) {
	s, in := n.settings, n.inputWidth(sizes)
	width := sizes.Classes
	if s.Target() == Graphs {
		width = s.Hidden
	}
	if s.Residual {
		width = n.residual(in, newLayer)
	} else {
		n.stack(in, width, between, newLayer)
	}
	drop := nn.NewDropout(n.Model, n.inputDropout())
	outputs := func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] { return n.outputOf(len(n.layers)-1, t, b, drop) }
	if n.Embed, n.Logits = outputs, outputs; s.Target() == Graphs {
		pool := n.pooling(width, sizes)
		n.Embed = func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] { return pool(t, b, outputs(t, b)) }
	}
	if s.Target() == Graphs || s.Residual {
		n.head = nn.NewLinear(n.Model, "head", width, sizes.Classes, nn.LinearOptions{}).Forward
		n.Logits = func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] { return n.head(t, n.Embed(t, b)) }
	}
}

// inputDropout is the rate for the features. An encoder has its dropout after it, since
// one feature of a table may be all that tells the answer.
func (n *Network[T]) inputDropout() float64 {
	if n.settings.Residual {
		return 0
	}
	return n.settings.Dropout
}

// pooling returns what gives each graph its embedding. It takes both the mean of their nodes
// and the sum, which tells their size.
func (n *Network[T]) pooling(width int, sizes Sizes) func(*autograd.Tape, *Batch[T], *autograd.Var[T]) *autograd.Var[T] {
	hidden := nn.NewLinear(n.Model, "readout", 2*width, width, nn.LinearOptions{Finish: nn.Finish{Activation: activation.ReLU()}})
	return func(t *autograd.Tape, b *Batch[T], x *autograd.Var[T]) *autograd.Var[T] {
		members := autograd.ConstSparse(t, b.Members)
		sums := autograd.Scale(t, 1/max(sizes.MeanNodes, 1), nn.SumPool(t, members, x))
		return hidden.Forward(t, autograd.Concat(t, 1, nn.MeanPool(t, members, x), sums))
	}
}

// stack gives n layers that follow one another, with an activation between them and
// dropout before each. The last has one head, so many outputs and no activation.
func (n *Network[T]) stack(in, outputs int, between activation.Func, newLayer func(layerSpec) layer[T]) {
	s := n.settings
	spec := layerSpec{in: in, out: s.Hidden, heads: cmp.Or(s.Heads, 1), finish: nn.Finish{Activation: between, Dropout: s.Dropout}}
	for i := range s.Layers {
		spec.name = layerName(i)
		if i == s.Layers-1 {
			spec.out, spec.heads, spec.finish = outputs, 1, nn.Finish{}
		}
		l := newLayer(spec)
		l.width = spec.out * spec.heads
		n.layers, spec.in = append(n.layers, l), l.width
	}
}

// outputOf applies the layers up to layer i. Each one's input is freed when it returns.
func (n *Network[T]) outputOf(i int, t *autograd.Tape, b *Batch[T], drop *nn.Dropout[T]) *autograd.Var[T] {
	return autograd.Scope(t, func() *autograd.Var[T] {
		if i == 0 {
			return n.firstLayer(t, b, drop)
		}
		return n.layers[i].forward(t, b, i, n.outputOf(i-1, t, b, drop))
	})
}

// firstLayer applies dropout and the first layer to b's features, in whichever form it has them.
func (n *Network[T]) firstLayer(t *autograd.Tape, b *Batch[T], drop *nn.Dropout[T]) *autograd.Var[T] {
	first, rate := n.layers[0], n.inputDropout()
	var x *autograd.Var[T]
	switch {
	case first.forwardFeatureless != nil:
		return first.forwardFeatureless(t, b)
	case b.SparseFeatures != nil:
		return first.forwardSparse(t, b, drop.ForwardSparse(t, autograd.ConstSparse(t, b.SparseFeatures)))
	case b.sampled != nil && b.sampled.SparseFeatures != nil:
		if values := b.sampled.SparseFeatures.Values(); values != nil {
			dropInPlace(t, values.Reshape(values.Len(), 1), b.sampled.FeatureEntries, n.Model.Random(), rate)
		}
		return first.forwardSparse(t, b, autograd.ConstSparse(t, b.sampled.SparseFeatures))
	case n.embedding != nil && b.sampled != nil:
		x = drop.Forward(t, (&nn.Embedding[T]{Weight: n.embedding}).Forward(t, b.sampled.Nodes))
	case n.embedding != nil:
		x = drop.Forward(t, n.embedding.Var(t))
	case b.joined:
		return first.joined.forward(t, b.sampled.Features, n.Model.Random())
	case b.sampled != nil:
		x = b.sampledFeatures(t)
		dropInPlace(t, x.Value(), b.sampled.Nodes, n.Model.Random(), rate)
	default:
		x = drop.Forward(t, autograd.Const(t, b.Features))
	}
	return first.forward(t, b, 0, x)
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
