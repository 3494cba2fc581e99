package recipe

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/optim"
)

var schedules = table[func(epochs, stepsPerEpoch int) optim.Schedule]{
	{"constant", func(int, int) optim.Schedule { return optim.Schedule{} }},
	{"step", func(_, steps int) optim.Schedule { return optim.Schedule{DecayEvery: 50 * steps, DecayBy: 0.5} }},
	{"cosine", func(epochs, steps int) optim.Schedule { return optim.Schedule{Cosine: epochs * steps} }},
}

// newOptimizer reads only the rate, the schedule and the clipping of its options.
type newOptimizer[T dense.Float] func(*handle.Handle, []optim.Group[T], optim.AdamOptions) (*optim.Optimizer, error)

func optimizers[T dense.Float]() table[newOptimizer[T]] {
	sgd := func(h *handle.Handle, groups []optim.Group[T], o optim.AdamOptions) (*optim.Optimizer, error) {
		return optim.NewSGD(h, groups, optim.SGDOptions{Rate: o.Rate, Momentum: 0.9, Schedule: o.Schedule, Clip: o.Clip})
	}
	return table[newOptimizer[T]]{
		{"adam", optim.NewAdam[T]}, {"adamw", optim.NewAdamW[T]}, {"sgd", sgd},
	}
}

func (n *Network[T]) newOptimizer(h *handle.Handle, stepsPerEpoch int) (*optim.Optimizer, error) {
	s, params := n.settings, n.Model.Params()
	groups := []optim.Group[T]{{Params: params, WeightDecay: s.WeightDecay}}
	if ModelNamed(s.Model).noDecayInLast && s.Layers > 1 && !s.Residual {
		last := n.Model.Params(layerName(s.Layers - 1))
		groups[0].Params = params[:len(params)-len(last)]
		groups = append(groups, optim.Group[T]{Params: last})
	}
	options := optim.AdamOptions{Rate: s.Rate, Schedule: schedules.get(s.Schedule)(s.Epochs, stepsPerEpoch), Clip: optim.Clip{Norm: s.Clip}}
	return optimizers[T]().get(s.Optimizer)(h, groups, options)
}
