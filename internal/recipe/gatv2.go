package recipe

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/nn"
)

// gatv2 is the GATv2 of Brody, Alon and Yahav, with the recipe of [gat].
var gatv2 = Model{
	Name: "gatv2", Targets: []Target{Nodes}, Sampled: true,
	Edges:    Edges{Form: AsMask, SelfLoops: true},
	settings: []string{"heads"},
	defaults: gat.defaults,
	network:  builders{buildGATv2[float32], buildGATv2[half.BFloat16]},
}

func buildGATv2[T dense.Float](n *Network[T], s Settings, sizes Sizes) {
	n.connect(sizes, activation.ELU(), func(l layerSpec) layer[T] {
		return onMask(nn.NewGATv2(n.Model, l.name, l.in, l.out, nn.GATOptions{Heads: l.heads, AttentionDropout: s.Dropout, Finish: l.finish}))
	})
}
