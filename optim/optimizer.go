package optim

import (
	"cmp"
	"fmt"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/ops/sparsegrad"
	"github.com/edgewise-go/edgewise/nn"
)

// Group is parameters that share their settings. There is at least one, their tensors
// must be contiguous, and none may overlap another of the same optimiser.
type Group[T dense.Float] struct {
	Params []*nn.Param[T]
	// WeightDecay pulls the parameters towards zero, as each optimiser's formula says.
	WeightDecay float64
}

// Clip bounds the gradients as a step reads them, before weight decay. Their
// tensors are not changed, and a NaN stays one. Zeros stand for no bound.
type Clip struct {
	// Norm scales all gradients by min(1, Norm/(n + 1e-6)), where n is the
	// Euclidean norm of all of them together.
	Norm float64
	// Value then brings each element within ±Value.
	Value float64
}

// rule is a formula of the update.
type rule int32

//cuda:shared
const (
	plainSGD rule = iota
	momentumSGD
	nesterovSGD
	adam
	adamW
)

// settings are what stays the same in every step.
type settings struct {
	rule     rule
	momentum float64
	betas    [2]float64
	epsilon  float64
	schedule Schedule
	clip     Clip
}

// Optimizer updates parameters. Make one with [NewSGD], [NewAdam] or [NewAdamW].
type Optimizer struct {
	settings
	progress[core.Array]
	params  []param[core.Array]
	stepCPU func(step) // for the parameters' type
}

// progress is the state that is not a parameter's own: arrays between calls, views in one.
type progress[A any] struct {
	rate, steps A
	idle        A // for each parameter, the steps that it had no gradient for
	boost       A // of the loss scale
}

// param is a parameter with its state: arrays between calls, views in one.
type param[A any] struct {
	name        string
	value, grad A
	state       A // a row for each of the rule's parts
	decay       float64
	rows        *sparsegrad.Gradient // if the gradient is sparse; grad is then its mark
}

// step is the operands of one step.
type step struct {
	settings
	progress[core.View] // with boost absent if no gradient can have overflowed by a loss scale
	params              []param[core.View]
	normed              []param[core.View] // the parameters whose gradients give the norm, if the step needs one
	unspent             core.View          // as from [core.Call.Unspent]
}

func newOptimizer[T dense.Float](h *handle.Handle, call string, groups []Group[T], rate float64, s settings) (*Optimizer, error) {
	o := &Optimizer{settings: s, stepCPU: stepCPU[T, float32]}
	if num.TypeOf[T]() == num.Float64 {
		o.stepCPU = stepCPU[T, float64]
	}
	err := core.Do((*core.Stream)(h), call, func(c *core.Call) error {
		c.Immediate("making an optimiser") // Each replay would reset it.
		c.Fail(s.check(rate))
		if o.params = collect(c, groups); c.Err() != nil {
			return nil
		}
		var v core.View
		o.rate, v = c.Alloc(num.Float64)
		core.Upload(c, v, []float64{cmp.Or(rate, 1e-3)})
		o.steps, v = c.Alloc(num.Int32)
		c.Clear(v)
		o.idle, v = c.Alloc(num.Int32, len(o.params))
		c.Clear(v)
		o.boost, v = c.Alloc(num.Float32)
		c.Clear(v)
		for i := range o.params {
			o.allocate(c, &o.params[i])
		}
		c.OfferBoost(o.boost, o.gradients(c)...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}

// allocate gives p its state.
func (o *Optimizer) allocate(c *core.Call, p *param[core.Array]) {
	t := p.value.Type
	var state core.View
	p.state, state = c.Alloc(t.Compute(), len(o.rule.parts(t)), p.value.Len())
	c.Clear(state)
	if hasMaster(t) && c.Err() == nil {
		pointwise.Copy(c, state.With(part(state.Layout, 0, p.value.Layout)), c.In(p.name, p.value))
	}
}

// collect checks the groups, and lists their parameters that have a gradient.
func collect[T dense.Float](c *core.Call, groups []Group[T]) (params []param[core.Array]) {
	var views []core.View
	taken := map[string]bool{}
	for i, group := range groups {
		if !finite(group.WeightDecay) {
			c.Fail(errs.Argument("WeightDecay of group %d is %v", i, group.WeightDecay))
		}
		if len(group.Params) == 0 { // As after a misspelt name, when a layer would silently not learn.
			c.Fail(errs.Argument("group %d has no parameters", i))
		}
		for _, p := range group.Params {
			if p == nil {
				c.Fail(errs.Argument("a parameter of group %d is nil", i))
				return nil
			}
			if !p.Learned() {
				continue
			}
			own := param[core.Array]{name: p.Name, value: core.Unwrap(p.Value), grad: core.Unwrap(p.Grad), decay: group.WeightDecay}
			if own.rows = (*sparsegrad.Gradient)(p.SparseGrad); own.rows != nil {
				own.grad = own.rows.Mark()
			}
			views = append(views, checkParam(c, own)...)
			for k := 2; taken[own.name]; k++ {
				own.name = fmt.Sprintf("%s#%d", p.Name, k)
			}
			taken[own.name] = true
			params = append(params, own)
		}
	}
	c.AllApart(views, nil)
	if params == nil {
		c.Fail(errs.Argument("there are no parameters with a gradient"))
	}
	return params
}

// Step updates the parameters from their gradients, and uses each gradient once. A
// parameter has one if its Grad has been written since the last step, by a backward pass
// whose loss depends on it or by any other call but one that only changes it in place, as
// scaling and clipping do. The others are left alone, with their state. A replay finds
// out anew which those are. If no parameter has a gradient, or if a scaled float16 gradient
// has overflowed, the step does not count. A Grad whose address other CUDA code has is
// zeroed after each step, since its writes cannot be seen.
//
// Of a parameter with a SparseGrad it updates only the rows that the gradient names, each once.
// The others get no decay, and their moments stay as they are, as in PyTorch's SparseAdam.
//
// On a GPU it is one launch for every 32 parameters, and with [Clip.Norm] or float16 two. A sparse
// gradient adds those that sort its ids and move its rows.
func (o *Optimizer) Step(h *handle.Handle) error {
	return core.Do((*core.Stream)(h), "Optimizer.Step", func(c *core.Call) error {
		if o == nil || o.params == nil {
			return errs.Argument("the optimiser is nil, or was not made by package optim")
		}
		update := func(name string, a core.Array) core.View {
			v := c.Out(name, a)
			c.Updates(v)
			return v
		}
		const own = "the optimiser"
		s := step{settings: o.settings, params: make([]param[core.View], len(o.params))}
		s.rate, s.steps, s.idle = c.In(own, o.rate), update(own, o.steps), update(own, o.idle)
		grads := o.gradients(c)
		var scatters []func()
		for i, p := range o.params {
			s.params[i] = param[core.View]{p.name, update(p.name, p.value), grads[i], update(p.name, p.state), p.decay, p.rows}
			if p.rows != nil && c.Err() == nil {
				scatters = append(scatters, gatherRows(c, &s.params[i]))
			}
		}
		if grads[0].Type == num.Float16 || c.LossScaled(grads...) {
			s.boost = update(own, o.boost)
		}
		if s.needsNorm() {
			s.normed = acrossRanks(c, s.params)
		}
		if s.unspent = c.Unspent(grads...); c.GPU() != nil {
			s.cuda(c)
		} else {
			c.Run(func() { o.stepCPU(s) })
		}
		for _, scatter := range scatters {
			scatter()
		}
		for i := range grads {
			if grads[i].Exposed() {
				pointwise.Fill(c, grads[i], 0)
			}
		}
		c.Spend(grads...)
		return nil
	})
}

func (o *Optimizer) gradients(c *core.Call) []core.View {
	grads := make([]core.View, len(o.params))
	for i, p := range o.params {
		grads[i] = c.In("a gradient", p.grad)
	}
	return grads
}

// needsNorm tells whether the step takes the norm of the gradients, to clip or to find an overflow.
func (s step) needsNorm() bool { return s.clip.Norm > 0 || s.boost.Present() }

// Close frees the optimiser's state. It is safe twice, and on nil.
func (o *Optimizer) Close() error {
	if o != nil {
		o.rate.Close()
		o.steps.Close()
		o.idle.Close()
		o.boost.Close()
		for _, p := range o.params {
			p.state.Close()
		}
	}
	return nil
}
