package recipe

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/nn"
)

// transformer is the graph transformer of Shi et al., which is PyG's TransformerConv.
var transformer = Model{
	Name: "transformer", Targets: []Target{Nodes}, Sampled: true,
	Edges:    Edges{Form: AsMask},
	settings: []string{"heads"},
	defaults: func(s *Settings) { s.Heads, s.Hidden, s.Dropout, s.Rate = 4, 8, 0.6, 0.005 },
	network:  builders{buildTransformer[float32], buildTransformer[half.BFloat16]},
}

func buildTransformer[T dense.Float](n *Network[T], s Settings, sizes Sizes) {
	n.connect(sizes, activation.ELU(), func(l layerSpec) layer[T] {
		return onMask(nn.NewTransformer(n.Model, l.name, l.in, l.out, nn.TransformerOptions{Heads: l.heads, AttentionDropout: s.Dropout, Finish: l.finish}))
	})
}
