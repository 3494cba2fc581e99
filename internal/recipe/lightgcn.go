package recipe

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/nn"
)

// lightgcn is the recommender of He et al. Its only weights give each node a vector, which
// its layers spread over the graph.
var lightgcn = Model{
	Name: "lightgcn", Targets: []Target{Nodes}, Sampled: true,
	Edges:   Edges{Form: AsMatrix, Normalize: true},
	network: builders{buildLightGCN[float32], buildLightGCN[half.BFloat16]},
}

func buildLightGCN[T dense.Float](n *Network[T], s Settings, sizes Sizes) {
	if s.Residual {
		n.connect(sizes, activation.ReLU(), func(l layerSpec) layer[T] {
			finisher := nn.NewFinisher(n.Model, l.finish)
			return layer[T]{forward: func(t *autograd.Tape, b *Batch[T], hop int, x *autograd.Var[T]) *autograd.Var[T] {
				return finisher.Forward(t, autograd.SpMM(t, b.adjacency(t, hop), x), nil)
			}}
		})
		return
	}
	linear := onNodes(nn.NewLinear(n.Model, "encoder", n.inputWidth(sizes), sizes.Classes, nn.LinearOptions{NoBias: true}))
	encoder := &Network[T]{Model: n.Model, settings: s, layers: []layer[T]{linear}, embedding: n.embedding}
	drop, spread := nn.NewDropout(n.Model, s.Dropout), nn.NewLightGCN(n.Model, "spread", s.Layers, nn.LightGCNOptions{})
	n.Logits = func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] {
		blocks := make([]*autograd.Sparse[T], s.Layers)
		for hop := range blocks {
			blocks[hop] = b.adjacency(t, hop)
		}
		return spread.ForwardBlocks(t, blocks, encoder.firstLayer(t, b, drop))
	}
	for hop := range s.Layers {
		n.layers = append(n.layers, lightGCNHop[T](hop, s.Layers, sizes.Classes))
	}
	n.layers[0] = n.layers[0].after(linear)
}

// lightGCNHop is one step of [nn.LightGCN], for inference. It passes on the running mean and,
// unless it is the last, beside that the vectors that the first step took.
func lightGCNHop[T dense.Float](hop, hops, width int) layer[T] {
	last, share := hop == hops-1, 1/float64(hop+2)
	l := layer[T]{width: 2 * width, forward: func(t *autograd.Tape, b *Batch[T], block int, x *autograd.Var[T]) *autograd.Var[T] {
		spread := autograd.SpMM(t, b.adjacency(t, block), x.Slice(1, 0, width))
		own := targetsOf(x, spread.Size(0)).Slice(1, x.Size(1)-width, x.Size(1))
		mean := autograd.AddScaled(t, 1-share, spread, share, own)
		if last {
			return mean
		}
		return autograd.Concat(t, 1, mean, own)
	}}
	if last {
		l.width = width
	}
	return l
}
