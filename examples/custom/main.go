// Custom defines a layer that package nn lacks, with an operation that package
// autograd lacks, and checks its gradient against finite differences.
package main

import (
	"cmp"
	"fmt"
	"log"
	"math"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
)

type variable = *autograd.Var[float64]

// cube returns x³. Apply gives the result, and Derive the gradient, 3x²·dy.
func cube(t *autograd.Tape, x variable) variable {
	y := autograd.Apply(t, "cube", x.Shape(), func(h *handle.Handle, y *dense.Tensor[float64]) error {
		return cmp.Or(dense.Mul(h, y, x.Value(), x.Value()), dense.Mul(h, y, y, x.Value()))
	}, x)
	autograd.Derive(y, x, func(h *handle.Handle, dx, dy *dense.Tensor[float64]) error {
		return cmp.Or(dense.Mul(h, dx, x.Value(), x.Value()), dense.Mul(h, dx, dx, dy), dense.Scale(h, dx, 3, dx))
	}, x) // The gradient reads x, so the tape must keep it.
	return y
}

// contrast is a layer that compares a node with its neighbours: ((a·x − x)·weight)³.
type contrast struct{ weight *nn.Param[float64] }

func newContrast(m *nn.Model[float64], name string, in, out int) contrast {
	return contrast{m.NewParam(name+".weight", nn.Glorot, in, out)}
}

func (l contrast) forward(t *autograd.Tape, a *autograd.Sparse[float64], x variable) variable {
	return cube(t, autograd.MatMul(t, autograd.Sub(t, autograd.SpMM(t, a, x), x), l.weight.Var(t)))
}

// gradientError returns the largest difference between the gradient of loss for p
// and central differences, over the largest derivative.
func gradientError(h *handle.Handle, p *nn.Param[float64], loss func(*autograd.Tape) variable) float64 {
	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	check(t.Backward(loss(t)))

	const step = 1e-6
	var worst, largest float64
	elements := p.Value.Reshape(-1)
	for i, derivative := range must(p.Grad.ToSlice(h)) {
		value := must(elements.At(h, i))
		lossAt := func(v float64) float64 {
			check(elements.Set(h, v, i))
			t := autograd.NewTape(h, autograd.Options{Inference: true})
			defer t.Close()
			return must(loss(t).Value().At(h))
		}
		estimate := (lossAt(value+step) - lossAt(value-step)) / (2 * step)
		check(elements.Set(h, value, i))
		worst, largest = max(worst, math.Abs(derivative-estimate)), max(largest, math.Abs(estimate))
	}
	return worst / largest
}

func main() {
	h := must(handle.New(handle.Options{}))
	defer h.Close() // It closes all that is made on it.
	targets, sources := []int{1, 2, 2, 3}, []int{0, 0, 1, 2}
	a := must(csr.Upload(h, must(must(hostcsr.FromCOO[float64](4, 4, targets, sources, nil)).NormalizeRows())))
	x := must(dense.FromSlice(h, []float64{1, 0, 0.5, -1, 2, 0.25, 0, 1}, 4, 2))

	m := nn.NewModel[float64](h, 1) // Finite differences need float64.
	layer := newContrast(m, "contrast", 2, 3)
	check(m.Err())
	for _, p := range m.Params() {
		err := gradientError(h, p, func(t *autograd.Tape) variable {
			return autograd.Sum(t, layer.forward(t, autograd.ConstSparse(t, a), autograd.Const(t, x)))
		})
		fmt.Printf("the gradient of %s is right to 1e-7: %v\n", p.Name, err < 1e-7)
	}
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
