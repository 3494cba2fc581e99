package nn_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

// BenchmarkTinyStep shows what calls cost on the host, as its tensors are too small to count.
func BenchmarkTinyStep(b *testing.B) {
	h, err := handle.New(handle.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer h.Close()
	m := nn.NewModel[float32](h, 1)
	layers := make([]*nn.Linear[float32], 10)
	for i := range layers {
		layers[i] = nn.NewLinear(m, fmt.Sprint(i), 2, 2, nn.LinearOptions{Finish: nn.Finish{Activation: activation.ReLU()}})
	}
	input, inputErr := dense.Zeros[float32](h, 2, 2)
	labels, labelsErr := dense.Zeros[int32](h, 2)
	sgd, err := optim.NewSGD(h, []optim.Group[float32]{{Params: m.Params()}}, optim.SGDOptions{})
	for err = errors.Join(err, inputErr, labelsErr); err == nil && b.Loop(); {
		t := autograd.NewTape(h, autograd.Options{})
		x := autograd.Const(t, input)
		for _, l := range layers {
			x = l.Forward(t, x)
		}
		err = errors.Join(t.Backward(autograd.CrossEntropy(t, x, labels, autograd.LossOptions{})), sgd.Step(h), t.Close())
	}
	if err != nil {
		b.Fatal(err)
	}
}
