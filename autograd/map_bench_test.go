package autograd_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	language "github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/num"
)

// BenchmarkGatedUpdate times a formula with its gradients on the CPU, beside the same in separate calls.
func BenchmarkGatedUpdate(b *testing.B) {
	for _, rows := range []int{8, 2048, 1 << 16} {
		benchmarkGatedUpdate[float32](b, rows)
		benchmarkGatedUpdate[half.BFloat16](b, rows)
	}
}

func benchmarkGatedUpdate[T dense.Float](b *testing.B, rows int) {
	const width = 128
	h := must(handle.New(handle.Options{Device: handle.CPU}))
	defer h.Close()
	var tensors [4]*dense.Tensor[T]
	for i := range tensors {
		values := make([]T, rows*width)
		for j := range values {
			values[j] = num.Round[T](rand.NormFloat64())
		}
		tensors[i] = must(dense.FromSlice(h, values, rows, width))
		defer tensors[i].Close()
	}
	run := func(name string, loss func(t *autograd.Tape, x, y *autograd.Var[T]) *autograd.Var[T]) {
		b.Run(fmt.Sprint(num.TypeOf[T](), "/", rows*width, "/", name), func(b *testing.B) {
			step := func() {
				t := autograd.NewTape(h, autograd.Options{})
				if err := t.Backward(loss(t, autograd.Watch(t, tensors[0], tensors[1]), autograd.Watch(t, tensors[2], tensors[3]))); err != nil {
					b.Fatal(err)
				}
				t.Close()
			}
			step() // It fills the pool of memory.
			for b.Loop() {
				step()
			}
		})
	}
	run("separate", func(t *autograd.Tape, x, y *autograd.Var[T]) *autograd.Var[T] {
		g := autograd.Exp(t, autograd.Scale(t, -1, autograd.Mul(t, y, y)))
		z := autograd.Sub(t, autograd.Add(t, autograd.Mul(t, g, autograd.Sin(t, x)), y), autograd.Mul(t, g, y))
		return autograd.Sum(t, autograd.Mul(t, z, z))
	})
	terms := language.MustParse("func(a, b) { g := exp(-b*b); z := g*sin(a) + b - g*b; return z*z }")
	run("Map", func(t *autograd.Tape, x, y *autograd.Var[T]) *autograd.Var[T] {
		return autograd.Sum(t, autograd.Map(t, terms, x, y))
	})
	run("MapSum", func(t *autograd.Tape, x, y *autograd.Var[T]) *autograd.Var[T] {
		return autograd.MapSum(t, nil, terms, x, y)
	})
}
