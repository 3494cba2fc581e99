package reduce_test

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/reduce"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// problem has lines along the middle axis of [outer, length, inner]. An inner of 0 leaves that axis out.
type problem struct {
	outer, length, inner int
	x, dy, dst           gputest.Layout
}

func (p problem) shape() []int {
	if p.inner == 0 {
		return []int{p.outer, p.length}
	}
	return []int{p.outer, p.length, p.inner}
}

// eachLine gives the indices of each line's elements.
func (p problem) eachLine(body func(line int, at []int)) {
	inner, at := max(p.inner, 1), make([]int, p.length)
	for line := range p.outer * inner {
		for j := range at {
			at[j] = (line/inner*p.length+j)*inner + line%inner
		}
		body(line, at)
	}
}

// logits rise along a line, so that its maximum moves. The second line is wholly masked,
// and the third in its first half.
func (p problem) logits(c *gputest.Case) []float64 {
	x := c.Random(p.outer * p.length * max(p.inner, 1))
	p.eachLine(func(line int, at []int) {
		for j, i := range at {
			if x[i] += 20 + float64(j)/float64(p.length); line == 1 || line == 2 && j < p.length/2 {
				x[i] = math.Inf(-1)
			}
		}
	})
	return x
}

func (p problem) want(n int) gputest.Want {
	return gputest.Want{Values: make([]float64, n), Magnitudes: make([]float64, n), Terms: p.length + 4}
}

func (p problem) forward(x []float64, log bool) gputest.Want {
	want := p.want(len(x))
	p.eachLine(func(_ int, at []int) {
		var sum float64
		for _, i := range at {
			sum += math.Exp(x[i] - 20)
		}
		for _, i := range at {
			var y float64
			if sum > 0 {
				y = math.Exp(x[i]-20) / sum
			}
			if want.Values[i], want.Magnitudes[i] = y, y; log {
				want.Values[i], want.Magnitudes[i] = math.Log(y), 1-math.Log(y)
			}
		}
	})
	return want
}

func (p problem) backward(y, dy []float64, log bool) gputest.Want {
	want := p.want(len(y))
	// Each gradient is a − b·Σ a.
	parts := func(i int) (a, b float64) {
		switch {
		case !log:
			return y[i] * dy[i], y[i]
		case math.IsInf(y[i], -1):
			return 0, 0
		}
		return dy[i], math.Exp(y[i])
	}
	p.eachLine(func(_ int, at []int) {
		var sum, size float64
		for _, i := range at {
			a, _ := parts(i)
			sum, size = sum+a, size+math.Abs(a)
		}
		for _, i := range at {
			a, b := parts(i)
			want.Values[i], want.Magnitudes[i] = a-b*sum, math.Abs(a)+b*size
		}
	})
	return want
}

func check[T dense.Float](c *gputest.Case, p problem) {
	x, dy := gputest.Input[T](c, p.x, p.logits(c), p.shape()...), gputest.Input[T](c, p.dy, nil, p.shape()...)
	y, dx := gputest.Output[T](c, p.dst, nil, p.shape()...), gputest.Output[T](c, p.x, nil, p.shape()...)
	for _, log := range []bool{false, true} {
		forward, backward := dense.Softmax[T], reduce.SoftmaxGrad
		if log {
			forward, backward = dense.LogSoftmax[T], reduce.LogSoftmaxGrad
		}
		c.CallAndReplay(func(h *handle.Handle) error {
			if err := forward(h, y, x, 1); err != nil {
				return err
			}
			return core.Do((*core.Stream)(h), "gradient", func(c *core.Call) error {
				dx := core.In(c, "dx", dx)
				c.Distinct(dx)
				backward(c, dx, core.In(c, "dy", dy), core.In(c, "y", y), 1)
				return nil
			})
		})
		gputest.Expect(c, y, p.forward(gputest.Values(c, x), log))
		gputest.Expect(c, dx, p.backward(gputest.Values(c, y), gputest.Values(c, dy), log))
	}
}

func TestSoftmax(t *testing.T) {
	gputest.RunFloats(t, testSoftmax[float32], testSoftmax[float64], testSoftmax[half.Float16], testSoftmax[half.BFloat16])
}

func testSoftmax[T dense.Float](c *gputest.Case) {
	alike := func(l gputest.Layout, outer, length, inner int) problem {
		return problem{outer, length, inner, l, l, l}
	}
	const packed = gputest.Contiguous
	problems := []problem{
		alike(packed, 3, 1, 0), alike(packed, 601, 7, 0), alike(packed, 150, 40, 0), alike(packed, 150, 47, 0), alike(packed, 19, 301, 0),
		alike(packed, 70, 16, 0), alike(gputest.Padded, 70, 40, 0),
		alike(packed, 9, 1000, 0), alike(gputest.Misaligned, 9, 128, 0), alike(gputest.Padded, 9, 1001, 0), alike(packed, 3, 9001, 0),
		alike(packed, 3, 5, 32), alike(packed, 2, 150, 24), alike(packed, 2, 70, 41), alike(gputest.Transposed, 16, 300, 0),
		{3, 21, 16, gputest.Stepped, gputest.Permuted, gputest.OddPitch},
	}
	if c.H.Backend() == handle.CUDA { // These overflow the registers, the stash, or a block.
		problems = append(problems, alike(packed, 3, 50_257, 0), alike(packed, 3, 300_001, 0), alike(packed, 1, 4500, 72),
			alike(packed, 1, 2000, 41), alike(gputest.Stepped, 3, 30_000, 0), alike(gputest.Stepped, 3, 70_000, 0))
	}
	for _, p := range problems {
		c.Run(fmt.Sprint(p), func(c *gputest.Case) { check[T](c, p) })
	}
}

func TestRandomSoftmaxes(t *testing.T) {
	draw := func(r *rapid.T) problem {
		sizes, l := property.Sizes(r, 3, property.Budget(r)), sparsetest.DrawLayout(r)
		p := problem{sizes[0], sizes[1], sizes[2], l, property.OneOf(r, l, l, sparsetest.DrawLayout(r)), l}
		return property.OneOf(r, p, problem{p.outer, p.length * p.inner, 0, p.x, p.dy, p.dst})
	}
	sparsetest.Property(t, draw, check[float32], check[float64], check[half.Float16], check[half.BFloat16])
}

func TestManyLinesAndVeryLongOnes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		if c.H.Backend() != handle.CUDA {
			c.Skip("the CPU treats these like any lines")
		}
		// The threads take several rounds.
		for _, p := range []problem{{outer: 530_001, length: 3}, {outer: 530_001, length: 8}, {outer: 4300, length: 2000}} {
			check[half.BFloat16](c, p)
		}
		// These take two launches.
		for _, p := range []problem{{outer: 3, length: 800_001}, {outer: 1, length: 26_000, inner: 40}, {outer: 1, length: 13_000, inner: 41}} {
			check[float32](c, p)
		}
	})
}

func TestThreadsDoNotChangeASoftmax(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		x, y := gputest.Input[float32](c, gputest.Contiguous, nil, 2, 70_000), gputest.Output[float32](c, gputest.Contiguous, nil, 2, 70_000)
		threads := 1
		c.Call(func(h *handle.Handle) error {
			runtime.GOMAXPROCS(threads)
			threads = 5
			return dense.Softmax(h, y, x, 1)
		})
	})
}
