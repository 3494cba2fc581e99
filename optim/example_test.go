package optim_test

import (
	"errors"
	"fmt"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Adam finds the w that minimises |w − target|².
func ExampleNewAdam() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	target := must(dense.FromSlice(h, []float32{3, -2}, 2))
	m := nn.NewModel[float32](h, 1)
	w := m.NewParam("w", nil, 2)
	adam := must(optim.NewAdam(h, []optim.Group[float32]{{Params: m.Params()}}, optim.AdamOptions{Rate: 0.3}))

	for range 120 {
		t := autograd.NewTape(h, autograd.Options{})
		miss := autograd.Sub(t, w.Var(t), autograd.Const(t, target))
		if err := errors.Join(t.Backward(autograd.Sum(t, autograd.Mul(t, miss, miss))), adam.Step(h), t.Close()); err != nil {
			panic(err)
		}
	}
	fmt.Printf("%.1f\n", must(w.Value.ToSlice(h)))
	// Output: [3.0 -2.0]
}
