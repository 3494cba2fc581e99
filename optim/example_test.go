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

func ExampleSchedule() {
	s := optim.Schedule{Warmup: 2, Cosine: 4, CosineFloor: 0.1}
	for steps := range 8 {
		fmt.Printf("%.2f ", s.Factor(steps))
	}
	// Output: 0.50 1.00 1.00 0.87 0.55 0.23 0.10 0.10
}

func ExampleEarlyStopping() {
	stopping := optim.EarlyStopping{Patience: 2}
	for _, loss := range []float64{0.9, 0.6, 0.7, 0.5, 0.6, 0.8, 0.4} {
		if stopping.Observe(loss); stopping.Stop() {
			break
		}
	}
	fmt.Println("stopped after epoch", stopping.Seen, "with the best at", stopping.BestAt)
	// Output: stopped after epoch 6 with the best at 4
}
