package sddmm_test

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
)

type (
	tensor = dense.Tensor[float32]
	matrix = csr.Matrix[float32]
)

// fixture is valid calls: s is 2x3 with 4 entries, a is 2x5, b is 5x3 and out is 4x5.
type fixture struct {
	c         *gputest.Case
	s         *matrix
	a, b, out *tensor
}

func newFixture(c *gputest.Case) fixture {
	f := fixture{c: c, s: sparsetest.Matrix[float32](c, sparsetest.Scattered(3, 3, 1), c.Random(4))}
	f.a, f.b, f.out = f.of(2, 5), f.of(5, 3), f.of(4, 5)
	return f
}

func (f fixture) of(shape ...int) *tensor {
	return gputest.Input[float32](f.c, gputest.Contiguous, nil, shape...)
}

func (f fixture) on(values *tensor) *matrix { return sparsetest.On(f.c, f.s.Pattern(), values) }

func (f fixture) mul(s *matrix, a, b *tensor) func() error {
	return func() error { return sddmm.Mul(f.c.H, s, a, b) }
}

func (f fixture) scaled(s, w *matrix) func() error {
	return func() error { return sddmm.MulScaled(f.c.H, s, w, f.a, f.b) }
}

func (f fixture) edgewise(out *tensor, p *csr.Pattern, a, b *tensor) func() error {
	return func() error { return sddmm.Edgewise(f.c.H, out, sddmm.Add, p, a, b) }
}

func TestRefusesArguments(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		f := newFixture(c)
		s, p, a, b, out, five := f.s, f.s.Pattern(), f.a, f.b, f.out, f.of(5)
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"sddmm.Mul: the handle is nil, or was not made by handle.New": func() error { return sddmm.Mul(nil, s, a, b) },
			"sddmm.Mul: s is nil, or was not made by package csr":         f.mul(nil, a, b),
			"sddmm.Mul: s has no values to write":                         f.mul(f.on(nil), a, b),
			"sddmm.Mul: a: the tensor is nil":                             f.mul(s, nil, b),
			"sddmm.Mul: b: the tensor was not made by package dense":      f.mul(s, a, new(tensor)),
			"sddmm.MulAdd: s is nil, or was not made by package csr":      func() error { return sddmm.MulAdd(c.H, new(matrix), 0, a, b, 0) },
			"sddmm.MulScaled: w is nil, or was not made by package csr":   f.scaled(s, nil),
			"sddmm.MulScaled: s is nil, or was not made by package csr":   f.scaled(nil, s),
			"sddmm.Edgewise: p is nil, or was not made by package csr":    f.edgewise(out, nil, a, b.T()),
			"sddmm.Edgewise: out: the tensor is nil":                      f.edgewise(nil, new(csr.Pattern), nil, nil),
			"sddmm.Edgewise: op is 3":                                     func() error { return sddmm.Edgewise(c.H, out, 3, p, a, b.T()) },
			"sddmm.Edgewise: op is -1":                                    func() error { return sddmm.Edgewise(c.H, out, -1, p, a, b.T()) },

			"sddmm.Mul: s overlaps a":             f.mul(f.on(a.Index(0, 1).Slice(0, 1, 5)), a, b),
			"sddmm.Mul: s overlaps b":             f.mul(f.on(b.Index(1, 1).Slice(0, 1, 5)), a, b),
			"sddmm.Mul: s overlaps itself":        f.mul(f.on(f.of(1).Broadcast(4)), a, b),
			"sddmm.MulScaled: s overlaps w":       f.scaled(f.on(five.Slice(0, 0, 4)), f.on(five.Slice(0, 1, 5))),
			"sddmm.Edgewise: out overlaps a":      f.edgewise(out, p, out.Slice(0, 0, 2), b.T()),
			"sddmm.Edgewise: out overlaps b":      f.edgewise(out, p, a, out.Slice(0, 1, 4)),
			"sddmm.Edgewise: out overlaps itself": f.edgewise(five.Broadcast(4, 5), p, a, b.T()),
		})
	})
}

func TestRefusesShapes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		f := newFixture(c)
		s, p, a, b, out, of := f.s, f.s.Pattern(), f.a, f.b, f.out, f.of
		twin := sparsetest.Matrix[float32](c, sparsetest.Scattered(3, 3, 1), nil)
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"sddmm.Mul: s is 2x3, a is 3x5, b is 5x3":      f.mul(s, of(3, 5), b),
			"sddmm.Mul: s is 2x3, a is 2x5, b is 3x5":      f.mul(s, a, b.T()),
			"sddmm.Mul: s is 2x3, a is 2x1, b is 5x3":      f.mul(s, of(2, 1), b),
			"sddmm.Mul: s is 3x2, a is 2x5, b is 5x3":      f.mul(s.T(), a, b),
			"sddmm.Mul: s is 2x3, a is 2, b is 3":          f.mul(s, of(2), of(3)),
			"sddmm.Mul: s is 2x3, a is 2x5, b is a scalar": f.mul(s, a, of()),

			"sddmm.Mul: a is 2x2x5, and with s of 4 it must broadcast to 2x5":                           f.mul(s, of(2, 2, 5), b),
			"sddmm.Mul: b is 2x5x3, and with s of 3x4 it must broadcast to 3x5x3":                       f.mul(f.on(of(3, 4)), a, of(2, 5, 3)),
			"sddmm.Mul: a is 2x5, and with s of 1x1x1x1x1x1x1x4 it must broadcast to 1x1x1x1x1x1x1x2x5": f.mul(f.on(of(1, 1, 1, 1, 1, 1, 1, 4)), a, b),

			"sddmm.MulScaled: w is 2x4, and with s of 4 it must broadcast to 4":      f.scaled(s, f.on(of(2, 4))),
			"sddmm.MulScaled: s is 2x3, w is 2x3, and they do not share one pattern": f.scaled(s, twin),
			"sddmm.MulScaled: s is 2x3, w is 3x2, and they do not share one pattern": f.scaled(s, s.T()),

			"sddmm.Edgewise: out is 3x5, p has 4 entries":                            f.edgewise(of(3, 5), p, a, b.T()),
			"sddmm.Edgewise: out is 4, p has 4 entries":                              f.edgewise(of(4), p, of(2), of(3)),
			"sddmm.Edgewise: a is 2x5, and with out of 4x5 it must broadcast to 3x5": f.edgewise(out, p.T(), a, b.T()),
			"sddmm.Edgewise: b is 5x3, and with out of 4x5 it must broadcast to 3x5": f.edgewise(out, p, a, b),
		})
	})
}

func TestRefusesWhatIsClosed(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		f := newFixture(c)
		closed, closedB := f.on(f.of(4)), sparsetest.Zeros[float32](c, 5, 3)
		pattern := closed.Pattern()
		c.Must(errors.Join(closed.Close(), closedB.Close()))
		sparsetest.Refuse(c, handle.ErrClosed, sparsetest.Refusals{
			"sddmm.Mul: s is closed":       f.mul(closed, f.a, f.b),
			"sddmm.Mul: b is closed":       f.mul(f.s, f.a, closedB),
			"sddmm.MulScaled: w is closed": f.scaled(f.s, closed),
			"sddmm.Edgewise: p is closed":  f.edgewise(f.out, pattern, f.a, f.b.T()),
			"sddmm.Edgewise: b is closed":  f.edgewise(f.out, f.s.Pattern(), f.a, closedB.T()),
		})
	})
}

func TestRefusesAnotherDevice(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		f, cpu := newFixture(c), sparsetest.Another(c, handle.CPU)
		values, err := dense.Zeros[float32](cpu, 4)
		c.Must(err)
		s, err := csr.Upload(cpu, sparsetest.Host[float32](c, sparsetest.Scattered(3, 3, 1), nil))
		c.Must(err)
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"sddmm.Mul: s is on another device than the handle":       f.mul(f.on(values), f.a, f.b),
			"sddmm.MulScaled: w is on another device than the handle": f.scaled(f.s, s),
			"sddmm.Edgewise: p is on another device than the handle":  f.edgewise(f.out, s.Pattern(), f.a, f.b.T()),
		})
	})
}
