package blas_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

// One weight matrix, stored with a row for each output, serves a batch of two.
func ExampleGemm() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	h, err := handle.New(handle.Options{})
	check(err)
	defer func() { check(h.Close()) }() // This closes the tensors too.

	x, err := dense.FromSlice(h, []float32{1, 2, 3, 4, 5, 6, 7, 8}, 2, 2, 2)
	check(err)
	w, err := dense.FromSlice(h, []float32{1, 0, 0, 10, 1, 1}, 3, 2)
	check(err)
	y, err := dense.Zeros[float32](h, 2, 2, 3)
	check(err)

	check(blas.Gemm(h, y, 1, x, w.T(), 0))
	values, err := y.ToSlice(h)
	check(err)
	fmt.Println(values[:6], values[6:])
	// Output: [1 20 3 3 40 7] [5 60 11 7 80 15]
}
