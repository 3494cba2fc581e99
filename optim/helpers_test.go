package optim_test

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

func newParam[T dense.Float](c *gputest.Case, layout gputest.Layout, values []float64) *nn.Param[T] {
	n := len(values)
	return &nn.Param[T]{Name: "w", Value: gputest.Output[T](c, layout, values, n), Grad: gputest.Output[T](c, layout, nil, n)}
}

func group[T dense.Float](params ...*nn.Param[T]) optim.Group[T] {
	return optim.Group[T]{Params: params}
}

// maker is a constructor with its options.
type maker[T dense.Float] func(*handle.Handle, []optim.Group[T]) (*optim.Optimizer, error)

func sgd[T dense.Float](o optim.SGDOptions) maker[T] {
	return func(h *handle.Handle, g []optim.Group[T]) (*optim.Optimizer, error) { return optim.NewSGD(h, g, o) }
}

func adam[T dense.Float](o optim.AdamOptions) maker[T] {
	return func(h *handle.Handle, g []optim.Group[T]) (*optim.Optimizer, error) { return optim.NewAdam(h, g, o) }
}

func adamW[T dense.Float](o optim.AdamOptions) maker[T] {
	return func(h *handle.Handle, g []optim.Group[T]) (*optim.Optimizer, error) { return optim.NewAdamW(h, g, o) }
}

func (create maker[T]) on(c *gputest.Case, groups ...optim.Group[T]) *optim.Optimizer {
	o, err := create(c.H, groups)
	c.Must(err)
	c.Cleanup(func() { c.Must(o.Close()) })
	return o
}

// capture returns a function that replays one recorded step.
func capture(c *gputest.Case, o *optim.Optimizer) func() {
	step, err := c.H.Capture(o.Step)
	c.Must(err)
	c.Cleanup(func() { c.Must(step.Close()) })
	return func() { c.Must(step.Replay()) }
}
