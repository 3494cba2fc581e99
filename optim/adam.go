package optim

import (
	"cmp"
	"math"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/nn"
)

// Float is a type that parameters can be updated in. A half would round small
// updates away: keep the parameters in float32, and convert them on the tape.
type Float interface{ float32 | float64 }

// Group is parameters that share their settings.
type Group[T Float] struct {
	Params []*nn.Param[T]
	// WeightDecay times a parameter is added to its gradient.
	WeightDecay float64
}

// AdamOptions configure Adam. The zero value gives PyTorch's defaults.
type AdamOptions struct {
	// Rate is the first learning rate. Zero stands for 0.001.
	Rate float64
	// Betas are the decay rates of the two moments, each in [0, 1). Two zeros
	// stand for 0.9 and 0.999.
	Betas [2]float64
	// Epsilon keeps the divisor from zero. Zero stands for 1e-8.
	Epsilon float64
}

// Adam is the optimiser of Kingma and Ba. Step n does, for each element w with
// the gradient dw,
//
//	g = dw + WeightDecay·w
//	m = β₁·m + (1−β₁)·g
//	v = β₂·v + (1−β₂)·g²
//	w = w − Rate · m/(1−β₁ⁿ) / (√(v/(1−β₂ⁿ)) + Epsilon)
type Adam[T Float] struct {
	options     AdamOptions
	rate, steps core.Array
	params      []adamParam[core.Array]
}

// adamParam is a parameter with its state: arrays between calls, views in one.
type adamParam[A any] struct {
	name                 string
	value, grad, moments A
	decay                float64
}

// adamStep is the operands of one step.
type adamStep struct {
	betas       [2]float64
	epsilon     float64
	rate, steps core.View
	params      []adamParam[core.View]
}

// NewAdam makes an optimiser for the parameters of the groups. Their tensors
// must be contiguous, and none may overlap another. The caller closes it.
func NewAdam[T Float](h *handle.Handle, groups []Group[T], options AdamOptions) (*Adam[T], error) {
	a := &Adam[T]{options: AdamOptions{
		Rate:    cmp.Or(options.Rate, 1e-3),
		Betas:   cmp.Or(options.Betas, [2]float64{0.9, 0.999}),
		Epsilon: cmp.Or(options.Epsilon, 1e-8),
	}}
	err := core.Do((*core.Stream)(h), "optim.NewAdam", func(c *core.Call) error {
		c.Immediate("making an optimiser") // Each replay would reset it.
		c.Fail(a.options.check())
		if checkGroups(c, groups); c.Err() != nil {
			return nil
		}
		zeros := func(t num.Type, shape ...int) core.Array {
			array, view := c.Alloc(t, shape...)
			c.Clear(view)
			return array
		}
		var rate core.View
		a.rate, rate = c.Alloc(num.Float64)
		core.Upload(c, rate, []float64{a.options.Rate})
		a.steps = zeros(num.Int32)
		for _, group := range groups {
			for _, p := range group.Params {
				moments := zeros(num.TypeOf[T](), 2, p.Value.Len())
				a.params = append(a.params, adamParam[core.Array]{p.Name, core.Unwrap(p.Value), core.Unwrap(p.Grad), moments, group.WeightDecay})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return a, nil
}

func (o AdamOptions) check() error {
	switch {
	case !within(o.Rate, math.Inf(1)):
		return errs.Argument("Rate is %v", o.Rate)
	case !within(o.Betas[0], 1) || !within(o.Betas[1], 1):
		return errs.Argument("Betas are %v, not in [0, 1)", o.Betas)
	case !within(o.Epsilon, math.Inf(1)):
		return errs.Argument("Epsilon is %v", o.Epsilon)
	}
	return nil
}

// Step updates the parameters from their gradients. On a GPU it is one launch
// for every 32 parameters.
func (a *Adam[T]) Step(h *handle.Handle) error {
	return core.Do((*core.Stream)(h), "Adam.Step", func(c *core.Call) error {
		if a == nil || a.params == nil {
			return errs.Argument("the optimiser is nil, or was not made by NewAdam")
		}
		s := adamStep{betas: a.options.Betas, epsilon: a.options.Epsilon}
		s.rate, s.steps = c.In("the optimiser", a.rate), c.In("the optimiser", a.steps)
		for _, p := range a.params {
			s.params = append(s.params, adamParam[core.View]{p.name, c.In(p.name, p.value), c.In(p.name, p.grad), c.In(p.name, p.moments), p.decay})
		}
		if c.GPU() != nil {
			s.cuda(c)
		} else {
			c.Run(func() { adamCPU[T](s) })
		}
		return nil
	})
}

// Rate returns a view of the learning rate, a scalar. Overwrite it to follow a
// schedule.
func (a *Adam[T]) Rate() *dense.Tensor[float64] {
	if a == nil {
		return nil
	}
	return (*dense.Tensor[float64])(core.Wrap[float64](a.rate.Borrow(a.rate.Layout)))
}

// Steps returns a view of the number of steps taken, a scalar.
func (a *Adam[T]) Steps() *dense.Tensor[int32] {
	if a == nil {
		return nil
	}
	return (*dense.Tensor[int32])(core.Wrap[int32](a.steps.Borrow(a.steps.Layout)))
}

// Close frees the optimiser's state. It is safe twice, and on nil.
func (a *Adam[T]) Close() error {
	if a != nil {
		a.rate.Close()
		a.steps.Close()
		for _, p := range a.params {
			p.moments.Close()
		}
	}
	return nil
}
