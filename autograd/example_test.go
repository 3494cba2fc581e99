package autograd_test

import (
	"cmp"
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

// scaledSum returns a·(x + y) for a scalar a. Its gradients for x and y are the same work.
func scaledSum(t *autograd.Tape, a, x, y *autograd.Var[float32]) *autograd.Var[float32] {
	type tensor = *dense.Tensor[float32]
	z := autograd.Apply(t, "scaledSum", x.Shape(), func(h *handle.Handle, z tensor) error {
		if err := dense.Add(h, z, x.Value(), y.Value()); err != nil {
			return err
		}
		return dense.Mul(h, z, z, a.Value())
	}, a, x, y)
	// da has the shape of z, and the tape sums it.
	autograd.DeriveBroadcast(z, a, z.Shape(), func(h *handle.Handle, da, dz tensor) error {
		if err := dense.Add(h, da, x.Value(), y.Value()); err != nil {
			return err
		}
		return dense.Mul(h, da, da, dz)
	}, x, y)
	autograd.DeriveJoint(z, []autograd.Input[float32]{{Var: x}, {Var: y}}, func(h *handle.Handle, d []tensor, dz tensor) error {
		first := cmp.Or(d[0], d[1]) // One that is not needed is nil.
		if err := dense.Mul(h, first, dz, a.Value()); err != nil || d[0] == nil || d[1] == nil {
			return err
		}
		return dense.Copy(h, d[1], d[0])
	}, a)
	return z
}

// An operation with an input that is broadcast, and two whose gradients share their work.
func ExampleDeriveJoint() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	a, da := must(dense.FromSlice(h, []float32{10})), must(dense.Zeros[float32](h))
	x, dx := must(dense.FromSlice(h, []float32{1, 2, 3}, 3)), must(dense.Zeros[float32](h, 3))

	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	twice := autograd.Watch(t, x, dx)
	err := t.Backward(autograd.Sum(t, scaledSum(t, autograd.Watch(t, a, da), twice, twice)))
	fmt.Println(must(da.ToSlice(h)), must(dx.ToSlice(h)), err)
	// Output: [12] [20 20 20] <nil>
}

// The second use of x adds its gradient to that of the first, in place.
func ExampleDeriveAdding() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	x, dx := must(dense.FromSlice(h, []float32{1, 2}, 2)), must(dense.Zeros[float32](h, 2))

	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	triple := func(x *autograd.Var[float32]) *autograd.Var[float32] {
		y := autograd.Apply(t, "triple", x.Shape(), func(h *handle.Handle, y *dense.Tensor[float32]) error {
			return dense.Scale(h, y, 3, x.Value())
		}, x)
		autograd.DeriveAdding(y, x, nil, func(h *handle.Handle, dx, dy *dense.Tensor[float32], beta float64) error {
			fmt.Println("beta is", beta)
			return dense.AddScaled(h, dx, 3, dy, beta, dx)
		})
		return y
	}
	v := autograd.Watch(t, x, dx)
	err := t.Backward(autograd.Sum(t, autograd.Add(t, triple(v), triple(v))))
	fmt.Println(must(dx.ToSlice(h)), err)
	// Output:
	// beta is 0
	// beta is 1
	// [6 6] <nil>
}

// A scope frees the steps of a formula, and the tape owns the constants.
func ExampleScope() {
	h := must(handle.New(handle.Options{Device: handle.CPU}))
	defer h.Close()
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()

	x := autograd.FromSlice(t, []float32{1, 2, 3}, 3)
	var picked *autograd.Var[float32]
	y := autograd.Scope(t, func() *autograd.Var[float32] {
		picked = autograd.Gather(t, x, 0, autograd.Indices(t, []int32{2, 0}))
		return autograd.Add(t, picked, autograd.Full[float32](t, 10))
	})
	fmt.Println(picked)
	fmt.Println(y)
	// Output:
	// float32[2] (closed)
	// float32[2] on CPU
	// [13 11]
}
