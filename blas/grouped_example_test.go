package blas_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

// An inner and an outer product of one vector, the second added to a bias.
func ExampleGroupedGemm() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	h, err := handle.New(handle.Options{})
	check(err)
	defer func() { check(h.Close()) }() // This closes the tensors too.

	x, err := dense.FromSlice(h, []float32{1, 2}, 1, 2)
	check(err)
	out, err := dense.Zeros[float32](h, 5)
	check(err)

	check(blas.GroupedGemm(h, []blas.Problem[float32]{
		{D: out.Slice(0, 0, 1).Reshape(1, 1), A: x, B: x.T(), Alpha: 1},
		{D: out.Slice(0, 1, 5).Reshape(2, 2), A: x.T(), B: x, C: x.Broadcast(2, 2), Alpha: 1, Beta: 10},
	}))
	values, err := out.ToSlice(h)
	check(err)
	fmt.Println(values[:1], values[1:])
	// Output: [5] [11 22 12 24]
}
