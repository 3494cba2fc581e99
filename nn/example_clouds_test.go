package nn_test

import (
	"cmp"
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/spmm"
)

// One recording trains an EdgeConv layer on point clouds, and each replay has new points and a new graph.
// The layer sees only where a point's neighbours lie, and learns how far the point is from its cloud's centre.
func Example_edgeConv() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	points, random := must(dense.Zeros[float32](h, 300, 3)), must(dense.NewRandom(h, 1))
	clouds := csr.NeighborOptions[float32]{Offsets: must(dense.FromSlice(h, []int32{0, 90, 200, 300}, 4))}

	m := nn.NewModel[float32](h, 1)
	project, out := nn.NewLinear(m, "project", 3, 32, nn.LinearOptions{NoBias: true}), nn.NewLinear(m, "out", 32, 1, nn.LinearOptions{})
	adam := must(optim.NewAdam(h, []optim.Group[float32]{{Params: m.Params()}}, optim.AdamOptions{Rate: 0.02}))
	loss := must(dense.Zeros[float32](h))
	edge := formula.MustParse(`func(point, neighbor) { return max(neighbor - point, 0) }`)

	step := must(h.Capture(func(h *handle.Handle) error {
		t := autograd.NewTape(h, autograd.Options{})
		defer t.Close()
		t.Fail(dense.Normal(h, points, random, 0, 1))
		x := autograd.Const(t, points)
		graph, z := autograd.KNN(t, x, 8, clouds), project.Forward(t, x)
		y := out.Forward(t, autograd.Message(t, spmm.Max, graph.Pattern(), edge, autograd.OnTargets(z), autograd.OnSources(z)))
		radii := autograd.Sqrt(t, autograd.Sum(t, autograd.Mul(t, x, x), 1))
		radii.Keep() // The gradient of the loss reads it.
		mse := autograd.MeanSquaredError(t, y.Reshape(300), radii.Value(), autograd.LossOptions{})
		if err := t.Backward(mse); err != nil {
			return err
		}
		return cmp.Or(dense.Copy(h, loss, mse.Value()), adam.Step(h))
	}))
	defer step.Close()
	for range 200 {
		if err := step.Replay(); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("the error is under half the variance of the radii:", must(loss.At(h)) < 0.45/2)
	// Output: the error is under half the variance of the radii: true
}
