package spmm_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

// crossing has rows in several blocks, as has its transpose, so that its products
// use the stream's counters.
func crossing() sparsetest.Graph {
	return sparsetest.Scattered(70, sparsetest.Cycle(45, 70, 69, 0, 66)...)
}

// exact is a product in eighths, which every order sums alike.
type exact struct {
	a       *hostcsr.Matrix[float32]
	x, want []float32 // of aᵀ·x, with exactWidth columns
}

const exactWidth = 8

func newExact(c *gputest.Case) exact {
	g := crossing()
	values, x := sparsetest.Coarse(c, g.Entries()), sparsetest.Coarse(c, g.Rows*exactWidth)
	want := oracle{Graph: g.T(), items: 1, width: exactWidth, values: values, x: x}.sum(1, 0, nil)
	return exact{sparsetest.Host[float32](c, g, values), gputest.Round[float32](x), gputest.Round[float32](want.Values)}
}

// operands makes those of e on h. A failure shows in the call that takes them.
func (e exact) operands(h *handle.Handle) (y, x *tensor) {
	rows, cols := e.a.Dims()
	y, _ = dense.Zeros[float32](h, cols, exactWidth)
	x, _ = dense.FromSlice(h, e.x, rows, exactWidth)
	return y, x
}

func (e exact) verify(h *handle.Handle, y *tensor) error {
	got, err := y.ToSlice(h)
	if err == nil && !slices.Equal(got, e.want) {
		err = errors.New("the product is wrong")
	}
	return err
}

// run uploads, multiplies, downloads and closes, and yields in between. It takes
// a count of shared, or if that is nil, uploads a matrix of its own.
func (e exact) run(h *handle.Handle, shared *matrix) (err error) {
	var a *matrix
	if shared != nil {
		a, err = csr.New(shared.Pattern(), shared.Values())
	} else {
		a, err = csr.Upload(h, e.a)
	}
	y, x := e.operands(h)
	runtime.Gosched()
	err = errors.Join(err, spmm.Mul(h, y, a.T(), x))
	runtime.Gosched()
	return errors.Join(err, a.Close(), x.Close(), e.verify(h, y), y.Close())
}

func TestManyGoroutinesOnTwoHandles(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		e, handles := newExact(c), []*handle.Handle{c.H, sparsetest.Another(c, c.H.Backend())}
		shared, err := csr.Upload(c.H, e.a)
		sparsetest.Own(c, shared, err)
		c.Must(c.H.Sync())
		var group sync.WaitGroup
		for i := range len(sparsetest.Stepping(8, make([]int, 64))) {
			group.Go(func() {
				if err := e.run(handles[i%2], []*matrix{shared, nil}[i/2%2]); err != nil {
					c.Errorf("goroutine %d: %v", i, err)
				}
			})
		}
		group.Wait()
	})
}

func TestAPlanOutlivesTheHandleThatBuiltIt(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		e, other := newExact(c), sparsetest.Another(c, c.H.Backend())
		shared, err := csr.Upload(c.H, e.a)
		sparsetest.Own(c, shared, err)
		uploaded, err := c.H.Event()
		c.Must(other.WaitFor(sparsetest.Own(c, uploaded, err)))
		c.Must(e.run(other, shared))
		c.Must(other.Close())
		kept, _ := sparsetest.Footprint(c, func() error { return e.run(c.H, shared) })
		if kept != 0 {
			c.Errorf("the second handle keeps %d bytes, and should have found the plan", kept)
		}
	})
}

// scribble reuses the pool's free memory for NaNs and negative indices.
func scribble(c *gputest.Case) {
	runtime.GC()
	for size := 128; size < 4096; size += 128 {
		for range 3 {
			t := sparsetest.Zeros[int32](c, size)
			c.Must(t.SetSlice(c.H, slices.Repeat([]int32{-1}, size)))
		}
	}
}

func TestQueuedWorkKeepsItsOperands(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		e, other := newExact(c), sparsetest.Another(c, c.H.Backend())
		a, err := csr.Upload(c.H, e.a)
		c.Must(err)
		y, x := e.operands(c.H)
		sparsetest.Own(c, y, c.H.Sync())
		// The queue of the other handle is still long when the operands are closed.
		for range sparsetest.Stepping(100, make([]int, 200)) {
			c.Must(spmm.Mul(other, y, a.T(), x))
		}
		c.Must(errors.Join(a.Close(), x.Close()))
		scribble(c)
		c.Must(e.verify(other, y))
	})
}

func TestARecordingKeepsItsOperands(t *testing.T) {
	for _, inside := range []bool{false, true} {
		t.Run(fmt.Sprint("uploaded inside: ", inside), func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				e := newExact(c)
				y, x := e.operands(c.H)
				sparsetest.Own(c, y, nil)
				recording, err := c.H.Capture(func(h *handle.Handle) error {
					a, err := csr.Upload(map[bool]*handle.Handle{false: c.H, true: h}[inside], e.a)
					return errors.Join(err, spmm.Mul(h, y, a.T(), x), a.Close(), x.Close())
				})
				sparsetest.Own(c, recording, err)
				gputest.Equal(c, y, make(list, y.Len()))
				for range 2 {
					scribble(c)
					c.Must(errors.Join(dense.Fill(c.H, y, nan), recording.Replay(), e.verify(c.H, y)))
				}
			})
		})
	}
}

func TestAWarmCallAllocatesNothing(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		e := newExact(c)
		shared, err := csr.Upload(c.H, e.a)
		c.Must(e.run(c.H, sparsetest.Own(c, shared, err)))
		warm := c.H.Memory()
		c.Must(e.run(c.H, shared))
		if now := c.H.Memory(); now.Allocations != warm.Allocations || now.InUse != warm.InUse {
			c.Errorf("the pool went from %+v to %+v", warm, now)
		}
	})
}

func TestAGradientGrowsWithTheEntries(t *testing.T) {
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		const nodes, last = 200_000, 199_999
		a := sparsetest.Matrix[float32](c, sparsetest.Graph{Rows: nodes, Cols: nodes, Row: columns{last}, Col: columns{7}}, list{2})
		x, g := sparsetest.Zeros[float32](c, nodes), grads{X: sparsetest.Zeros[float32](c, nodes), Values: sparsetest.Zeros[float32](c, 1)}
		c.Must(dense.Fill(c.H, x, 3))
		kept, scratch := sparsetest.Footprint(c, func() error { return spmm.ReduceGrad(c.H, g, x, a, x, options{}) })
		if kept+scratch > 4<<20 {
			c.Errorf("the gradient keeps %d bytes and takes %d more", kept, scratch)
		}
		dx := make(list, nodes)
		dx[7] = 6
		gputest.Equal(c, g.X, dx)
		gputest.Equal(c, g.Values, list{9})
	})
}

func TestThePlanAndTheScratchAreSmall(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		// Each block has a few parts of rows, which would outweigh tiny operands.
		const nodes = 12000
		for _, tc := range []struct {
			name    string
			lengths []int
			width   int
		}{
			{"a vector", sparsetest.Cycle(nodes, 20), 1},
			{"tiles", sparsetest.Cycle(nodes, 4), 136},
			{"x is padded", sparsetest.Cycle(nodes, 130), 5},
			{"mostly empty", append(sparsetest.Cycle(nodes-1, 0), 5), 1},
			{"star", append(sparsetest.Cycle(nodes-1, 1), nodes), 41},
		} {
			c.Run(tc.name, func(c *gputest.Case) {
				var a *matrix
				size, _ := sparsetest.Footprint(c, func() error {
					a = sparsetest.Matrix[float32](c, sparsetest.Scattered(nodes, tc.lengths...), nil)
					return nil
				})
				x, y := sparsetest.Zeros[float32](c, nodes, tc.width), sparsetest.Zeros[float32](c, nodes, tc.width)
				plan, scratch := sparsetest.Footprint(c, func() error { return spmm.Mul(c.H, y, a, x) })
				if operands := 4 * (x.Len() + y.Len()); plan > size || scratch > operands {
					c.Errorf("the plan takes %d bytes for a matrix of %d, and scratch %d for operands of %d", plan, size, scratch, operands)
				}
			})
		}
	})
}

// Whichever allocation fails, the call says so, and a later one still works.
func TestRunningOutOfMemory(t *testing.T) {
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		const limit, step = 192 << 10, 4 << 10
		h, err := handle.New(handle.Options{Device: c.H.Backend(), MemoryLimit: limit})
		sparsetest.Own(c, h, err)
		e, refusals := newExact(c), 0
		y, x := e.operands(h)
		before := h.Memory().InUse
		for free := 0; free < limit/2; free += step {
			a, err := csr.Upload(h, e.a)
			c.Must(err)
			var ballast []*tensor
			for int(h.Memory().InUse)+step+free <= limit {
				t, err := dense.Zeros[float32](h, step/4)
				c.Must(err)
				ballast = append(ballast, t)
			}
			if err = spmm.Mul(h, y, a.T(), x); errors.Is(err, handle.ErrOutOfMemory) {
				refusals, err = refusals+1, nil
			}
			for _, t := range ballast {
				c.Must(t.Close())
			}
			c.Must(errors.Join(err, dense.Fill(h, y, nan), spmm.Mul(h, y, a.T(), x), e.verify(h, y), a.Close()))
		}
		if left := h.Memory().InUse - before; refusals == 0 || left != 0 {
			c.Errorf("%d calls were refused, and %d bytes are left", refusals, left)
		}
	})
}
