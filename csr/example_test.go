package csr_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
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

// Sum the rows and the columns of [[1 0 2] [0 3 4]].
func Example() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	a := must(csr.Upload(h, must(hostcsr.New(2, 3, []int{0, 2, 4}, []int{0, 2, 1, 2}, []float32{1, 2, 3, 4}))))
	defer func() { check(a.Close()) }()
	rows, cols := must(dense.Zeros[float32](h, 2)), must(dense.Zeros[float32](h, 3))

	check(csr.RowSum(h, rows, a))
	check(csr.RowSum(h, cols, a.T()))
	fmt.Println(must(rows.ToSlice(h)), must(cols.ToSlice(h)))
	// Output: [3 7] [1 3 6]
}

// Two heads have their scores on one pattern, whose first row has two entries.
func ExampleSoftmax() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	graph := must(csr.Upload(h, must(hostcsr.FromCOO[float32](2, 2, []int{0, 0, 1}, []int{0, 1, 1}, nil))))
	scores := must(dense.FromSlice(h, []float32{0, 0, 5, 1000, 1001, -5}, 2, 3))
	s := must(csr.New(graph.Pattern(), scores))

	check(csr.Softmax(h, s, s))
	fmt.Printf("%.3f\n", must(scores.ToSlice(h)))
	// Output: [0.500 0.500 1.000 0.269 0.731 1.000]
}

// The first and the last edge are the same, and become one entry.
func ExampleFromEdges() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	targets := must(dense.FromSlice(h, []int32{2, 1, 2, 2}, 4))
	sources := must(dense.FromSlice(h, []int32{1, 0, 0, 1}, 4))
	entries := must(dense.Zeros[int32](h, 4))

	p := must(csr.FromEdges(h, entries, 3, 3, targets, sources))
	defer func() { check(p.Close()) }()
	fmt.Println(p.Entries(), must(entries.ToSlice(h)))
	// Output: 3 [2 0 1 2]
}

func ExampleTopK() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	x := must(dense.FromSlice(h, []float32{3, 1, 4, 1, 5, 9, 2, 6}, 2, 4))

	top := must(csr.TopK(h, x, 2))
	defer func() { check(top.Close()) }()
	check(csr.ToDense(h, x, top))
	fmt.Println(must(x.ToSlice(h)))
	// Output: [3 0 4 0 0 9 0 6]
}
