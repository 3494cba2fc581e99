package sddmm_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/sddmm"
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

// Score each query against the keys that it may attend to.
func ExampleMul() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	mask := must(csr.Upload(h, must(hostcsr.FromCOO[float32](2, 2, []int{0, 1, 1}, []int{0, 0, 1}, nil))))
	scores := must(csr.Zeros[float32](h, mask.Pattern()))
	q := must(dense.FromSlice(h, []float32{1, 2, 3, 4}, 2, 2))
	k := must(dense.FromSlice(h, []float32{1, 0, 10, 100}, 2, 2))

	check(sddmm.Mul(h, scores, q, k.T()))
	fmt.Println(must(scores.Values().ToSlice(h)))
	// Output: [1 3 430]
}

// Weigh the scores by the values that the matrix has.
func ExampleMulScaled() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	s := must(csr.Upload(h, must(hostcsr.FromCOO(2, 2, []int{0, 1}, []int{1, 0}, []float32{10, -1}))))
	a := must(dense.FromSlice(h, []float32{1, 2, 3, 4}, 2, 2))
	b := must(dense.FromSlice(h, []float32{5, 6, 7, 8}, 2, 2))

	check(sddmm.MulScaled(h, s, s, a, b))
	fmt.Println(must(s.Values().ToSlice(h)))
	// Output: [220 -43]
}

// Find the vector along each of the edges 0→1 and 1→2 between three points.
func ExampleEdgewise() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	sources, targets := []int{0, 1}, []int{1, 2}
	graph := must(csr.Upload(h, must(hostcsr.FromCOO[float32](3, 3, targets, sources, nil))))
	points := must(dense.FromSlice(h, []float32{0, 0, 3, 4, 3, 10}, 3, 2))
	steps := must(dense.Zeros[float32](h, graph.Entries(), 2))

	check(sddmm.Edgewise(h, steps, sddmm.Subtract, graph.Pattern(), points, points))
	fmt.Println(must(steps.ToSlice(h)))
	// Output: [3 4 0 6]
}
