package blas_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func orExit(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func got[V any](v V, err error) V {
	orExit(err)
	return v
}

// Four vectors share two matrices, which are one row each.
func ExampleGemv() {
	h := got(handle.New(handle.Options{}))
	defer func() { orExit(h.Close()) }()
	a := got(dense.FromSlice(h, []float32{1, 1, 10, 0}, 2, 1, 2))
	x := got(dense.FromSlice(h, []float32{1, 2, 3, 4, 5, 6, 7, 8}, 4, 2))
	y := got(dense.Zeros[float32](h, 4, 1))

	orExit(blas.Gemv(h, y, 1, a, x, 0))
	fmt.Println(got(y.ToSlice(h)))
	// Output: [3 7 50 70]
}

// The transpose of the lower triangle is the upper triangle of the transpose.
func ExampleTrmv() {
	h := got(handle.New(handle.Options{}))
	defer func() { orExit(h.Close()) }()
	a := got(dense.FromSlice(h, []float32{2, -99, 3, 4}, 2, 2))
	x := got(dense.FromSlice(h, []float32{1, 10}, 2))

	orExit(blas.Trmv(h, x, a, blas.Lower, blas.NonUnit))
	fmt.Println(got(x.ToSlice(h)))
	orExit(blas.Trmv(h, x, a.T(), blas.Upper, blas.Unit))
	fmt.Println(got(x.ToSlice(h)))
	// Output:
	// [2 43]
	// [131 43]
}

func ExampleDot() {
	h := got(handle.New(handle.Options{}))
	defer func() { orExit(h.Close()) }()
	x := got(dense.FromSlice(h, []float32{1, 2, 3}, 3))
	scalar := got(dense.Zeros[float32](h))

	orExit(blas.Dot(h, scalar, x, x))
	fmt.Println(got(scalar.ToSlice(h)))
	// Output: [14]
}

// The squares of the second row are far beyond float32.
func ExampleNorm() {
	h := got(handle.New(handle.Options{}))
	defer func() { orExit(h.Close()) }()
	x := got(dense.FromSlice(h, []float32{3, 4, 3e30, 4e30}, 2, 2))
	lengths := got(dense.Zeros[float32](h, 2))

	orExit(blas.Norm(h, lengths, x))
	fmt.Printf("%.4g\n", got(lengths.ToSlice(h)))
	// Output: [5 5e+30]
}
