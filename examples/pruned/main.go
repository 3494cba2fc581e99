// Pruned trains a linear layer, keeps the largest tenth of each output's weights, and
// trains those again. The pruned layer is an SpMM, and its weights' gradient an SDDMM,
// so nothing of the dense size is stored or computed any more.
package main

import (
	"cmp"
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/spmm"
)

type (
	tensor   = *dense.Tensor[float32]
	variable = *autograd.Var[float32]
)

// pruned is x·wᵀ + bias, where w is out×in, and has weights only on a pattern.
type pruned struct {
	pattern      *csr.Pattern
	weight, bias *nn.Param[float32]
}

// prune adds to m the layer with the k weights of each of l's outputs that are largest in magnitude.
func prune(h *handle.Handle, m *nn.Model[float32], l *nn.Linear[float32], k int) pruned {
	w := l.Weight.Value.T()
	magnitudes := must(dense.Zeros[float32](h, w.Shape()...))
	defer magnitudes.Close()
	check(dense.Abs(h, magnitudes, w))
	kept := must(csr.TopK(h, magnitudes, k))
	p := pruned{kept.Pattern(), m.NewParam("weight", nil, kept.Entries()), m.NewParam("bias", nil, w.Shape()[0])}
	check(cmp.Or(m.Err(), csr.Sample(h, kept, w), dense.Copy(h, p.weight.Value, kept.Values()), dense.Copy(h, p.bias.Value, l.Bias.Value)))
	return p
}

func (l pruned) Forward(t *autograd.Tape, x variable) variable {
	w := autograd.NewSparse(t, l.pattern, l.weight.Var(t))
	return autograd.Add(t, autograd.SpMM(t, w, x.T()).T(), l.bias.Var(t))
}

// fit trains the parameters of m to bring forward(x) near y, and returns the first and the last loss.
func fit(h *handle.Handle, m *nn.Model[float32], forward func(*autograd.Tape, variable) variable, x, y tensor) (first, last float32) {
	sgd := must(optim.NewSGD(h, []optim.Group[float32]{{Params: m.Params()}}, optim.SGDOptions{Rate: 5, Momentum: 0.9}))
	defer sgd.Close()
	for step := range 200 {
		t := autograd.NewTape(h, autograd.Options{})
		loss := autograd.MeanSquaredError(t, forward(t, autograd.Const(t, x)), y, autograd.LossOptions{})
		if last = must(loss.Value().At(h)); step == 0 {
			first = last
		}
		check(cmp.Or(t.Backward(loss), sgd.Step(h), t.Close()))
	}
	return first, last
}

// examples returns inputs, and outputs that each depend on k of their columns. There are too
// few for a dense layer to tell which, so it spreads some weight over the others.
func examples(h *handle.Handle, n, in, out, k int) (x, y tensor) {
	random := must(dense.NewRandom(h, 1))
	x, y, w := must(dense.Zeros[float32](h, n, in)), must(dense.Zeros[float32](h, n, out)), must(dense.Zeros[float32](h, out, in))
	check(cmp.Or(dense.Uniform(h, x, random, -1, 1), dense.Uniform(h, w, random, 0, 1)))
	check(spmm.Mul(h, y.T(), must(csr.TopK(h, w, k)), x.T()))
	return x, y
}

func main() {
	const in, out = 120, 32
	h := must(handle.New(handle.Options{}))
	defer h.Close() // It closes all that is made on it.
	x, y := examples(h, 100, in, out, 6)

	whole := nn.NewModel[float32](h, 1)
	linear := nn.NewLinear(whole, "linear", in, out, nn.LinearOptions{})
	check(whole.Err())
	fit(h, whole, linear.Forward, x, y)

	m := nn.NewModel[float32](h, 1)
	layer := prune(h, m, linear, in/10)
	first, last := fit(h, m, layer.Forward, x, y)
	fmt.Printf("kept %d of %d weights\n", layer.pattern.Entries(), in*out)
	fmt.Println("training on the pattern cuts the loss a hundredfold:", last < first/100)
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
