package spmm_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

type (
	tensor  = dense.Tensor[float32]
	matrix  = csr.Matrix[float32]
	options = spmm.Options[float32]
	grads   = spmm.Grads[float32]
)

// fixture is a valid product: a is 2x3 with 4 entries, x is 3x5 and y is 2x5.
type fixture struct {
	c    *gputest.Case
	a    *matrix
	x, y *tensor
}

func newFixture(c *gputest.Case) fixture {
	f := fixture{c: c, a: sparsetest.Matrix[float32](c, sparsetest.Scattered(3, 3, 1), c.Random(4))}
	f.x, f.y = f.of(3, 5), f.of(2, 5)
	return f
}

func (f fixture) of(shape ...int) *tensor {
	return gputest.Input[float32](f.c, gputest.Contiguous, nil, shape...)
}

func (f fixture) winners(shape ...int) *dense.Tensor[int32] {
	return gputest.Input[int32](f.c, gputest.Contiguous, nil, shape...)
}

func (f fixture) mul(y *tensor, a *matrix, x *tensor) func() error {
	return func() error { return spmm.Mul(f.c.H, y, a, x) }
}

func (f fixture) reduce(o options) func() error {
	return func() error { return spmm.Reduce(f.c.H, f.y, f.a, f.x, o) }
}

func (f fixture) grad(g grads, o options) func() error {
	return func() error { return spmm.ReduceGrad(f.c.H, g, f.y, f.a, f.x, o) }
}

func TestRefusesWhatIsMissingOrClosed(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		f := newFixture(c)
		a, x, y := f.a, f.x, f.y
		closedX, closedValues, closedHandle := sparsetest.Zeros[float32](c, 3, 5), sparsetest.Zeros[float32](c, 4), sparsetest.Another(c, handle.CPU)
		closedA, onClosed := sparsetest.On(c, a.Pattern(), a.Values()), sparsetest.On(c, a.Pattern(), closedValues)
		view := closedA.T().T()
		for _, err := range []error{closedX.Close(), closedValues.Close(), closedHandle.Close(), closedA.Close()} {
			c.Must(err)
		}
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"spmm.Mul: the handle is nil, or was not made by handle.New":         func() error { return spmm.Mul(nil, y, a, x) },
			"spmm.MulAdd: the handle is nil, or was not made by handle.New":      func() error { return spmm.MulAdd(new(handle.Handle), y, 1, a, x, 1) },
			"spmm.Mul: y: the tensor is nil":                                     f.mul(nil, a, x),
			"spmm.Mul: x: the tensor is nil":                                     f.mul(y, a, nil),
			"spmm.Mul: x: the tensor was not made by package dense":              f.mul(y, a, new(tensor)),
			"spmm.Mul: a is nil, or was not made by package csr":                 f.mul(y, nil, x),
			"spmm.MulAdd: a is nil, or was not made by package csr":              func() error { return spmm.MulAdd(c.H, y, 0, new(matrix).T(), x, 0) },
			"spmm.Reduce: Edges: the tensor was not made by package dense":       f.reduce(options{Edges: new(tensor)}),
			"spmm.ReduceGrad: dy: the tensor is nil":                             func() error { return spmm.ReduceGrad(c.H, grads{X: x}, nil, nil, nil, options{}) },
			"spmm.ReduceGrad: Grads.X: the tensor was not made by package dense": f.grad(grads{X: new(tensor)}, options{}),
		})
		sparsetest.Refuse(c, handle.ErrClosed, sparsetest.Refusals{
			"spmm.Mul: the handle is closed":     func() error { return spmm.Mul(closedHandle, y, a, x) },
			"spmm.Mul: x is closed":              f.mul(y, a, closedX),
			"spmm.Mul: y is closed":              f.mul(closedX.Slice(0, 0, 2), a, x),
			"spmm.Mul: a is closed":              f.mul(y, closedA, x),
			"spmm.MulAdd: a is closed":           func() error { return spmm.MulAdd(c.H, y, 1, view, x, 1) },
			"spmm.Reduce: a is closed":           func() error { return spmm.Reduce(c.H, y, onClosed, x, options{}) },
			"spmm.ReduceGrad: Grads.X is closed": f.grad(grads{X: closedX}, options{}),
		})
	})
}

func TestRefusesShapes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		f := newFixture(c)
		a, x, y, of := f.a, f.x, f.y, f.of
		heads := sparsetest.On(c, a.Pattern(), of(3, 4))
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"spmm.Mul: x is 4x5, a is 2x3":           f.mul(y, a, of(4, 5)),
			"spmm.Mul: x is 3x5, a is 3x2":           f.mul(y, a.T(), x),
			"spmm.Mul: x is 1x5, a is 3x2x3":         f.mul(y, heads, of(1, 5)),
			"spmm.Mul: x is 2, a is 2x3":             f.mul(of(2), a, of(2)),
			"spmm.Mul: y is 3x5, a is 2x3, x is 3x5": f.mul(of(3, 5), a, x),
			"spmm.Mul: y is 2x5, a is 2x3, x is 3x1": f.mul(y, a, of(3, 1)),
			"spmm.Mul: y is 3, a is 2x3, x is 3":     f.mul(of(3), a, of(3)),

			"spmm.Mul: y is 2, x is 3x5, and both must be vectors or else matrices":        f.mul(of(2), a, x),
			"spmm.Mul: y is 2x5, x is 3, and both must be vectors or else matrices":        f.mul(y, a, of(3)),
			"spmm.Mul: y is a scalar, x is 3x5, and both must be vectors or else matrices": f.mul(of(), a, x),
			"spmm.Mul: y is 2x5, x is a scalar, and both must be vectors or else matrices": f.mul(y, a, of()),

			"spmm.Mul: x is 2x3x5, and with y of 2x5 it must broadcast to 3x5":      f.mul(y, a, of(2, 3, 5)),
			"spmm.Mul: x is 2x3x5, and with y of 4x2x5 it must broadcast to 4x3x5":  f.mul(of(4, 2, 5), a, of(2, 3, 5)),
			"spmm.Mul: a is 3x4, and with y of 2x2x5 it must broadcast to 2x4":      f.mul(of(2, 2, 5), heads, x),
			"spmm.Mul: x: Tensor.Slice: axis 0 of 3x5 has no range 0:4":             f.mul(y, a, x.Slice(0, 0, 4)),
			"spmm.Reduce: Edges is 3x5, and with y of 2x5 it must broadcast to 4x5": f.reduce(options{Edges: of(3, 5)}),
			"spmm.Reduce: Edges is 4x1, and with y of 2x5 it must broadcast to 4x5": f.reduce(options{Edges: of(4, 1)}),
			"spmm.Reduce: Winners is 2, and with y of 2x5 it must be 2x5":           f.reduce(options{Reduction: spmm.Max, Winners: f.winners(2)}),

			"spmm.ReduceGrad: Grads.X is 2x5, and with dy of 2x5 it must be 3x5":    f.grad(grads{X: of(2, 5), Values: of(4)}, options{}),
			"spmm.ReduceGrad: Grads.Values is 1x4, and with dy of 2x5 it must be 4": f.grad(grads{X: of(3, 5), Values: of(1, 4)}, options{}),
			"spmm.ReduceGrad: Grads.Edges is 4, and with dy of 2x5 it must be 4x5":  f.grad(grads{Edges: of(4)}, options{Edges: of(4, 5)}),
		})
	})
}

// The shapes in a message are those that the caller gave, not those of columns.
func TestRefusesShapesOfVectors(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		f := newFixture(c)
		f.x, f.y = f.of(3), f.of(2)
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"spmm.Mul: a is 3x4, and with y of 2 it must broadcast to 4":        f.mul(f.y, sparsetest.On(c, f.a.Pattern(), f.of(3, 4)), f.x),
			"spmm.Reduce: Edges is 4x1, and with y of 2 it must broadcast to 4": f.reduce(options{Edges: f.of(4, 1)}),
			"spmm.Reduce: Winners is 3, and with y of 2 it must be 2":           f.reduce(options{Reduction: spmm.Min, Winners: f.winners(3)}),
			"spmm.ReduceGrad: Grads.X is 2, and with dy of 2 it must be 3":      f.grad(grads{X: f.of(2)}, options{}),
		})
	})
}

func TestRefusesOptionsAndOverlaps(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		f := newFixture(c)
		a, x, y, edges, dx := f.a, f.x, f.y, f.of(4, 5), f.of(3, 5)
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"spmm.Reduce: Reduction is 4":                                  f.reduce(options{Reduction: 4}),
			"spmm.Reduce: Reduction is -1":                                 f.reduce(options{Reduction: -1}),
			"spmm.Reduce: Combine is 2":                                    f.reduce(options{Combine: 2}),
			"spmm.Reduce: Winners is set, and Reduction is not Max or Min": f.reduce(options{Winners: f.winners(2, 5)}),

			"spmm.ReduceGrad: Combine is -1":                                           f.grad(grads{X: dx}, options{Combine: -1}),
			"spmm.ReduceGrad: Winners is nil, and the gradient of Max or Min needs it": f.grad(grads{X: dx}, options{Reduction: spmm.Max}),
			"spmm.ReduceGrad: Grads.Edges is set, and Edges is nil":                    f.grad(grads{X: dx, Edges: edges}, options{}),

			"spmm.Mul: y overlaps x":               f.mul(x.Slice(0, 1, 3), a, x),
			"spmm.Mul: y overlaps a":               f.mul(a.Values().Slice(0, 2, 4), a, f.of(3)),
			"spmm.Mul: y overlaps itself":          f.mul(y.Index(0, 0).Broadcast(2, 5), a, x),
			"spmm.Reduce: y overlaps Edges":        func() error { return spmm.Reduce(c.H, edges.Slice(0, 0, 2), a, x, options{Edges: edges}) },
			"spmm.Reduce: Winners overlaps itself": f.reduce(options{Reduction: spmm.Max, Winners: f.winners(5).Broadcast(2, 5)}),

			"spmm.ReduceGrad: Grads.X overlaps x":            f.grad(grads{X: x}, options{}),
			"spmm.ReduceGrad: Grads.Values overlaps a":       f.grad(grads{X: dx, Values: a.Values()}, options{}),
			"spmm.ReduceGrad: Grads.Values overlaps dy":      f.grad(grads{Values: y.Index(0, 0).Slice(0, 0, 4)}, options{}),
			"spmm.ReduceGrad: Grads.Values overlaps Grads.X": f.grad(grads{X: dx, Values: dx.Index(0, 0).Slice(0, 0, 4)}, options{}),
			"spmm.ReduceGrad: Grads.Edges overlaps Edges":    f.grad(grads{Edges: edges}, options{Edges: edges}),
		})
	})
}

func TestRefusesAnotherDevice(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		f, cpu := newFixture(c), sparsetest.Another(c, handle.CPU)
		x, err := dense.Zeros[float32](cpu, 3, 5)
		c.Must(err)
		a, err := csr.Upload(cpu, sparsetest.Host[float32](c, sparsetest.Scattered(3, 3, 1), nil))
		c.Must(err)
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"spmm.Mul: x is on another device than the handle": f.mul(f.y, f.a, x),
			"spmm.Mul: a is on another device than the handle": f.mul(f.y, a, f.x),
			"spmm.Mul: y is on another device than the handle": func() error { return spmm.Mul(cpu, f.y, a, x) },
		})
	})
}
