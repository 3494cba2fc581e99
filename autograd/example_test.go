package autograd_test

import (
	"errors"
	"fmt"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The gradient of a sparse product, for its values and for its dense operand.
func Example() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	// The edges 0→1, 0→2 and 1→2, with their weights.
	a := must(csr.Upload(h, must(hostcsr.FromCOO(3, 3, []int{1, 2, 2}, []int{0, 0, 1}, []float32{1, 2, 3}))))
	x := must(dense.FromSlice(h, []float32{1, 10, 100}, 3))
	da, dx := must(dense.Zeros[float32](h, a.Entries())), must(dense.Zeros[float32](h, 3))

	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	weights := autograd.NewSparse(t, a.Pattern(), autograd.Watch(t, a.Values(), da))
	loss := autograd.Sum(t, autograd.SpMM(t, weights, autograd.Watch(t, x, dx)))
	if err := t.Backward(loss); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(must(loss.Value().ToSlice(h)), must(da.ToSlice(h)), must(dx.ToSlice(h)))
	// Output: [33] [1 1 10] [3 3 0]
}

func square(t *autograd.Tape, x *autograd.Var[float32]) *autograd.Var[float32] {
	y := autograd.Apply(t, "square", x.Shape(), func(h *handle.Handle, y *dense.Tensor[float32]) error {
		return dense.Mul(h, y, x.Value(), x.Value())
	}, x)
	autograd.Derive(y, x, func(h *handle.Handle, dx, dy *dense.Tensor[float32]) error {
		return errors.Join(dense.Mul(h, dx, dy, x.Value()), dense.Scale(h, dx, 2, dx))
	}, x)
	return y
}

// A new operation, square, is a call of Apply and one of Derive.
func ExampleDerive() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	x, dx := must(dense.FromSlice(h, []float32{1, -2, 3}, 3)), must(dense.Zeros[float32](h, 3))

	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	err := t.Backward(autograd.Sum(t, square(t, autograd.Watch(t, x, dx))))
	fmt.Println(must(dx.ToSlice(h)), err)
	// Output: [2 -4 6] <nil>
}
