package csr_test

import (
	"errors"
	"io"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// operands makes those of calls on a, which is small.
type operands struct {
	c *gputest.Case
	a *matrix
}

func newOperands(c *gputest.Case) operands {
	return operands{c, sparsetest.Matrix[float32](c, small, c.Random(4))}
}

func (o operands) of(shape ...int) *tensor {
	return gputest.Input[float32](o.c, gputest.Contiguous, nil, shape...)
}

func (o operands) on(values *tensor) *matrix { return sparsetest.On(o.c, o.a.Pattern(), values) }

func (o operands) indices(values ...float64) *dense.Tensor[int32] {
	return gputest.Input[int32](o.c, gputest.Contiguous, values, len(values))
}

// failure returns the error of a call that makes something, which must be nil.
func failure[V any](made *V, err error) error {
	if made != nil {
		return errors.New("the call gave a result")
	}
	return err
}

func TestRefusesArguments(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		o, h := newOperands(c), c.H
		a, bare, y, five, grid, two := o.a, o.on(nil), o.of(2), o.of(5), o.of(2, 3), o.indices(0, 1)
		early, late, inGrid := o.on(five.Slice(0, 0, 4)), o.on(five.Slice(0, 1, 5)), o.on(grid.Reshape(6).Slice(0, 2, 6))
		repeated, host := o.on(o.of(1).Broadcast(4)), sparsetest.Host[float32](c, small, nil)
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"csr.Upload: the handle is nil, or was not made by handle.New":       func() error { return failure(csr.Upload(nil, host)) },
			"csr.Upload: m is nil, or was not made by package hostcsr":           func() error { return failure(csr.Upload[float32](h, nil)) },
			"csr.New: p is nil, or was not made by package csr":                  func() error { return failure(csr.New(nil, y)) },
			"csr.New: values: the tensor was not made by package dense":          func() error { return failure(csr.New(a.Pattern(), new(tensor))) },
			"csr.Zeros: p is nil, or was not made by package csr":                func() error { return failure(csr.Zeros[float32](h, new(csr.Pattern))) },
			"Matrix.Download: the matrix is nil, or was not made by package csr": func() error { return failure((*matrix)(nil).Download(h)) },
			"csr.FromEdges: j: the tensor is nil":                                func() error { return failure(csr.FromEdges(h, nil, 2, 2, two, nil)) },
			"csr.FromDense: x: the tensor is nil":                                func() error { return failure(csr.FromDense[float32](h, nil)) },
			"csr.TopK: x: the tensor was not made by package dense":              func() error { return failure(csr.TopK(h, new(tensor), 1)) },

			"csr.RowSum: y: the tensor is nil":                           func() error { return csr.RowSum(h, nil, a) },
			"csr.RowMax: a is nil, or was not made by package csr":       func() error { return csr.RowMax(h, y, nil, nil) },
			"csr.RowMaxGrad: winners: the tensor is nil":                 func() error { return csr.RowMaxGrad(h, a, nil, y) },
			"csr.ScaleRows: v: the tensor is nil":                        func() error { return csr.ScaleRows(h, a, a, nil) },
			"csr.Softmax: s is nil, or was not made by package csr":      func() error { return csr.Softmax(h, a, new(matrix)) },
			"csr.SoftmaxGrad: dp is nil, or was not made by package csr": func() error { return csr.SoftmaxGrad(h, a, a, nil) },
			"csr.ToDense: a is nil, or was not made by package csr":      func() error { return csr.ToDense(h, grid, nil) },
			"csr.Sample: x: the tensor is nil":                           func() error { return csr.Sample(h, a, nil) },

			"csr.Softmax: p has no values to write":     func() error { return csr.Softmax(h, bare, a) },
			"csr.ScaleRows: dst has no values to write": func() error { return csr.ScaleRows(h, bare, bare, y) },
			"csr.Sample: s has no values to write":      func() error { return csr.Sample(h, bare, grid) },

			"csr.RowSum: y overlaps a":            func() error { return csr.RowSum(h, five.Slice(0, 3, 5), early) },
			"csr.RowMax: winners overlaps itself": func() error { return csr.RowMax(h, y, two.Slice(0, 0, 1).Broadcast(2), a) },
			"csr.RowMaxGrad: da overlaps dy":      func() error { return csr.RowMaxGrad(h, early, two, five.Slice(0, 0, 2)) },
			"csr.ScaleRows: dst overlaps v":       func() error { return csr.ScaleRows(h, early, a, five.Slice(0, 0, 2)) },
			"csr.Softmax: p overlaps s":           func() error { return csr.Softmax(h, early, late) },
			"csr.Softmax: p overlaps itself":      func() error { return csr.Softmax(h, repeated, repeated) },
			"csr.SoftmaxGrad: ds overlaps dp":     func() error { return csr.SoftmaxGrad(h, early, early, late) },
			"csr.ToDense: dst overlaps a":         func() error { return csr.ToDense(h, grid, inGrid) },
			"csr.Sample: s overlaps x":            func() error { return csr.Sample(h, inGrid, grid) },
			"csr.FromEdges: entries overlaps i":   func() error { return failure(csr.FromEdges(h, two, 2, 2, two, two)) },
		})
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"csr.Upload: m is nil, or was not made by package hostcsr": func() error { return failure(csr.Upload(h, new(hostcsr.Matrix[float32]))) },
		})
	})
}

func TestRefusesShapes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		o, h := newOperands(c), c.H
		a, p, heads, twin := o.a, o.a.Pattern(), o.on(o.of(3, 4)), sparsetest.Matrix[float32](c, small, nil)
		scalar, y, long, grid, two, three := o.of(), o.of(2), o.of(3), o.of(2, 3), o.indices(0, 1), o.indices(0, 1, 0)
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"csr.New: values is 3, p has 4 entries":        func() error { return failure(csr.New(p, long)) },
			"csr.New: values is a scalar, p has 4 entries": func() error { return failure(csr.New(p, scalar)) },
			"csr.Zeros: -1x4 has a negative size":          func() error { return failure(csr.Zeros[float32](h, p, -1)) },

			"csr.Zeros: 1x1x1x1x1x1x1x1x4 has 9 axes, and the limit is 8":                    func() error { return failure(csr.Zeros[float32](h, p, 1, 1, 1, 1, 1, 1, 1, 1)) },
			"Matrix.Download: the matrix is 3x2x3, and a host matrix has one value an entry": func() error { return failure(heads.Download(h)) },

			"csr.RowSum: y is 3, a is 2x3":                                          func() error { return csr.RowSum(h, long, a) },
			"csr.RowSum: y is a scalar, a is 3x2":                                   func() error { return csr.RowSum(h, scalar, a.T()) },
			"csr.RowSum: a is 3x4, and with y of 2 it must broadcast to 4":          func() error { return csr.RowSum(h, y, heads) },
			"csr.RowMax: winners is 3, and with y of 2 it must be 2":                func() error { return csr.RowMax(h, y, three, a) },
			"csr.RowMaxGrad: winners is 3, and with da of 4 it must broadcast to 2": func() error { return csr.RowMaxGrad(h, a, three, y) },
			"csr.ScaleRows: v is 2, and with dst of 4 it must broadcast to 3":       func() error { return csr.ScaleRows(h, a.T(), a.T(), y) },
			"csr.Softmax: s is 3x4, and with p of 4 it must broadcast to 4":         func() error { return csr.Softmax(h, a, heads) },
			"csr.ToDense: dst is 3x2, a is 2x3":                                     func() error { return csr.ToDense(h, grid.T(), a) },
			"csr.ToDense: dst is 3, a is 2x3":                                       func() error { return csr.ToDense(h, long, a) },
			"csr.ToDense: a is 3x4, and with dst of 2x3 it must broadcast to 4":     func() error { return csr.ToDense(h, grid, heads) },
			"csr.Sample: x is 3, and with s of 4 it must broadcast to 2x3":          func() error { return csr.Sample(h, a, long) },

			"csr.Softmax: p is 2x3, s is 2x3, and they do not share one pattern":       func() error { return csr.Softmax(h, a, twin) },
			"csr.ScaleRows: dst is 2x3, a is 3x2, and they do not share one pattern":   func() error { return csr.ScaleRows(h, a, a.T(), y) },
			"csr.SoftmaxGrad: ds is 2x3, dp is 2x3, and they do not share one pattern": func() error { return csr.SoftmaxGrad(h, a, a, twin) },

			"csr.FromDense: x is 3, and must be a matrix": func() error { return failure(csr.FromDense(h, long)) },
			"csr.TopK: k is 4, x is 2x3":                  func() error { return failure(csr.TopK(h, grid, 4)) },
			"csr.TopK: k is -1, x is 2x3":                 func() error { return failure(csr.TopK(h, grid, -1)) },

			"csr.FromEdges: i is 2, j is 3, and they must be vectors of one length": func() error { return failure(csr.FromEdges(h, nil, 2, 2, two, three)) },
			"csr.FromEdges: i is 2, entries is 3, and they must be vectors of one length": func() error {
				return failure(csr.FromEdges(h, three, 2, 2, two, two))
			},
			"csr.FromEdges: i is 1x2, j is 1x2, and they must be vectors of one length": func() error {
				return failure(csr.FromEdges(h, nil, 2, 2, two.Reshape(1, 2), two.Reshape(1, 2)))
			},
		})
	})
}

func TestRefusesSizesPastTheLimit(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const limit = ", and each must be in [0, 2147483647]"
		o, h := newOperands(c), c.H
		one, index := o.of(1), o.indices(0)
		endless := index.Broadcast(math.MaxInt32 + 1)
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"csr.FromEdges: the matrix is -1x2 with 1 entries" + limit:         func() error { return failure(csr.FromEdges(h, nil, -1, 2, index, index)) },
			"csr.FromEdges: the matrix is 2x2147483648 with 1 entries" + limit: func() error { return failure(csr.FromEdges(h, nil, 2, 1<<31, index, index)) },
			"csr.FromEdges: the matrix is 2x2 with 2147483648 entries" + limit: func() error { return failure(csr.FromEdges(h, nil, 2, 2, endless, endless)) },
			"csr.FromDense: the matrix is 2147483648x1 with 0 entries" + limit: func() error { return failure(csr.FromDense(h, one.Broadcast(1<<31, 1))) },
			"csr.TopK: the matrix is 65536x65536 with 2147483648 entries" + limit: func() error {
				return failure(csr.TopK(h, one.Broadcast(1<<16, 1<<16), 1<<15))
			},
		})
	})
}

func TestRefusesTheFirstEdgeOutOfRange(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		o := newOperands(c)
		fromEdges := func(rows int, i, j list) func() error {
			entries, targets, sources := o.indices(times(len(i), 9)...), o.indices(i...), o.indices(j...)
			return func() error { return failure(csr.FromEdges(c.H, entries, rows, 3, targets, sources)) }
		}
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"csr.FromEdges: i[1], j[1] is (2, 0), outside the 2x3 matrix":           fromEdges(2, list{1, 2, 5}, list{2, 0, 0}),
			"csr.FromEdges: i[0], j[0] is (1, 3), outside the 2x3 matrix":           fromEdges(2, list{1, -1}, list{3, 0}),
			"csr.FromEdges: i[1], j[1] is (0, -1), outside the 2x3 matrix":          fromEdges(2, list{0, 0}, list{0, -1}),
			"csr.FromEdges: i[0], j[0] is (-2147483648, 0), outside the 2x3 matrix": fromEdges(2, list{math.MinInt32}, list{0}),
			"csr.FromEdges: i[0], j[0] is (0, 0), outside the 0x3 matrix":           fromEdges(0, list{0}, list{0}),
			"csr.FromEdges: i[700], j[700] is (7, 0), outside the 2x3 matrix":       fromEdges(2, append(times(700, 1), times(900, 7)...), times(1600, 0)),
		})
	})
}

func TestRefusesWhatIsClosed(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		o, h := newOperands(c), c.H
		y, closed := o.of(2), upload[float32](c, small, list{1, 2, 3, 4})
		pattern, transposed, borrower := closed.Pattern(), closed.T(), sparsetest.On(c, closed.Pattern(), closed.Values())
		other := sparsetest.Another(c, h.Backend())
		orphan, err := csr.Upload(other, sparsetest.Host[float32](c, small, nil))
		c.Must(errors.Join(err, closed.Close(), other.Close()))
		sparsetest.Refuse(c, handle.ErrClosed, sparsetest.Refusals{
			"csr.New: p is closed":                  func() error { return failure(csr.New[float32](pattern, nil)) },
			"csr.Zeros: p is closed":                func() error { return failure(csr.Zeros[float32](h, pattern.T())) },
			"Matrix.Download: the matrix is closed": func() error { return failure(transposed.Download(h)) },
			"csr.Softmax: p is closed":              func() error { return csr.Softmax(h, closed, borrower) },
			"csr.RowSum: a is closed":               func() error { return csr.RowSum(h, y, borrower) },
			"csr.RowMax: a is closed":               func() error { return csr.RowMax(h, y, nil, orphan) },
			"csr.Zeros: the handle is closed":       func() error { return failure(csr.Zeros[float32](other, o.a.Pattern())) },
		})
		c.Must(orphan.Close())
	})
}

func TestRefusesToCaptureWhatWaits(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		o := newOperands(c)
		grid, two := o.of(2, 3), o.indices(0, 1)
		recording, err := c.H.Capture(func(h *handle.Handle) error {
			sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
				"csr.FromEdges: building a pattern cannot be captured": func() error { return failure(csr.FromEdges(h, nil, 2, 2, two, two)) },
				"csr.FromDense: building a pattern cannot be captured": func() error { return failure(csr.FromDense(h, grid)) },
				"csr.TopK: building a pattern cannot be captured":      func() error { return failure(csr.TopK(h, grid, 1)) },
				"Matrix.Download: a download cannot be captured":       func() error { return failure(o.a.Download(h)) },
			})
			return nil
		})
		sparsetest.Own(c, recording, err)
	})
}

func TestRefusesAnotherDevice(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		o, cpu := newOperands(c), sparsetest.Another(c, handle.CPU)
		y, err := dense.Zeros[float32](cpu, 2)
		c.Must(err)
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"csr.RowSum: y is on another device than the handle":               func() error { return csr.RowSum(c.H, y, o.a) },
			"csr.RowSum: a is on another device than the handle":               func() error { return csr.RowSum(cpu, y, o.a) },
			"csr.Zeros: p is on another device than the handle":                func() error { return failure(csr.Zeros[float32](cpu, o.a.Pattern())) },
			"Matrix.Download: the matrix is on another device than the handle": func() error { return failure(o.a.Download(cpu)) },
		})
	})
}

// Whichever allocation fails, the call says so and keeps nothing.
func TestRunningOutOfMemory(t *testing.T) {
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		const limit, step = 64 << 10, 512
		h, err := handle.New(handle.Options{Device: c.H.Backend(), MemoryLimit: limit})
		sparsetest.Own(c, h, err)
		host := sparsetest.Host[float32](c, small, list{1, 2, 3, 4})
		x, _ := dense.FromSlice(h, []float32{1, 0, 2, 0, 3, 4}, 3, 2)
		indices, _ := dense.FromSlice(h, []int32{0, 1, 1, 0}, 2, 2)
		for name, call := range map[string]func() (io.Closer, error){
			"Upload":    func() (io.Closer, error) { return csr.Upload(h, host) },
			"FromDense": func() (io.Closer, error) { return csr.FromDense(h, x.T()) },
			"TopK":      func() (io.Closer, error) { return csr.TopK(h, x.T(), 2) },
			"FromEdges": func() (io.Closer, error) {
				return csr.FromEdges(h, nil, 2, 300, indices.Index(1, 0), indices.Index(1, 1))
			},
		} {
			var ballast []*tensor
			for h.Memory().InUse < limit {
				t, err := dense.Zeros[float32](h, step/4)
				c.Must(err)
				ballast = append(ballast, t)
			}
			made, err := call()
			for freed := 0; errors.Is(err, handle.ErrOutOfMemory); freed++ {
				if kept := h.Memory().InUse - int64(limit-freed*step); kept != 0 {
					c.Fatalf("%s, with %d bytes free, fails and keeps %d", name, freed*step, kept)
				}
				c.Must(ballast[freed].Close())
				made, err = call()
			}
			c.Must(errors.Join(err, made.Close()))
			for _, t := range ballast {
				c.Must(t.Close())
			}
		}
	})
}
