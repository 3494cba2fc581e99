package recipe

import (
	"cmp"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/nn"
)

// residual gives n an encoder, blocks of the form x + layer(norm(x)), and a last norm. The
// encoder is part of the first layer, so that each layer is one hop. It returns their width.
func (n *Network[T]) residual(in int, newLayer func(layerSpec) layer[T]) (width int) {
	s, m := n.settings, n.Model
	spec := layerSpec{out: s.Hidden, heads: cmp.Or(s.Heads, 1), finish: nn.Finish{Activation: activation.ReLU(), Dropout: s.Dropout}}
	width = spec.out * spec.heads
	encoder := nn.NewLinear(m, "encoder", in, width, nn.LinearOptions{Finish: nn.Finish{Dropout: s.Dropout}})
	for i := range s.Layers {
		spec.name, spec.in = layerName(i), width
		norm, conv := nn.NewLayerNorm(m, spec.name+".norm", width, nn.NormOptions{}), newLayer(spec)
		block := func(t *autograd.Tape, b *Batch[T], hop int, x *autograd.Var[T]) *autograd.Var[T] {
			y := conv.forward(t, b, hop, norm.Forward(t, x))
			return autograd.Add(t, targetsOf(x, y.Size(0)), y)
		}
		n.layers = append(n.layers, layer[T]{forward: block, width: width})
	}
	n.layers[0] = n.layers[0].after(onNodes(encoder))
	last, norm := n.layers[s.Layers-1], nn.NewLayerNorm(m, "norm", width, nn.NormOptions{})
	n.layers[s.Layers-1] = last.then(norm.Forward)
	return width
}

// WithResidual returns s with the defaults of a residual network, or else with those of
// the model's published recipe. It keeps the settings that the data or the user decide.
func (s Settings) WithResidual(residual bool) Settings {
	d, _ := Defaults(s.Model) // The settings have been checked.
	switch d.Residual = residual; {
	case s.Target() == Links:
		return s.forLinks(residual)
	case !residual:
	case s.Target() == Graphs:
		d.Layers, d.Hidden, d.Dropout, d.Rate, d.WeightDecay, d.Schedule, d.Epochs = 3, 64, 0.1, 0.002, 0, "cosine", 80
	default:
		d.Heads = min(d.Heads, 4)
		d.Layers, d.Hidden, d.Dropout, d.Rate, d.WeightDecay, d.Epochs = 4, 64/max(d.Heads, 1), 0.2, 0.01, 0, 200
	}
	d.Batch, d.Folds, d.ClassWeights, d.EdgeFeatures = s.Batch, s.Folds, s.ClassWeights, s.EdgeFeatures
	return d
}
