package products

import (
	"cmp"
	"time"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/sparse"
	"github.com/edgewise-go/edgewise/spmm"
)

// usualWidth is the width of the cases that take only one.
const usualWidth = 128

var usualProduct = caseName("our product", usualWidth)

// timePlan compares the planning of g's pattern with a product.
func timePlan(c *measure.Case, g graph) {
	a := weighted[float32](c, g.pattern)
	x, y := measure.Random[float32](c, g.cols, usualWidth), measure.Zeros[float32](c, g.rows, usualWidth)
	mul := func(a *csr.Matrix[float32]) error { return spmm.Mul(c.H, y, a, x) }
	direct := c.Fastest([]measure.Work{{Run: func() error { return mul(a) }}})[0]
	c.Emit(setupLine(result.Plan, g, firstUse(c, a, mul), direct.Time))
}

// timeTranspose compares aᵀ·u, and the making of the transpose, with a·x.
func timeTranspose(c *measure.Case, g graph) {
	a := weighted[float32](c, g.pattern)
	x, y := measure.Random[float32](c, g.cols, usualWidth), measure.Zeros[float32](c, g.rows, usualWidth)
	u, v := measure.Random[float32](c, g.rows, usualWidth), measure.Zeros[float32](c, g.cols, usualWidth)
	mulT := func(a *csr.Matrix[float32]) error { return spmm.Mul(c.H, v, a.T(), u) }
	once := firstUse(c, a, mulT)
	timings := c.Fastest(
		[]measure.Work{{Run: func() error { return spmm.Mul(c.H, y, a, x) }}},
		[]measure.Work{{Run: func() error { return mulT(a) }}},
	)

	// In each column, u·(a·x) = x·(aᵀ·u).
	want, got := measure.Zeros[float32](c, usualWidth), measure.Zeros[float32](c, usualWidth)
	c.Check(cmp.Or(dense.Mul(c.H, y, y, u), dense.Sum(c.H, want, y, 0), dense.Mul(c.H, v, v, x), dense.Sum(c.H, got, v, 0),
		measure.Compare(c.H, got, want)))

	c.Emit(setupLine(result.Transpose, g, once, timings[0].Time))
	line := setupLine(result.Transposed, g, timings[1].Time, timings[0].Time)
	line.FloorMS = describe[float32](c, line.Op, g, usualWidth, g.cols+g.usedRows).FloorMS
	c.Emit(line)
}

func setupLine(op string, g graph, cost, product time.Duration) result.Line {
	return result.Line{
		Op: op, Case: caseName(g.name, usualWidth), DType: "f32", MS: result.MS(cost),
		Peer: usualProduct, PeerMS: result.MS(product), Graph: g.name, Width: usualWidth,
	}
}

// firstUse returns how much longer use takes on a fresh copy of a's pattern than
// it does the next time.
func firstUse[T dense.Float](c *measure.Case, a *csr.Matrix[T], use func(*csr.Matrix[T]) error) time.Duration {
	const (
		copies = 4 // The first only loads the kernels and warms the pool.
		// Noise can hide a small cost, and 0 has no place in a geometric mean.
		resolution = time.Microsecond
	)
	var costs []time.Duration
	for range copies {
		fresh, err := withFreshPattern(c, a)
		if !c.Check(err) {
			return 0
		}
		first, firstErr := c.Clock.Once(func() error { return use(fresh) })
		next, nextErr := c.Clock.Once(func() error { return use(fresh) })
		c.Check(cmp.Or(firstErr, nextErr, fresh.Close()))
		costs = append(costs, first-next)
	}
	return max(measure.Median(costs[1:]), resolution)
}

// withFreshPattern returns a's values on a copy of its pattern, made on the
// device, that has neither plan nor transpose. The caller closes it.
func withFreshPattern[T dense.Float](c *measure.Case, a *csr.Matrix[T]) (*csr.Matrix[T], error) {
	var p sparse.Pattern
	defer func() { p.Close() }()
	if err := core.Do((*core.Stream)(c.H), "bench", func(call *core.Call) error {
		p = sparse.In(call, "a", a).Clone(call)
		return nil
	}); err != nil {
		return nil, err
	}
	return csr.New((*csr.Pattern)(&p), a.Values())
}
