package optim

import (
	"cmp"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

// AdamOptions configure Adam and AdamW. The zero value gives PyTorch's defaults.
type AdamOptions struct {
	// Rate is the learning rate. Zero stands for 0.001.
	Rate float64
	// Betas are the decay rates of the two moments, each in [0, 1). Two zeros
	// stand for 0.9 and 0.999.
	Betas [2]float64
	// Epsilon keeps the divisor from zero. Zero stands for 1e-8.
	Epsilon float64

	Schedule Schedule
	Clip     Clip
}

// NewAdam makes the optimiser of Kingma and Ba. Step n does, for each element w
// with the gradient dw,
//
//	g = dw + WeightDecay·w
//	m = β₁·m + (1−β₁)·g
//	v = β₂·v + (1−β₂)·g²
//	w = w − rate · m/(1−β₁ⁿ) / (√(v/(1−β₂ⁿ)) + Epsilon)
//
// The caller closes it.
func NewAdam[T dense.Float](h *handle.Handle, groups []Group[T], options AdamOptions) (*Optimizer, error) {
	return newAdam(h, "optim.NewAdam", adam, groups, options)
}

// NewAdamW is [NewAdam] with the decoupled decay of Loshchilov and Hutter: g is
// dw alone, and a step first multiplies w by 1 − rate·WeightDecay. A group's
// decay has no default.
func NewAdamW[T dense.Float](h *handle.Handle, groups []Group[T], options AdamOptions) (*Optimizer, error) {
	return newAdam(h, "optim.NewAdamW", adamW, groups, options)
}

func newAdam[T dense.Float](h *handle.Handle, call string, kind rule, groups []Group[T], o AdamOptions) (*Optimizer, error) {
	return newOptimizer(h, call, groups, o.Rate, settings{
		rule:     kind,
		betas:    cmp.Or(o.Betas, [2]float64{0.9, 0.999}),
		epsilon:  cmp.Or(o.Epsilon, 1e-8),
		schedule: o.Schedule,
		clip:     o.Clip,
	})
}
