package recipe

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/nn"
)

// gat is the graph attention network of Veličković et al.
var gat = Model{
	Name: "gat", Targets: []Target{Nodes}, Sampled: true,
	Edges:    Edges{Form: AsMask, SelfLoops: true},
	settings: []string{"heads"},
	defaults: func(s *Settings) { s.Heads, s.Hidden, s.Dropout, s.Rate, s.Epochs = 8, 8, 0.6, 0.005, 500 },
	network:  builders{buildGAT[float32], buildGAT[half.BFloat16]},
}

func buildGAT[T dense.Float](n *Network[T], s Settings, sizes Sizes) {
	n.connect(sizes, activation.ELU(), func(l layerSpec) layer[T] {
		return onMask(nn.NewGAT(n.Model, l.name, l.in, l.out, nn.GATOptions{Heads: l.heads, AttentionDropout: s.Dropout, Finish: l.finish}))
	})
}
