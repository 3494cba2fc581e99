package autograd_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func ExampleTopKAlong() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	x, dx := must(dense.FromSlice(h, []float32{1, 4, 2, 3}, 4)), must(dense.Zeros[float32](h, 4))
	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	values, indices := autograd.TopKAlong(t, autograd.Watch(t, x, dx), 0, 2)
	if err := t.Backward(autograd.Sum(t, values)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(indices.ToSlice(h)), must(dx.ToSlice(h)))
	// Output: [1 3] [0 1 0 1]
}

func ExampleCumSum() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	x, dx := must(dense.FromSlice(h, []float32{1, 2, 3}, 3)), must(dense.Zeros[float32](h, 3))
	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	if err := t.Backward(autograd.Sum(t, autograd.CumSum(t, autograd.Watch(t, x, dx), 0))); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(dx.ToSlice(h)))
	// Output: [3 2 1]
}

// The second expert has no token, and so a gradient of 0.
func ExampleRaggedMatMul() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	w, dw := must(dense.FromSlice(h, []float32{10, 20, 30}, 3, 1, 1)), must(dense.Zeros[float32](h, 3, 1, 1))
	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	x, sizes := autograd.FromSlice(t, []float32{1, 2, 4}, 3, 1), autograd.Indices(t, []int32{2, 0, 1})
	if err := t.Backward(autograd.Sum(t, autograd.RaggedMatMul(t, x, autograd.Watch(t, w, dw), sizes))); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(dw.ToSlice(h)))
	// Output: [3 0 4]
}

// Sum the squares in each segment.
func ExampleRaggedOuter() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	x := autograd.FromSlice(t, []float32{1, 2, 4}, 3, 1)
	squares := autograd.RaggedOuter(t, x, x, autograd.Indices(t, []int32{2, 1}))
	fmt.Println(must(squares.Value().ToSlice(h)))
	// Output: [5 16]
}
