package dense_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[V any](v V, err error) V {
	check(err)
	return v
}

// Add a bias to each row, clip at zero, and sum the columns.
func Example() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	x := must(dense.FromSlice(h, []float32{1, -2, 3, -4, 5, -6}, 2, 3))
	bias := must(dense.FromSlice(h, []float32{1, 1, 1}, 3))
	sums := must(dense.Zeros[float32](h, 3))

	check(dense.Add(h, x, x, bias))
	check(dense.ReLU(h, x, x))
	check(dense.Sum(h, sums, x, 0))
	fmt.Println(must(x.ToSlice(h)), must(sums.ToSlice(h)))
	// Output: [2 0 4 0 6 0] [2 6 4]
}

func ExampleTensor_Slice() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	x := must(dense.FromSlice(h, []int32{1, 2, 3, 4, 5, 6}, 2, 3))

	fmt.Println(must(x.Slice(1, 1, 3).T().ToSlice(h)))
	fmt.Println(dense.Fill(h, x.Slice(1, 1, 4).T(), 0))
	// Output:
	// [2 5 3 6]
	// dense.Fill: dst: Tensor.Slice: axis 1 of 2x3 has no range 1:4: shape mismatch
}

// Scale the negative numbers to a tenth.
func ExampleSelect() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	x := must(dense.FromSlice(h, []float32{1, -20, 3, -40}, 4))
	zero := must(dense.Zeros[float32](h))
	negative, tenth := must(dense.Zeros[float32](h, 4)), must(dense.Zeros[float32](h, 4))

	check(dense.Compare(h, negative, x, dense.Less, zero))
	check(dense.Scale(h, tenth, 0.1, x))
	check(dense.Select(h, x, negative, tenth, x))
	fmt.Println(must(x.ToSlice(h)))
	// Output: [1 -2 3 -4]
}

// Send each edge's source row to its target, and sum what arrives.
func ExampleScatterAdd() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	x := must(dense.FromSlice(h, []float32{1, 2, 10, 20, 100, 200}, 3, 2))
	sources := must(dense.FromSlice(h, []int32{0, 0, 1}, 3))
	targets := must(dense.FromSlice(h, []int32{1, 2, 2}, 3))
	messages, y := must(dense.Zeros[float32](h, 3, 2)), must(dense.Zeros[float32](h, 3, 2))

	check(dense.Gather(h, messages, x, 0, sources))
	check(dense.ScatterAdd(h, y, 0, targets, messages))
	fmt.Println(must(y.ToSlice(h)))
	// Output: [0 0 1 2 11 22]
}

// Replace the first two columns by their sum and their difference.
func ExampleMulColumns() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	a := must(dense.FromSlice(h, []float64{5, 2, 9, 4, 1, 9}, 2, 3))

	check(dense.MulColumns(h, a.Slice(-1, 0, 2), []float64{1, 1, 1, -1}))
	fmt.Println(must(a.ToSlice(h)))
	// Output: [7 3 9 5 3 9]
}

func ExampleTensor_Nonzero() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	mass := must(dense.FromTriplets(h, []int32{0, 1, 2}, []int32{0, 0, 2}, []float64{1, 5, 2}, 3, 3))

	nonzero, zero, err := mass.Diagonal().Nonzero(h)
	check(err)
	fmt.Println(nonzero, zero)
	// Output: [0 2] [1]
}

// Each replay of a captured draw gives fresh numbers.
func ExampleRandom() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	r := must(dense.NewRandom(h, 0))
	x := must(dense.Zeros[float32](h, 4))

	draw := must(h.Capture(func(c *handle.Handle) error { return dense.Uniform(c, x, r, 0, 1) }))
	for range 2 {
		check(draw.Replay())
		fmt.Printf("%.2f\n", must(x.ToSlice(h)))
	}
	// Output:
	// [0.40 0.88 0.74 0.61]
	// [0.52 0.94 0.06 0.52]
}
