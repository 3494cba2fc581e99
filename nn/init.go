package nn

import (
	"math"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Init gives a parameter, which holds zeros, its first values.
type Init[T dense.Float] func(h *handle.Handle, value *dense.Tensor[T], random *dense.Random) error

// Glorot is an [Init] that draws uniformly from ±√(6/(rows+columns)), where those
// are the last two axes.
func Glorot[T dense.Float](h *handle.Handle, value *dense.Tensor[T], random *dense.Random) error {
	shape := value.Shape()
	if len(shape) < 2 {
		return errs.In("nn.Glorot", errs.Shape("the parameter has %d axes, and needs two", len(shape)))
	}
	bound := math.Sqrt(6 / float64(max(shape[len(shape)-2]+shape[len(shape)-1], 1)))
	return dense.Uniform(h, value, random, -bound, bound)
}

// fanIn returns the Init of PyTorch's linear layer: uniform in ±1/√in.
func fanIn[T dense.Float](in int) Init[T] {
	bound := 1 / math.Sqrt(float64(max(in, 1)))
	return func(h *handle.Handle, value *dense.Tensor[T], random *dense.Random) error {
		return dense.Uniform(h, value, random, -bound, bound)
	}
}

func fillOnes[T dense.Float](h *handle.Handle, value *dense.Tensor[T], _ *dense.Random) error {
	return dense.Fill(h, value, 1)
}
