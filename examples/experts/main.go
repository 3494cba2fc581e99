// Experts trains a mixture of experts. A router sends each token to two of eight small
// networks, and an expert takes however many tokens choose it, so none is dropped.
// The routing stays on the device: the whole step is one recording, and each replay
// draws new tokens and routes them anew.
package main

import (
	"cmp"
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

const tokens, width, hidden, experts, k = 256, 4, 16, 8, 2

type variable = *autograd.Var[float32]

type mixture struct {
	router   *nn.Linear[float32]
	up, down *nn.Param[float32] // a matrix for each expert

	// Each token makes k choices. order sorts all of those by expert, token says
	// whose each then is, and load counts those of each expert.
	order, token, load, perToken *dense.Tensor[int32]
}

func newMixture(h *handle.Handle, m *nn.Model[float32]) *mixture {
	return &mixture{
		router: nn.NewLinear(m, "router", width, experts, nn.LinearOptions{}),
		up:     m.NewParam("up", nn.Glorot, experts, width, hidden),
		down:   m.NewParam("down", nn.Glorot, experts, hidden, width),

		order:    must(dense.Zeros[int32](h, tokens*k)),
		token:    must(dense.Zeros[int32](h, tokens*k)),
		load:     must(dense.Zeros[int32](h, experts)),
		perToken: must(dense.FromSlice(h, []int32{k})),
	}
}

func (e *mixture) forward(t *autograd.Tape, x variable) variable {
	scores, choices := autograd.TopKAlong(t, e.router.Forward(t, x), -1, k)
	gates := autograd.Softmax(t, scores, -1).Reshape(tokens*k, 1)

	h := t.Handle()
	t.Fail(dense.Bincount(h, e.load, choices))
	t.Fail(dense.ArgSort(h, e.order, choices.Reshape(tokens*k), 0, dense.Ascending))
	t.Fail(dense.FloorDiv(h, e.token, e.order, e.perToken))

	y := autograd.Gather(t, x, 0, e.token)
	y = autograd.SiLU(t, autograd.RaggedMatMul(t, y, e.up.Var(t), e.load))
	y = autograd.RaggedMatMul(t, y, e.down.Var(t), e.load)
	y = autograd.Mul(t, y, autograd.Gather(t, gates, 0, e.order))
	return autograd.ScatterAdd(t, autograd.Full[float32](t, 0, tokens, width), 0, e.token, y)
}

// train teaches e the absolute value of its input, and calls report after each step.
func train(h *handle.Handle, steps int, report func(step int, loss float32, e *mixture)) {
	m := nn.NewModel[float32](h, 1)
	defer m.Close()
	e := newMixture(h, m)
	check(m.Err())
	adam := must(optim.NewAdam(h, []optim.Group[float32]{{Params: m.Params()}}, optim.AdamOptions{Rate: 0.02}))
	x, want := must(dense.Zeros[float32](h, tokens, width)), must(dense.Zeros[float32](h, tokens, width))
	random, lastLoss := must(dense.NewRandom(h, 1)), must(dense.Zeros[float32](h))

	recording := must(h.Capture(func(h *handle.Handle) error {
		t := autograd.NewTape(h, autograd.Options{})
		t.Fail(cmp.Or(dense.Normal(h, x, random, 0, 1), dense.Abs(h, want, x)))
		loss := autograd.MeanSquaredError(t, e.forward(t, autograd.Const(t, x)), want, autograd.LossOptions{})
		return cmp.Or(t.Backward(loss), adam.Step(h), dense.Copy(h, lastLoss, loss.Value()), t.Close())
	}))
	for step := range steps {
		check(recording.Replay())
		report(step, must(lastLoss.At(h)), e)
	}
}

func main() {
	h := must(handle.New(handle.Options{}))
	defer h.Close() // It closes all that is made on it.
	train(h, 301, func(step int, loss float32, e *mixture) {
		if step%50 == 0 {
			fmt.Printf("step %3d: loss %.4f, tokens of each expert %v\n", step, loss, must(e.load.ToSlice(h)))
		}
	})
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
