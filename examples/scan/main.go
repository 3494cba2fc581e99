// Scan adds an operation with a CUDA kernel of its own, a twin for the CPU and a gradient. It is a
// running sum that decays, as in discounted returns and linear recurrent layers.
package main

import (
	_ "embed"
	"fmt"
	"log"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/kernel"
)

// A driver refuses PTX of a later version than its own, so the second line marks it as that of CUDA 12.4.
//
//go:generate nvcc -ptx -arch=compute_75 scan.cu
//go:generate sed -i "s/^.version .*/.version 8.4/" scan.ptx

//go:embed scan.ptx
var ptx []byte

var scanKernel = kernel.NewModule(ptx).Kernel("scan", scanOnCPU)

// scanOnCPU is the twin. It takes what the kernel takes, and does the work of the whole grid.
func scanOnCPU(y, x kernel.View[float32], decay float32, reverse bool) {
	for row := range x.Shape[0] {
		var sum float32
		for col := range x.Shape[1] {
			if reverse {
				col = x.Shape[1] - 1 - col
			}
			sum = x.Data[row*x.Stride[0]+col*x.Stride[1]] + decay*sum
			y.Data[row*y.Stride[0]+col*y.Stride[1]] = sum
		}
	}
}

// scan sets y[r, i] = x[r, i] + decay·y[r, i−1], or in reverse x[r, i] + decay·y[r, i+1].
func scan(h *handle.Handle, y, x *dense.Tensor[float32], decay float32, reverse bool) error {
	const threads = 256
	if len(x.Shape()) != 2 || !slices.Equal(y.Shape(), x.Shape()) { // Only we know what the kernel assumes.
		return fmt.Errorf("scan: y is %v, x is %v: %w", y.Shape(), x.Shape(), handle.ErrShape)
	}
	config := kernel.Config{Grid: []int{x.Size(0)}, Block: []int{threads}, Shared: 4 * threads}
	return scanKernel.Launch(h, config, kernel.Out(y).View(), kernel.In(x).View(), decay, reverse)
}

// decayingSum is scan on a tape. Its gradient is the scan of dy in reverse.
func decayingSum(t *autograd.Tape, x *autograd.Var[float32], decay float32) *autograd.Var[float32] {
	y := autograd.Apply(t, "decayingSum", x.Shape(), func(h *handle.Handle, y *dense.Tensor[float32]) error {
		return scan(h, y, x.Value(), decay, false)
	}, x)
	autograd.Derive(y, x, func(h *handle.Handle, dx, dy *dense.Tensor[float32]) error {
		return scan(h, dx, dy, decay, true)
	})
	return y
}

func main() {
	h := must(handle.New(handle.Options{}))
	defer h.Close() // It closes all that is made on it.
	x := must(dense.FromSlice(h, []float32{8, 0, 0, 1}, 1, 4))
	dx := must(dense.Zeros[float32](h, 1, 4))

	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	y := decayingSum(t, autograd.Watch(t, x, dx), 0.5)
	fmt.Println("y: ", must(y.Value().ToSlice(h)))
	check(t.Backward(autograd.Sum(t, y)))
	fmt.Println("dx:", must(dx.ToSlice(h)))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
