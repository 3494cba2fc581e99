package dense_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func TestColumns(t *testing.T) {
	gputest.RunFloats(t, testColumns[float32], testColumns[float64], testColumns[half.Float16], testColumns[half.BFloat16])
}

func testColumns[T dense.Float](c *gputest.Case) {
	for i, k := range []int{0, 6, 1, 8, 9, 70, 3} {
		layout, rows := gputest.Layouts()[i], []int{1, 600, 5}[i%3]
		if k > 9 {
			rows = 3
		}
		c.Run(fmt.Sprint("MulColumns", layout), func(c *gputest.Case) { checkMulColumns[T](c, layout, rows, k) })
		c.Run(fmt.Sprint("CombineColumns", layout), func(c *gputest.Case) { checkCombineColumns[T](c, layout, rows, k, float64(i%2)/2) })
		c.Run(fmt.Sprint("UpdateDifferences", layout), func(c *gputest.Case) { checkDifferences[T](c, layout, rows, k) })
	}
}

func checkMulColumns[T dense.Float](c *gputest.Case, layout gputest.Layout, rows, k int) {
	a, m := gputest.Output[T](c, layout, c.Random(2*rows*(k+1)), 2, rows, k+1), c.Random(k*k)
	first, last := a.Slice(-1, 0, k), gputest.Values(c, a.Index(-1, k))
	want := gputest.Gemm(2*rows, k, k, 1, gputest.Values(c, first), m, 0, nil)
	c.CallAndReplay(func(h *handle.Handle) error { return dense.MulColumns(h, first, m) })
	gputest.Expect(c, first, want)
	gputest.Equal(c, a.Index(-1, k), last)
}

func checkCombineColumns[T dense.Float](c *gputest.Case, layout gputest.Layout, rows, k int, beta float64) {
	var start []float64
	if beta != 0 {
		start = c.Random(2 * 3 * rows)
	}
	a, x := gputest.Input[T](c, layout, nil, 2, 1, rows, k+2).Slice(-1, 1, k+1), c.Random(k)
	y := gputest.Output[T](c, layout, start, 2, 3, rows)
	want := gputest.Gemm(2*3*rows, 1, k, -1.5, stretch(c, a, []int{2, 3, rows, k}), x, beta, gputest.Values(c, y))
	c.CallAndReplay(func(h *handle.Handle) error { return dense.CombineColumns(h, y, -1.5, a, x, beta) })
	gputest.Expect(c, y, want)
}

func checkDifferences[T dense.Float](c *gputest.Case, layout gputest.Layout, rows, q int) {
	cols := q + 4
	want, d := whole(c, 2*rows*cols, -99, 99), whole(c, rows, -99, 99)
	a, vector := gputest.Output[T](c, layout, want, 2, rows, cols), gputest.Input[T](c, layout, d, rows)
	for i := range 2 * rows {
		row := want[i*cols:]
		row[q+2], row[q+1] = d[i%rows]-row[q+1], d[i%rows]
		for j := q; j >= 0; j-- {
			row[j] += row[j+1]
		}
	}
	c.CallAndReplay(func(h *handle.Handle) error { return dense.UpdateDifferences(h, a, vector, q) })
	gputest.Equal(c, a, want)
}

func TestCombineColumnsWithinAMatrix(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a := gputest.Output[float32](c, gputest.Transposed, []float64{1, 2, 3, math.NaN()}, 1, 4)
		c.Call(func(h *handle.Handle) error {
			return errors.Join(
				dense.CombineColumns(h, a.Index(1, 0), 1, a.Slice(1, 1, 3), []float64{10, 100}, 1),
				dense.CombineColumns(h, a.Index(1, 1), 0, a.Slice(1, 3, 4), []float64{1}, 4))
		})
		gputest.Equal(c, a, []float64{321, 8, 3, math.NaN()})
	})
}

func TestARecordingKeepsTheHostsNumbers(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		one := gputest.Input[float32](c, gputest.Contiguous, []float64{1})
		for _, k := range []int{4, 100} {
			y, x := gputest.Output[float32](c, gputest.Contiguous, nil), count(k)
			recording, err := c.H.Capture(func(h *handle.Handle) error { return dense.CombineColumns(h, y, 1, one.Broadcast(k), x, 0) })
			c.Must(err)
			clear(x)
			c.Must(errors.Join(recording.Replay(), recording.Close()))
			gputest.Equal(c, y, []float64{float64(k * (k - 1) / 2)})
		}
	})
}

func TestRefusedColumnCalls(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a, y := gputest.Input[float32](c, gputest.Contiguous, nil, 2, 3), gputest.Input[float32](c, gputest.Contiguous, nil, 2)
		c.Call(func(h *handle.Handle) error {
			wantError(c, dense.MulColumns(h, a, count(4)), handle.ErrShape, "dense.MulColumns: dst is 2x3, and m has 4 elements, not 3x3")
			wantError(c, dense.MulColumns(h, y.Index(0, 0), nil), handle.ErrShape, "a scalar has no axis -1")
			wantError(c, dense.CombineColumns(h, y, 1, a, count(2), 0), handle.ErrShape, "a is 2x3, and x has 2 elements")
			wantError(c, dense.CombineColumns(h, y, 1, a.T(), count(2), 0), handle.ErrShape, "a is 3x2, which does not broadcast to 2x2")
			wantError(c, dense.CombineColumns(h, a.Index(1, 0), 1, a, count(3), 0), handle.ErrArgument, "dst overlaps a")
			wantError(c, dense.CombineColumns(h, y.Reshape(1, 1, 1, 1, 1, 1, 1, 2), 1, a, count(3), 0), handle.ErrShape, "the limit is 8")
			wantError(c, dense.UpdateDifferences(h, a, y, 1), handle.ErrShape, "dst is 2x3, and order 1")
			wantError(c, dense.UpdateDifferences(h, a, y, math.MaxInt), handle.ErrShape, "dst is 2x3")
			wantError(c, dense.UpdateDifferences(h, a, y, -1), handle.ErrArgument, "the order is -1")
			wantError(c, dense.UpdateDifferences(h, a, a.Index(1, 2), 0), handle.ErrArgument, "dst overlaps d")
			wantError(c, dense.UpdateDifferences(h, a, y.Broadcast(2, 2), 0), handle.ErrShape, "d is 2x2")
			return nil
		})
	})
}
