package spmm_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/spmm"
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

// Each node sums what its sources send along the edges 0→1, 0→2 and 1→2. The
// transposed view sends the other way.
func ExampleMul() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	sources, targets := []int{0, 0, 1}, []int{1, 2, 2}
	a := must(csr.Upload(h, must(hostcsr.FromCOO[float32](3, 3, targets, sources, nil))))
	x := must(dense.FromSlice(h, []float32{1, 10, 100}, 3))
	y := must(dense.Zeros[float32](h, 3))

	check(spmm.Mul(h, y, a, x))
	fmt.Println(must(y.ToSlice(h)))
	check(spmm.Mul(h, y, a.T(), x))
	fmt.Println(must(y.ToSlice(h)))
	// Output:
	// [0 1 11]
	// [110 100 0]
}

func ExampleMulAdd() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	a := must(csr.Upload(h, must(hostcsr.New(2, 2, []int{0, 2, 3}, []int{0, 1, 1}, []float32{1, 2, 3}))))
	x := must(dense.FromSlice(h, []float32{1, 2, 3, 4}, 2, 2))
	y := must(dense.FromSlice(h, []float32{100, 100, 100, 100}, 2, 2))

	check(spmm.MulAdd(h, y, 2, a, x, 1))
	fmt.Println(must(y.ToSlice(h)))
	// Output: [114 120 118 124]
}

// A node takes the largest of three neighbours in each of two columns, and the
// gradient goes back to the winners.
func ExampleReduceGrad() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	a := must(csr.Upload(h, must(hostcsr.New[float32](1, 3, []int{0, 3}, []int{0, 1, 2}, nil))))
	x := must(dense.FromSlice(h, []float32{5, 0, 5, 1, 1, 9}, 3, 2))
	y := must(dense.Zeros[float32](h, 1, 2))
	options := spmm.Options[float32]{Reduction: spmm.Max, Winners: must(dense.Zeros[int32](h, 1, 2))}
	check(spmm.Reduce(h, y, a, x, options))
	fmt.Println(must(y.ToSlice(h)), must(options.Winners.ToSlice(h)))

	dy := must(dense.FromSlice(h, []float32{6, 7}, 1, 2))
	dx := must(dense.Zeros[float32](h, 3, 2))
	check(spmm.ReduceGrad(h, spmm.Grads[float32]{X: dx}, dy, a, x, options))
	fmt.Println(must(dx.ToSlice(h)))
	// Output:
	// [5 9] [0 2]
	// [6 0 0 0 0 7]
}

// Each node takes the largest weighted difference from its sources, along the edges 0→1, 0→2 and 1→2.
func ExampleMessage() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	a := must(csr.Upload(h, must(hostcsr.FromCOO(3, 3, []int{1, 2, 2}, []int{0, 0, 1}, []float32{1, 1, 2}))))
	x, y := must(dense.FromSlice(h, []float32{1, 10, 100}, 3, 1)), must(dense.Zeros[float32](h, 3, 1))

	difference := formula.MustParse(`func(w, target, source) { return w * (target - source) }`)
	operands := []spmm.Operand[float32]{spmm.OnEdges(a.Values()), spmm.OnTargets(x), spmm.OnSources(x)}
	check(spmm.Message(h, y, a.Pattern(), difference, operands, spmm.MessageOptions[float32]{Reduction: spmm.Max}))
	fmt.Println(must(y.ToSlice(h)))
	// Output: [0 9 180]
}
