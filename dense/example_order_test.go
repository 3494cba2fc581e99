package dense_test

import (
	"fmt"
	"math"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func ExampleTopK() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	masked := math.Inf(-1)
	x := must(dense.FromSlice(h, []float64{3, 9, 3, masked, masked, 4}, 2, 3))
	values, indices := must(dense.Zeros[float64](h, 2, 2)), must(dense.Zeros[int32](h, 2, 2))
	check(dense.TopK(h, values, indices, x, -1))
	fmt.Println(must(values.ToSlice(h)), must(indices.ToSlice(h)))
	// Output: [9 3 4 -Inf] [1 0 2 -1]
}

func ExampleArgSort() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	x := must(dense.FromSlice(h, []float32{20, 10, 30, 10}, 4))
	order, sorted := must(dense.Zeros[int32](h, 4)), must(dense.Zeros[float32](h, 4))
	check(dense.ArgSort(h, order, x, 0, dense.Descending))
	check(dense.Gather(h, sorted, x, 0, order))
	fmt.Println(must(order.ToSlice(h)), must(sorted.ToSlice(h)))
	// Output: [2 0 1 3] [30 20 10 10]
}

// Turn the sizes of groups into their offsets.
func ExampleCumSum() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	sizes, offsets := must(dense.FromSlice(h, []int32{2, 0, 3}, 3)), must(dense.Zeros[int32](h, 4))
	check(dense.CumSum(h, offsets.Slice(0, 1, 4), sizes, 0))
	fmt.Println(must(offsets.ToSlice(h)))
	// Output: [0 2 2 5]
}

func ExampleBincount() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	ids, counts := must(dense.FromSlice(h, []int32{2, 0, 2, 2}, 4)), must(dense.Zeros[int32](h, 3))
	check(dense.Bincount(h, counts, ids))
	fmt.Println(must(counts.ToSlice(h)))
	// Output: [1 0 3]
}

func ExampleArange() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	x := must(dense.Zeros[int32](h, 4))
	check(dense.Arange(h, x, 10, -3))
	fmt.Println(must(x.ToSlice(h)))
	// Output: [10 7 4 1]
}

func ExampleFloorDiv() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	x, two := must(dense.FromSlice(h, []int32{7, -7}, 2)), must(dense.FromSlice(h, []int32{2}))
	check(dense.FloorDiv(h, x, x, two))
	fmt.Println(must(x.ToSlice(h)))
	// Output: [3 -4]
}

func ExampleRemainder() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	x, three := must(dense.FromSlice(h, []int32{7, -7}, 2)), must(dense.FromSlice(h, []int32{3}))
	check(dense.Remainder(h, x, x, three))
	fmt.Println(must(x.ToSlice(h)))
	// Output: [1 2]
}

func ExampleMinimum() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	sizes, capacity := must(dense.FromSlice(h, []int32{2, 9, 4}, 3)), must(dense.FromSlice(h, []int32{4}))
	check(dense.Minimum(h, sizes, sizes, capacity))
	fmt.Println(must(sizes.ToSlice(h)))
	// Output: [2 4 4]
}

func ExampleMaximum() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	a, b := must(dense.FromSlice(h, []float32{1, 5}, 2)), must(dense.FromSlice(h, []float32{3, 2}, 2))
	check(dense.Maximum(h, a, a, b))
	fmt.Println(must(a.ToSlice(h)))
	// Output: [3 5]
}
