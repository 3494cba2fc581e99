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
