package dense_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

// indexed is the shapes of a gather or a scatter.
type indexed struct {
	table, index []int
	axis         int
}

// places returns the items' shape, and the row-major place in the table of each
// item, or −1 where its index is out of range.
func (p indexed) places(index []float64) (items, places []int) {
	axis, spread := (p.axis+len(p.table))%len(p.table), p.index
	if len(spread) == 1 {
		spread = append(spread[:1:1], slices.Repeat([]int{1}, len(p.table)-1-axis)...)
	}
	items = slices.Clone(p.table)
	items[axis] = spread[len(spread)-len(items)+axis]
	inner, n := size(items[axis+1:]), p.table[axis]
	for i := range size(items) {
		if row := int(index[project(i, items, spread)]); row >= 0 && row < n {
			places = append(places, (i/inner/items[axis]*n+row)*inner+i%inner)
		} else {
			places = append(places, -1)
		}
	}
	return items, places
}

// checkIndexed checks Gather, Scatter and ScatterAdd, on integers that add
// exactly. run makes each call.
func checkIndexed[T dense.Elem](c *gputest.Case, p indexed, layout gputest.Layout, rows []float64, run func(*gputest.Case, func(*handle.Handle) error)) {
	c.Run(fmt.Sprint(p, layout), func(c *gputest.Case) {
		shape, places := p.places(rows)
		start, values := whole(c, size(p.table), -99, 99), whole(c, size(shape), -9, 10)
		gathered, scattered, added := make([]float64, len(values)), slices.Clone(start), slices.Clone(start)
		for i, place := range places {
			if place >= 0 {
				gathered[i], scattered[place] = start[place], values[i]
				added[place] += values[i]
			}
		}
		index := gputest.Input[int32](c, layout, rows, p.index...)
		table, items := gputest.Input[T](c, layout, start, p.table...), gputest.Input[T](c, layout, values, shape...)
		dst := gputest.Output[T](c, layout, values, shape...)
		run(c, func(h *handle.Handle) error { return dense.Gather(h, dst, table, p.axis, index) })
		gputest.Equal(c, dst, gathered)
		dst = gputest.Output[T](c, layout, start, p.table...)
		run(c, func(h *handle.Handle) error { return dense.Scatter(h, dst, p.axis, index, items) })
		gputest.Equal(c, dst, scattered)
		dst = gputest.Output[T](c, gputest.Padded, start, p.table...)
		run(c, func(h *handle.Handle) error { return dense.ScatterAdd(h, dst, p.axis, index, items) })
		gputest.Equal(c, dst, added)
	})
}

func checkRandomIndex[T dense.Elem](c *gputest.Case, p indexed, layout gputest.Layout) {
	n := p.table[(p.axis+len(p.table))%len(p.table)]
	checkIndexed[T](c, p, layout, whole(c, size(p.index), 0, n), (*gputest.Case).CallAndReplay)
}

func TestIndexingInEveryType(t *testing.T) {
	runElems(t, testIndexing[float32], testIndexing[float64], testIndexing[half.Float16], testIndexing[half.BFloat16], testIndexing[int32])
}

func testIndexing[T dense.Elem](c *gputest.Case) {
	checkRandomIndex[T](c, indexed{[]int{40, 16}, []int{100}, 0}, gputest.Contiguous)
	checkRandomIndex[T](c, indexed{[]int{3, 7}, []int{3, 300}, 1}, gputest.Transposed)
}

func TestIndexingOfAnyView(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		layouts := gputest.Layouts()
		for _, layout := range layouts {
			checkRandomIndex[float32](c, indexed{[]int{2, 9, 8}, []int{37}, -2}, layout)
		}
		for i, p := range []indexed{
			{[]int{5}, []int{1}, 0},
			{[]int{2, 9, 8}, []int{2, 40, 1}, 1},
			{[]int{2, 9, 8}, []int{1, 9, 3}, 2},
			{[]int{2, 9, 8}, []int{5, 9, 8}, 0},
			{[]int{2, 9, 8}, []int{2, 1, 8}, 1},
			{[]int{3, 4}, []int{0}, 0},
			{[]int{3, 0}, []int{4}, 0},
			{[]int{3, 600}, []int{35}, 0},
			{[]int{5000}, []int{4200}, 0},
			{[]int{2, 9, 6}, []int{33}, 1},
			{[]int{2, 900, 3}, []int{2, 150, 1}, 1},
			{[]int{9, 2, 20}, []int{1500}, 0},
		} {
			checkRandomIndex[float32](c, p, layouts[i%len(layouts)])
		}
	})
}

func TestOneHotIndex(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		rows := whole(c, 20000, 0, 300)
		for i := range rows {
			if i%50 != 0 {
				rows[i] = 123
			}
		}
		checkIndexed[float32](c, indexed{[]int{300, 2}, []int{len(rows)}, 0}, gputest.Contiguous, rows, (*gputest.Case).Call)
	})
}

func TestScatterAddRoundsOnce(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		one := gputest.Input[half.Float16](c, gputest.Contiguous, []float64{1})
		index := gputest.Input[int32](c, gputest.Contiguous, []float64{1}, 1)
		sums := gputest.Output[half.Float16](c, gputest.Contiguous, []float64{5, 1}, 2)
		c.Call(func(h *handle.Handle) error { return dense.ScatterAdd(h, sums, 0, index.Broadcast(3001), one) })
		gputest.Equal(c, sums, []float64{5, 3002})
	})
}

func TestThreadsDoNotChangeAScatterAdd(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	gputest.Run(t, func(c *gputest.Case) {
		const n, width = 4000, 17
		index, src := gputest.Input[int32](c, gputest.Contiguous, whole(c, n, 0, 5), n), gputest.Input[float64](c, gputest.Contiguous, nil, n, width)
		sums := gputest.Output[float64](c, gputest.Contiguous, c.Random(5*width), 5, width)
		runtime.GOMAXPROCS(1)
		c.Call(func(h *handle.Handle) error {
			defer runtime.GOMAXPROCS(5)
			return dense.ScatterAdd(h, sums, 0, index, src)
		})
	})
}

func TestAnIndexOutOfRangeGathersZerosAndScattersNothing(t *testing.T) {
	gputest.RunWith(t, handle.Options{Debug: true}, func(c *gputest.Case) {
		for _, bad := range []float64{-1, 4, math.MinInt32, math.MaxInt32} {
			reported := func(c *gputest.Case, call func(*handle.Handle) error) {
				c.Call(func(h *handle.Handle) error {
					wantError(c, call(h), handle.ErrArgument, fmt.Sprintf("index holds %d, which is not in [0, 4)", int(bad)))
					return nil
				})
			}
			rows := slices.Repeat([]float64{3, bad, 0, bad}, 20)
			checkIndexed[float32](c, indexed{[]int{4, 4}, []int{len(rows)}, 0}, gputest.Contiguous, rows, reported)
			checkIndexed[float32](c, indexed{[]int{4, 17}, []int{len(rows)}, 0}, gputest.Transposed, rows, reported)
			checkIndexed[float32](c, indexed{[]int{2, 4}, []int{2, 1}, 1}, gputest.Stepped, rows[:2], reported)
		}
	})
}

func TestRefusedIndexing(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, y := gputest.Input[int32](c, gputest.Contiguous, nil, 4, 3), gputest.Input[int32](c, gputest.Contiguous, nil, 2, 3)
		at := gputest.Input[int32](c, gputest.Contiguous, nil, 2)
		c.Call(func(h *handle.Handle) error {
			wantError(c, dense.Gather(h, y, x, 1, at), handle.ErrShape, "dense.Gather: x is 4x3 and dst is 2x3, which may differ only along axis 1")
			wantError(c, dense.Gather(h, y, x.Index(0, 0), 1, at), handle.ErrShape, "x is 3")
			wantError(c, dense.Gather(h, x, y, 0, at), handle.ErrShape, "index is 2, which does not fit 4x3 along axis 0")
			wantError(c, dense.Gather(h, y, x, 2, at), handle.ErrShape, "dst: 2x3 has no axis 2")
			wantError(c, dense.Gather(h, y, y, 0, at), handle.ErrArgument, "dst overlaps x")
			wantError(c, dense.Gather(h, y, x, 0, nil), handle.ErrArgument, "index: the tensor is nil")
			wantError(c, dense.Scatter(h, y, 0, at, x), handle.ErrShape, "dense.Scatter: src is 4x3, which does not broadcast to 2x3")
			wantError(c, dense.Scatter(h, x, 0, at.Index(0, 0), y), handle.ErrShape, "index is a scalar")
			wantError(c, dense.Scatter(h, x, 0, x.Index(1, 0), y), handle.ErrArgument, "dst overlaps index")
			wantError(c, dense.ScatterAdd(h, x, 0, at.Slice(0, 0, 1).Broadcast(1<<31), y.Index(0, 0)), handle.ErrShape, "the limit is 2147483647")
			return nil
		})
	})
}
