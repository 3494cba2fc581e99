package optim

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

// SGDOptions configure stochastic gradient descent. The zero value gives
// PyTorch's defaults.
type SGDOptions struct {
	// Rate is the learning rate. Zero stands for 0.001.
	Rate float64
	// Momentum is in [0, 1).
	Momentum float64
	// Nesterov looks ahead along the momentum, which must not be zero.
	Nesterov bool

	Schedule Schedule
	Clip     Clip
}

// NewSGD makes an optimiser whose step does, for each element w with the
// gradient dw,
//
//	g = dw + WeightDecay·w
//	m = Momentum·m + g
//	w = w − rate·m, or with Nesterov w − rate·(g + Momentum·m)
//
// The caller closes it.
func NewSGD[T dense.Float](h *handle.Handle, groups []Group[T], options SGDOptions) (*Optimizer, error) {
	s := settings{rule: plainSGD, momentum: options.Momentum, schedule: options.Schedule, clip: options.Clip}
	switch {
	case options.Nesterov:
		s.rule = nesterovSGD
	case options.Momentum != 0:
		s.rule = momentumSGD
	}
	return newOptimizer(h, "optim.NewSGD", groups, options.Rate, s)
}
